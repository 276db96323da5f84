"""What counts as a UPOS tag, a set of UD features and a UniMorph bundle."""

import re
from functools import lru_cache

#: Universal Dependencies' tags, with `CONJ` from its first version and spaCy's `SPACE`.
UPOS = frozenset(
    {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN", "NUM"}
    | {"PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SPACE", "SYM", "VERB", "X"}
)

_FEATURES = re.compile(r"[^=|]+=[^=|]+(\|[^=|]+=[^=|]+)*")


def is_features(text: str) -> bool:
    """Whether `text` has the form `Name=Value|Name=Value`."""
    return _FEATURES.fullmatch(text) is not None


@lru_cache(maxsize=2**14)
def sort_features(features: str) -> str:
    """UD's order, which ignores case where spaCy's does not. No features, `_`, becomes `""`."""
    if features in ("_", ""):
        return ""
    pairs = (feature.partition("=") for feature in features.split("|"))
    own = (name + mark + ",".join(sorted(values.split(","), key=str.lower)) for name, mark, values in pairs)
    return "|".join(sorted(own, key=str.lower))


def sort_bundle(bundle: str) -> str:
    """A UniMorph bundle is a set, which files list in any order."""
    return ";".join(sorted(bundle.split(";")))
