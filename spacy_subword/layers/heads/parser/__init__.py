"""The dependency parser: arcs are scored within each sentence, and the chosen ones are then labelled."""
