from spacy_subword.layers.heads.lemmatizer.cuts import Cuts
from spacy_subword.layers.heads.lemmatizer.edits import Edits
from spacy_subword.layers.heads.lemmatizer.lexicon import Lexicon
from spacy_subword.text.scripts import IDENTITY, Edit


def test_an_edit_is_penalized_for_each_end_that_it_never_cut():
    edits = Edits([IDENTITY, Edit(2, "ki+", 2, ""), Edit(0, "", 3, "")])
    pairs = {"kizárta": {"ki+zár": [1, 0, 1]}, "házban": {"ház": [1, 0, 2]}}
    cuts = Cuts(Lexicon(edits, pairs, {"ki+zár": 0, "ház": 0}))
    expected = {"kivonta": [0, 0, 1], "levonta": [0, 9, 1], "kiútban": [0, 1, 0], "a": [0, 10, 1]}
    for form, penalties in expected.items():
        assert cuts.penalties(form).tolist() == penalties
        assert [cuts.are_seen(form, n) for n in range(3)] == [not penalty for penalty in penalties]
