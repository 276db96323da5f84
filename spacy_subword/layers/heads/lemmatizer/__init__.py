"""The edit-script lemmatizer.

Say that training saw `walked` → `walk` three times and `talks` → `talk` once. Then `Talked` goes this way:

- `edits`: edit 1 cuts two characters off the end, and edit 2 cuts one. Edit 0 changes nothing.
- `lexicon`: edit 1 makes the known lemma `talk` of `talked`, so that is the word's one *candidate*.
- `entries`: the word's candidates and limits are worked out once, and cached.
- `evidence`: the candidate's lemma was seen once with other forms, in lower case, and never with this form.
- `model`: the network scores every edit and casing, and adds a bonus for the evidence. The best are edit 1
  and `Casing.LOWER`, which together are the *script* `4 * 1 + 0`.
- `cuts`: edit 1 has cut `ed` before, so it loses nothing.
"""
