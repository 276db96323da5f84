import pytest

from spacy_subword.corpus.read import ReadOptions, read


@pytest.fixture
def news():
    """What the readers report."""
    return []


@pytest.fixture
def load(tmp_path, news):
    """Save text or bytes under a name, and read the file with the given options."""

    def load(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read(path, ReadOptions(**options), report=news.append))

    return load
