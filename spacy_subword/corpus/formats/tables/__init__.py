"""Tables: rows of cells, their header, and a word, a sentence or a text in each row."""
