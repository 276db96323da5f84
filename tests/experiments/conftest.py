import importlib
import tomllib
from pathlib import Path

import pytest

from spacy_subword.experiments.plan import make_plan
from spacy_subword.experiments.study import make_study


@pytest.fixture(scope="session")
def toy_jobs():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parent)
        yield importlib.import_module("toy_jobs")


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """Two languages that share ten sentences. `aa` repeats its own, and `bb` has given splits."""
    folder = tmp_path_factory.mktemp("data")

    def sentences(verb, numbers):
        return "".join(f"Name{chr(97 + n % 26)}\tB-PER\n{verb}\tO\nthing{n}\tO\n\n" for n in numbers)

    (folder / "aa.iob2").write_text(2 * sentences("sees", range(20)) + sentences("both", range(10)))
    (folder / "bb").mkdir()
    (folder / "bb/train.iob2").write_text(sentences("hears", range(20)) + sentences("BOTH", range(5)))
    (folder / "bb/dev.iob2").write_text(sentences("hears", range(20, 25)))
    (folder / "bb/test.iob2").write_text(sentences("hears", range(18, 23)) + sentences("both", range(5, 10)))
    return folder


@pytest.fixture(scope="session")
def plan_of(data):
    def plan(text, output):
        return make_plan(make_study(tomllib.loads(text), "study.toml"), data, output)

    return plan
