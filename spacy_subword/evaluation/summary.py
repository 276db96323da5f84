"""What a corpus holds, and how a test set relates to the training set."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.splits import duplicate_key
from spacy_subword.evaluation.sheet import Sheet, percent, side_by_side
from spacy_subword.text.morphology import LEVELS, morphology_label
from spacy_subword.text.udpipe import script_name

#: Casing clashes are warned of once they reach this share of a test set's lemmas.
CLASH_SHARE = 0.01

_COUNT_NAMES = {
    "sentences": "Sentences",
    "words": "Words",
    "forms": "Distinct forms",
    **{str(level): f"Labels, {level}" for level in LEVELS},
    "scripts": "Edit scripts",
    "arcs": "Words with a head",
    "relations": "Relations",
    "entities": "Entities",
    "entity_types": "Entity types",
}
_SHARE_NAMES = {
    "sentences_in_train": "Sentences seen",
    "words_in_train": "Words seen",
    "scripts_in_train": "Words whose script is seen",
    "casing_clashes": "Lemmas cased otherwise",
}


class Inventory:
    """Counts of a corpus's sentences, words, tags and lemmas, taken in one pass."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self.sentences: Counter[str] = Counter()
        self.forms: Counter[str] = Counter()
        self.lemmas: Counter[tuple[str, str]] = Counter()
        self.entities: Counter[str] = Counter()
        self.relations: Counter[str] = Counter()
        self.tags: set[tuple[str | None, str | None, str | None]] = set()
        for sentence in sentences:
            self.sentences[duplicate_key(sentence)] += 1
            self.forms.update(sentence.words)
            pairs = zip(sentence.words, sentence.lemmas or (), strict=False)
            self.lemmas.update((form, lemma) for form, lemma in pairs if lemma)
            self.entities.update(entity.label for entity in sentence.entities or ())
            self.relations.update(filter(None, sentence.deprels or ()))
            if any(columns := (sentence.upos, sentence.feats, sentence.xpos)):
                upos, feats, xpos = (column or [None] * len(sentence.words) for column in columns)
                self.tags.update(zip(upos, feats, xpos, strict=True))
        self.scripts: Counter[str] = Counter()
        for (form, lemma), count in self.lemmas.items():
            self.scripts[script_name(form, lemma)] += count

    def counts(self) -> dict[str, int]:
        """Sizes, and distinct labels at each level of morphology. A layer that is missing has no entry."""
        counts = {"sentences": self.sentences.total(), "words": self.forms.total(), "forms": len(self.forms)}
        tags = [(upos or "", feats or "", xpos or "") for upos, feats, xpos in self.tags]
        levels = (level for level in LEVELS if level != "none")
        layers: dict[str, int] = {
            level: len({morphology_label(*tag, level) for tag in tags}) for level in levels
        }
        layers |= {
            "scripts": len(self.scripts),
            "arcs": self.relations.total(),
            "relations": len(self.relations),
            "entities": self.entities.total(),
            "entity_types": len(self.entities),
        }
        return counts | {name: count for name, count in layers.items() if count}


@dataclass(frozen=True)
class Clash:
    """A form whose lemma the two corpora spell alike, but never in the same case."""

    form: str
    train_lemma: str
    test_lemma: str
    count: int


@dataclass(frozen=True)
class Overlap:
    """A test set as the training set sees it. Shares are of the test set's sentences or words."""

    shares: dict[str, float]
    warnings: list[str]


def overlap(train: Inventory, test: Inventory) -> Overlap:
    repeated = _found_in(train.sentences, test.sentences)
    shares = {
        "sentences_in_train": repeated / max(1, test.sentences.total()),
        "words_in_train": _found_in(train.forms, test.forms) / max(1, test.forms.total()),
    }
    warnings = []
    if repeated:
        warnings.append(
            f"{repeated:,} of its {test.sentences.total():,} sentences ({shares['sentences_in_train']:.1%}) "
            "also occur in the training set, which flatters scores."
        )
    if train.lemmas and test.lemmas:
        clashes = casing_clashes(train, test)
        n_clashes = sum(clash.count for clash in clashes)
        shares["scripts_in_train"] = _found_in(train.scripts, test.scripts) / test.lemmas.total()
        shares["casing_clashes"] = n_clashes / test.lemmas.total()
        if shares["casing_clashes"] >= CLASH_SHARE:
            examples = "; ".join(
                f"{c.form} → {c.test_lemma} here, {c.train_lemma} there" for c in clashes[:3]
            )
            warnings.append(
                f"{n_clashes:,} of its lemmas ({shares['casing_clashes']:.1%}) are cased otherwise than in "
                f"the training set ({examples}). Unseen words will clash too: look at the caseless accuracy."
            )
    return Overlap(shares, warnings)


def casing_clashes(train: Inventory, test: Inventory) -> list[Clash]:
    """Commonest first."""
    spellings = defaultdict(list)
    for (form, lemma), _ in train.lemmas.most_common():
        spellings[form, lemma.lower()].append(lemma)
    return [
        Clash(form, seen[0], lemma, count)
        for (form, lemma), count in test.lemmas.most_common()
        if (seen := spellings.get((form, lemma.lower()))) and lemma not in seen
    ]


def count_sheet(counts: Mapping[str, Mapping[str, int]]) -> Sheet:
    return side_by_side("Counts", counts, _COUNT_NAMES, "{:,}".format)


def overlap_sheet(train: str, overlaps: Mapping[str, Overlap]) -> Sheet:
    shares = {name: found.shares for name, found in overlaps.items()}
    return side_by_side(f"Against {train} (%)", shares, _SHARE_NAMES, percent)


def _found_in(train: Counter, test: Counter) -> int:
    return sum(count for item, count in test.items() if item in train)
