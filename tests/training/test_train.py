import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import spacy
from spacy.cli.train import train as spacy_train

from spacy_subword.corpus.read import ReadOptions, read
from spacy_subword.errors import InputError
from spacy_subword.evaluation.scores import evaluate
from spacy_subword.training.config import make_config, read_facts
from spacy_subword.training.corpora import load
from spacy_subword.training.distill import distill
from spacy_subword.training.reader import create_reader
from spacy_subword.training.recipe import Recipe
from spacy_subword.training.train import train

QUICK = {"schedule.steps": 6, "training.eval_frequency": 2, "schedule.repeats": 1}
ENTITIES = "Ama B-SHIP\ndem O\nna O\nŊdakaaru B-LOC\n\nMu O\nñëw O\n\n" * 6


@pytest.fixture
def recipe(assets):
    return Recipe([assets / "dev.conllu"], "en", overrides=QUICK)


@pytest.fixture
def entities(tmp_path):
    (tmp_path / "ner.txt").write_text(ENTITIES)
    return tmp_path / "ner.txt"


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("subword_*/*")}


def stop_at(number):
    def on_step(step):
        if step.step == number:
            raise KeyboardInterrupt

    return on_step


@pytest.mark.parametrize("lang", ["wo", "ilo", "no", "pt-BR"])
def test_any_language_code(entities, tmp_path, lang):
    train(Recipe([entities], lang, overrides=QUICK), tmp_path / "model")
    nlp = spacy.load(tmp_path / "model")
    assert (nlp.meta["lang"], nlp.pipe_names) == (lang, ["subword_encoder", "subword_ner"])
    assert nlp("Ama dem na.").has_annotation("SENT_START")


def test_a_missing_tokenizer_package_is_named(entities, tmp_path):
    with pytest.raises(InputError, match="pip install"):
        train(Recipe([entities], "ja", overrides=QUICK), tmp_path / "model")


def test_the_seed_settles_the_model_and_spacy_train_gives_the_same(recipe, tmp_path):
    recipe = replace(recipe, overrides=QUICK | {"training.eval_frequency": 6})
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        train(replace(recipe, seed=seed), tmp_path / name)
    assert files(tmp_path / "a") == files(tmp_path / "b") != files(tmp_path / "c")
    spacy_train(tmp_path / "a" / "config.cfg", tmp_path / "stock")
    assert files(tmp_path / "stock" / "model-last") == files(tmp_path / "a")


def test_held_out_sentences_are_not_trained_on(assets):
    path = str(assets / "train.conllu")
    parts = [{tuple(s.words) for s in load(path, ReadOptions(), share=share)} for share in ("train", "dev")]
    assert not parts[0] & parts[1]
    assert len(parts[0]) + len(parts[1]) == len(list(read(path))) > 9 * len(parts[1]) > 0


def test_a_stopped_run_leaves_the_earlier_model_and_resumes(recipe, tmp_path):
    output = tmp_path / "model"
    train(replace(recipe, seed=1), output)
    earlier = files(output)
    with pytest.raises(KeyboardInterrupt):
        train(recipe, output, on_step=stop_at(3))
    assert files(output) == earlier
    assert spacy.load(tmp_path / "model.partial").meta["checkpoint"]["step"] == 2
    with pytest.raises(InputError, match="same arguments"):
        train(replace(recipe, seed=5), output, resume=True)
    steps = []
    train(recipe, output, resume=True, on_step=lambda step: steps.append(step.step))
    assert steps == [2, 3, 4, 5, 6]
    assert files(output) != earlier
    assert list(tmp_path.iterdir()) == [output]


def test_a_full_disk_leaves_the_earlier_model(recipe, tmp_path, monkeypatch):
    train(recipe, tmp_path / "model")
    earlier = files(tmp_path / "model")

    def full(self, path, **kwargs):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("spacy_subword.pipeline.ner.SubwordNER.to_disk", full)
    with pytest.raises(OSError, match="No space"):
        train(replace(recipe, seed=1), tmp_path / "model")
    assert files(tmp_path / "model") == earlier


