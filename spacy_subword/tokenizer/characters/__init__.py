"""The character model, which cuts by context where rules and the splitter cannot."""
