import pytest

from spacy_subword.text.morphology import LEVELS, morphology_label


def labels(upos="", feats="", tag=""):
    return [morphology_label(upos, feats, tag, level) for level in LEVELS]


def test_unimorph_bundle_at_each_level():
    expected = ["", "N", "N|ESS|FEM", "N|ESS|SG", "N|ESS|FEM|SG", "N|ESS|FEM|SG|INAN"]
    assert labels(tag="INAN;FEM;SG;N;ESS") == expected


def test_ud_tags_at_each_level_win_over_the_tag():
    assert labels("NOUN", "Animacy=Inan|Case=Loc|Gender=Fem|Number=Sing|Number[psor]=Plur", "N;PL") == [
        "",
        "NOUN",
        "NOUN|Case=Loc|Gender=Fem",
        "NOUN|Case=Loc|Number=Sing",
        "NOUN|Case=Loc|Gender=Fem|Number=Sing",
        "NOUN|Case=Loc|Gender=Fem|Number=Sing|Animacy=Inan|Number[psor]=Plur",
    ]


def test_missing_features_are_skipped():
    assert labels("ADV") == ["", *["ADV"] * 5]
    assert labels(feats="Number=Sing")[1:4] == ["", "", "Number=Sing"]
    assert labels(tag="DET;AT+ALL")[-2:] == ["DET", "DET|AT+ALL"]


def test_the_order_of_the_input_does_not_matter():
    assert labels(tag="V.PTCP;PST;V;3") == labels(tag="3;V;PST;V.PTCP")
    assert morphology_label("", "", "V.PTCP;PST;V", "upos") == "V|V.PTCP"


@pytest.mark.parametrize("tag", ["NNS", "NESSFEMSG", ";", "Z;-----", "_", ""])
def test_any_other_tag_stands_for_itself(tag):
    assert labels(tag=tag) == ["", *[tag] * 5]
