from pathlib import Path

import pytest
from hypothesis import settings
from thinc.api import fix_random_seed

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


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
