import pytest

from spacy_subword.training.recipe import Recipe

ENTITIES = "".join(
    f"Ama B-SHIP\ndem O\nna O\nŊdakaaru B-LOC\n{n} O\n\nMu O\nñëw O\n{n} O\n\n" for n in range(6)
)


@pytest.fixture(scope="session")
def quick():
    return {"schedule.steps": 6, "training.eval_frequency": 2, "schedule.repeats": 1}


@pytest.fixture
def recipe(assets, quick):
    return Recipe([assets / "dev.conllu"], "en", overrides=quick)


@pytest.fixture
def entities(tmp_path_factory):
    path = tmp_path_factory.mktemp("entities") / "ner.tsv"
    path.write_text(ENTITIES, "utf-8")
    return path


@pytest.fixture
def tiny(entities):
    """The quickest run there is."""
    small = {"encoder.hidden_width": 8, "encoder.word_width": 8, "encoder.layers.characters": None}
    return Recipe([entities], "xx", overrides={"schedule.steps": 4, "training.eval_frequency": 2, **small})


@pytest.fixture(scope="session")
def weights():
    return lambda folder: {path.relative_to(folder): path.read_bytes() for path in folder.glob("subword_*/*")}


@pytest.fixture(scope="session")
def stop_at():
    def stopping(number):
        def on_step(step):
            if step.step == number:
                raise KeyboardInterrupt

        return on_step

    return stopping