def test_other_files_are_never_replaced(recipe, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=r"notes\.txt"):
        train(recipe, tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_paths_are_not_read_as_config_syntax(entities, tmp_path):
    odd = shutil.copy(entities, tmp_path / "a $b %c [d].txt")
    train(Recipe([odd], "wo", overrides=QUICK), tmp_path / "$model")
    assert "subword_ner" in spacy.load(tmp_path / "$model").pipe_names


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"preset": "quick"}, "no preset"),
        ({"lang": "../x"}, "language code"),
        ({"overrides": {"schedule.epochs": "many"}}, "schedule.epochs"),
        ({"overrides": {"encoder.dept": 2}}, "dept"),
        ({"overrides": {"trainig.dropout": 0}}, "trainig"),
        ({"transformer": "bert"}, "takes no --transformer"),
        ({"vectors": "no/such/file.vec"}, "does not exist"),
    ],
)
def test_bad_settings(recipe, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        train(replace(recipe, **change), tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_the_command_shows_no_traceback(tmp_path):
    (tmp_path / "plain.conllu").write_text("1\tHello\t_\t_\t_\t_\t_\t_\t_\t_\n\n")
    code = "from spacy_subword.cli.app import main; main()"
    arguments = ["train", tmp_path / "plain.conllu", "--lang", "en", "--output", tmp_path / "model"]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.returncode == 1
    assert "has no annotation" in done.stderr
    assert "Traceback" not in done.stderr


def test_fine_tuning_adds_labels_and_keeps_what_was_learnt(demo, demo_model, assets, entities, tmp_path):
    slow = QUICK | {"schedule.learn_rate": 1e-5}
    train(Recipe([entities], "wo", start_from=demo_model, overrides=slow), tmp_path / "model")
    nlp = spacy.load(tmp_path / "model")
    assert nlp.get_pipe("subword_ner").labels == (*demo.get_pipe("subword_ner").labels, "SHIP")
    before, after = (evaluate(model, read(assets / "dev.conllu")).scores for model in (demo, nlp))
    assert (after["upos"], after["lemma"]) == (before["upos"], before["lemma"])
    assert after["ents_f"] > before["ents_f"] - 0.1


def test_several_corpora_are_capped_and_macro_averaged(demo, assets, entities):
    recipe = Recipe([assets / "train.conllu", entities], "xx", [assets / "dev.conllu"], max_sentences=4)
    assert read_facts(recipe).n_words < 80
    assert make_config(recipe, read_facts(recipe))["corpora"]["train"]["max_sentences"] == 4
    paths = [str(assets / "dev.conllu"), str(entities)]
    apart = [demo.evaluate(create_reader(path)(demo))["ents_f"] for path in paths]
    assert demo.evaluate(create_reader(paths)(demo))["ents_f"] == pytest.approx(sum(apart) / 2)


def test_a_file_with_no_sentence_breaks_is_cut_up(tmp_path):
    (tmp_path / "flat.txt").write_text("Ama B-PER\ndem O\n" * 500)
    lengths = [len(example) for example in create_reader(str(tmp_path / "flat.txt"))(spacy.blank("xx"))]
    assert (sum(lengths), max(lengths)) == (1000, 256)


def test_distilling_leaves_out_dev_sentences_and_raw_labels(demo_model, assets, entities, tmp_path):
    dev = assets / "dev.conllu"
    (tmp_path / "raw.txt").write_text(
        "I don't know why the train stopped outside Vienna.\n\nThe dog ran home.\n"
    )
    recipe = Recipe([assets / "train.conllu"], "", [dev], overrides=QUICK)
    raw = [tmp_path / "raw.txt", dev, entities.rename(tmp_path / "ner.tsv")]
    distill(demo_model, raw, recipe, tmp_path / "student", labelled=tmp_path / "labelled.conllu")
    labelled = list(read(tmp_path / "labelled.conllu"))
    assert [sentence.words[0] for sentence in labelled] == ["The", "Ama", "Mu"]
    assert all(sentence.upos and sentence.lemmas and sentence.entities is not None for sentence in labelled)
    student = spacy.load(tmp_path / "student")
    assert "SHIP" not in student.get_pipe("subword_ner").labels
    assert "Ŋdakaaru" in student.get_pipe("subword_tagger").known_words
    assert json.loads((tmp_path / "student" / "meta.json").read_text())["lang"] == "en"


def test_a_setting_of_the_pieces_keeps_them_for_entities_alone(entities):
    def layers(overrides):
        recipe = Recipe([entities], "xx", overrides=overrides)
        return make_config(recipe, read_facts(recipe))["components"]["subword_encoder"]["model"]["*"]

    assert "pieces" not in layers({})
    pieces = layers({"encoder.layers.pieces.size": 100})["pieces"]
    assert (pieces["@architectures"], pieces["size"]) == ("spacy_subword.Pieces.v1", 100)
    with pytest.raises(InputError, match="has no layer peaces"):
        layers({"encoder.layers.peaces.size": 100})
