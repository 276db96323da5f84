"""A word's morphology as one label, at the levels of detail of Toporkov and Agerri."""

import re
from functools import lru_cache
from typing import Literal, get_args

Level = Literal["none", "upos", "upos+case+gender", "upos+case+number", "upos+case+gender+number", "all"]
LEVELS: tuple[Level, ...] = get_args(Level)

#: The categories that a level can name, in the order in which a label lists them.
_CATEGORIES = ("upos", "case", "gender", "number")
# The paper's inventory. Compound cases (`AT+ALL`) and ambiguous values (`{ACC/NOM}`) appear only in "all".
_UNIMORPH_VALUES = (
    "N PROPN ADJ PRO DET NUM V ADV ADP CONJ PART INTJ V.PTCP V.MSDR V.CVB",
    "NOM ACC GEN DAT INS ESS ABS ERG PRT COM BEN FRML VOC EQTV",
    "MASC FEM NEUT",
    "SG PL",
)
_UNIMORPH = {
    value: category
    for category, values in zip(_CATEGORIES, _UNIMORPH_VALUES, strict=True)
    for value in values.split()
}
_UD = {"Case": "case", "Gender": "gender", "Number": "number"}
_BUNDLE = re.compile(r"[A-Z0-9.+{}/]+(;[A-Z0-9.+{}/]+)+")


@lru_cache(maxsize=1 << 14)
def morphology_label(upos: str, feats: str, tag: str, level: Level) -> str:
    """Join the features that `level` keeps with `|`, in an order that does not depend on the input's.

    They come from `upos` and `feats` or, if both are empty, from a UniMorph bundle such as `NOM;N;SG` in
    `tag`. Any other tag cannot be taken apart, and is its own label. Level "none" gives "".
    """
    if level == "none":
        return ""
    if upos or feats:
        features = {upos: "upos"} | {pair: _UD.get(pair.partition("=")[0], "") for pair in feats.split("|")}
    elif _BUNDLE.fullmatch(tag):
        features = {value: _UNIMORPH.get(value, "") for value in tag.split(";")}
    else:
        return tag
    kept = [*_CATEGORIES, ""] if level == "all" else level.split("+")
    ordered = sorted(filter(None, features))
    return "|".join(feature for category in kept for feature in ordered if features[feature] == category)
