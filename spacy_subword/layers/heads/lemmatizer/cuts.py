"""Which text training saw each edit cut.

An edit counts characters, so the one that makes `ki+zár` of `kizárta` also makes `ki+marad` of `lemaradtak`.
"""

from collections import defaultdict

import numpy as np

from spacy_subword.layers.heads.lemmatizer.lexicon import Lexicon

#: What an edit's log-odds lose for a cut that it never made. Endings vary much more than prefixes do.
_NEW_PREFIX, _NEW_SUFFIX = 9.0, 1.0


class Cuts:
    def __init__(self, lexicon: Lexicon) -> None:
        self._edits = edits = lexicon.edits.all
        prefixes, suffixes = defaultdict(set), defaultdict(set)
        for form, lemmas in lexicon.pairs.items():
            for entry in lemmas.values():
                for n in entry[2:]:
                    prefixes[form[: edits[n].cut_prefix]].add(n)
                    suffixes[form[len(form) - edits[n].cut_suffix :]].add(n)
        self._prefixes, self._suffixes = dict(prefixes), dict(suffixes)
        cuts = lexicon.edits.needs[:, 1:].T > 0
        self._if_new = (cuts * [[_NEW_PREFIX], [_NEW_SUFFIX]]).astype(np.float32)
        self._longest = int(lexicon.edits.needs[:, 1:].max())
        #: Whether each edit cuts anything.
        self.cutting: np.ndarray = cuts[0] | cuts[1]

    def are_seen(self, form: str, n: int) -> bool:
        """Whether the edit has cut these very ends. `form` is a key of the lexicon."""
        prefix, _, suffix, _ = self._edits[n]
        return (not prefix or n in self._prefixes.get(form[:prefix], ())) and (
            not suffix or n in self._suffixes.get(form[-suffix:], ())
        )

    def penalties(self, form: str) -> np.ndarray:
        """What each edit's log-odds lose on this form."""
        penalties = self._if_new.copy()
        sizes = range(1, min(len(form), self._longest) + 1)
        penalties[0, [n for size in sizes for n in self._prefixes.get(form[:size], ())]] = 0
        penalties[1, [n for size in sizes for n in self._suffixes.get(form[-size:], ())]] = 0
        return penalties[0] + penalties[1]
