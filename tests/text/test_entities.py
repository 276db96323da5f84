import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

from spacy_subword.text.entities import is_tag, to_spans, to_tags

TAGS = st.lists(st.sampled_from(["O", *(f"{prefix}-{label}" for prefix in "BIES" for label in "XY")]))


@pytest.mark.parametrize(
    ("scheme", "tags"),
    [
        ("iob1", "I-X B-X I-X I-X O I-Y"),
        ("iob2", "B-X B-X I-X I-X O B-Y"),
        ("iobes", "S-X B-X I-X E-X O S-Y"),
        ("bioul", "U-X B-X I-X L-X O U-Y"),
    ],
)
def test_each_scheme(scheme, tags):
    assert to_tags([(0, 1, "X"), (1, 4, "X"), (5, 6, "Y")], 6, scheme) == tags.split()


@given(TAGS, st.sampled_from(["iob1", "iob2", "iobes", "bioul"]))
def test_schemes_convert_both_ways(tags, scheme):
    spans = to_spans(tags)
    converted = to_tags(spans, len(tags), scheme)
    assert all(map(is_tag, converted))
    assert to_spans(converted) == spans


@given(TAGS)
def test_illegal_sequences_read_as_in_seqeval(tags):
    assert to_spans(tags) == [(start, last + 1, label) for label, start, last in get_entities(tags)]
