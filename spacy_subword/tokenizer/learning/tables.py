"""All that is learnt without the character model: the splitter, contractions, phrases and breaks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from spacy_subword.corpus.annotations import WORD_ANNOTATIONS
from spacy_subword.corpus.reshape import spells, surface
from spacy_subword.corpus.sentence import Sentence, Word
from spacy_subword.text.scripts import lower
from spacy_subword.tokenizer.breaks import HYPHENS, PATTERNS, Breaks, find_inner_hyphens
from spacy_subword.tokenizer.chunks import PUNCTUATION, chunk_spelling
from spacy_subword.tokenizer.learning.splitter import GoldChunk, commonest, fit_splitter, gold_chunks
from spacy_subword.tokenizer.phrases import find_phrases
from spacy_subword.tokenizer.rules import Rules
from spacy_subword.tokenizer.saved import Learnt

#: The kinds of break that apply until a corpus says otherwise.
USUAL_BREAKS = {*PATTERNS, *HYPHENS} - {"characters"}
#: It takes this many different chunks to say so.
_LEAST_AGAINST = 3
#: Few of a corpus's hyphens need be lopsided for that to be its custom.
_HYPHEN_WEIGHT = 0.04


def fit_tables(sentences: Sequence[Sentence], rules: Rules, base: Learnt | None = None) -> Learnt:
    """Afresh, or on top of `base`."""
    golds = gold_chunks(sentences)
    old = base or Learnt(breaks=USUAL_BREAKS)
    contractions, parts = _contractions(sentences)
    breaks, unbroken = _breaks(golds, old.breaks, may_drop=base is None)
    phrases = find_phrases(sentence.words for sentence in sentences)
    splitter = old.splitter
    if not splitter.doubts.unspaced:  # there, its sites would be stretches of sentences
        splitter = fit_splitter(golds, rules, splitter if base else None)
    return replace(
        old,
        splitter=splitter,
        contractions=contractions | old.contractions,
        parts=parts | old.parts,
        phrases=old.phrases if old.model or rules.segments else old.phrases | phrases,
        breaks=breaks,
        unbroken=old.unbroken | unbroken,
    )


def _contractions(sentences: Sequence[Sentence]) -> tuple[dict[str, Sequence[Word]], dict[str, Word]]:
    """The commonest parts of each form that is usually a multiword token that its words do not spell, and the
    commonest labels of the parts of any such token."""
    readings: defaultdict[str, Counter[Sequence[Word]]] = defaultdict(Counter)
    labels: defaultdict[str, Counter[Word]] = defaultdict(Counter)
    for sentence in sentences:
        columns = sentence.words, *(getattr(sentence, kind.field) for kind in WORD_ANNOTATIONS)
        for token in sentence.multiwords:
            if not spells(sentence, token):
                words = range(token.start, token.end)
                parts = tuple(Word._make(column[i] if column else None for column in columns) for i in words)
                readings[chunk_spelling(token.form)][parts] += 1
                for part in parts:
                    form = lower(chunk_spelling(part.form))
                    labels[form][part._replace(form=form)] += 1
    if not readings:
        return {}, {}
    seen = Counter(chunk_spelling(word) for sentence in sentences for word in surface(sentence).words)
    usual = {form: counts for form, counts in readings.items() if 2 * counts.total() >= seen[form]}
    return commonest(usual), commonest(labels)


def _breaks(golds: Iterable[GoldChunk], kinds: set[str], may_drop: bool) -> tuple[set[str], set[str]]:
    """The kinds that the corpus mostly agrees with, and the chunks in which it does not."""
    kept, unbroken, golds = set(), set(), [gold for gold in golds if not gold.text.isalnum()]
    for kind in kinds:
        breaks, n_cases, against = Breaks([kind]), 0.0, {}
        for gold in golds:
            cuts = dict(gold.cuts)
            if kind in HYPHENS:
                needed = [at for sides in breaks.lopsided_hyphens(gold.text, cuts) for at in sides]
                n_cases += _HYPHEN_WEIGHT * any(find_inner_hyphens(gold.text))
            else:
                needed = breaks.offsets(gold.text)
                n_cases += bool(needed)
            if not cuts.keys() >= set(needed):
                against[gold.text] = gold
        if not may_drop or len(against) < max(_LEAST_AGAINST, n_cases / 2):
            kept.add(kind)
            unbroken |= {
                lower(text).strip(PUNCTUATION) for text, gold in against.items() if not gold.is_phrase()
            }
    return kept, unbroken - {""}
