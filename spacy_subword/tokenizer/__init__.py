"""Raw text to words: a language's rules, corrected by what a corpus teaches."""
