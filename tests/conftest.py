import os
import struct
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from thinc.api import fix_random_seed

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Commands note their outputs in the user's cache. Hugging Face's models stay where they are."""
    with pytest.MonkeyPatch.context() as patch:
        cache = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser()
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(cache / "huggingface")))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def seeded():
    fix_random_seed(0)


@pytest.fixture(scope="session")
def shared():
    """The folder of public corpora beside the checkout, which licences keep out of the repository."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the public corpora in ../shared, which are not part of the repository")
    return folder


@pytest.fixture(scope="session")
def assets():
    return ROOT / "assets"


@pytest.fixture(scope="session")
def demo_model(assets, tmp_path_factory):
    """The folder of a `fast` pipeline with all three heads, briefly trained on the demo corpus."""
    from spacy_subword.training.recipe import Recipe
    from spacy_subword.training.train import train

    folder = tmp_path_factory.mktemp("demo") / "model"
    overrides = {"schedule.steps": 320, "training.eval_frequency": 320, "corpora.train.capitals": 0.1}
    train(Recipe([assets / "train.conllu"], "en", [assets / "dev.conllu"], overrides=overrides), folder)
    return folder


@pytest.fixture
def demo(demo_model):
    import spacy

    return spacy.load(demo_model)


@pytest.fixture(scope="session")
def annotation():
    """Everything that the heads set on a Doc."""
    return lambda doc: [
        (t.text, t.pos_, t.tag_, str(t.morph), t.lemma_, t.ent_iob_, t.ent_type_, t.is_sent_start)
        for t in doc
    ]


class PlainFastText:
    """fastText's hashing and its `.bin` format, a byte at a time, for the real code to be held against."""

    @staticmethod
    def buckets(word, shortest=3, longest=6, n_buckets=20):
        text, found = f"<{word}>", []
        for start in range(len(text)):
            for end in range(start + shortest, min(start + longest, len(text)) + 1):
                if (start, end) not in ((0, 1), (len(text) - 1, len(text))):
                    value = 2166136261
                    for (byte,) in struct.iter_unpack("b", text[start:end].encode()):
                        value = (value ^ byte) * 16777619 % 2**32
                    found.append(value % n_buckets)
        return found

    def write(self, path, words, width=4, n_buckets=20):
        """Returns the function that gives words their vectors."""
        matrix = np.random.default_rng(0).normal(size=(len(words) + n_buckets, width)).astype("<f4")
        header = struct.pack("<14id", 793712314, 12, width, 5, 5, 1, 5, 1, 2, 2, n_buckets, 3, 6, 100, 1e-4)
        header += struct.pack("<3i2q", len(words), len(words), 0, len(words), -1)
        entries = b"".join(word.encode() + struct.pack("<xqb", 1, 0) for word in words)
        path.write_bytes(header + entries + struct.pack("<b2q", 0, *matrix.shape) + matrix.tobytes())

        def rows(word):
            own = [words.index(word)] if word in words else []
            return own + [len(words) + bucket for bucket in self.buckets(word, n_buckets=n_buckets)]

        return lambda asked: np.array([matrix[rows(word)].mean(axis=0) for word in asked])


@pytest.fixture(scope="session")
def fasttext():
    return PlainFastText()


@pytest.fixture(scope="session")
def stock_model(assets, tmp_path_factory):
    """A barely trained pipeline of spaCy's own components, laid out as `en_core_web_sm` is."""
    import spacy

    from spacy_subword.training.reader import create_reader

    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec")
    listening = {
        "model": {"tok2vec": {"@architectures": "spacy.Tok2VecListener.v1", "width": 96, "upstream": "*"}}
    }
    for name in ("tagger", "senter"):
        nlp.add_pipe(name, config=listening)
    nlp.add_pipe("trainable_lemmatizer", name="lemmatizer")
    nlp.add_pipe("ner")
    examples = list(create_reader(str(assets / "dev.conllu"))(nlp))[:4]
    nlp.update(examples, sgd=nlp.initialize(lambda: examples))
    nlp.to_disk(folder := tmp_path_factory.mktemp("stock"))
    return folder
