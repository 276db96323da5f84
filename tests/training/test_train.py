import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import spacy
from spacy.cli.train import train as spacy_train

from spacy_subword.errors import InputError
from spacy_subword.training.train import train


def changed(recipe, settings):
    return replace(recipe, overrides={**recipe.overrides, **settings})


@pytest.mark.parametrize("lang", ["wo", "ilo", "no", "pt-BR"])
def test_any_language_code(tiny, tmp_path, lang):
    train(replace(tiny, lang=lang), tmp_path / "model")
    nlp = spacy.load(tmp_path / "model")
    assert (nlp.meta["lang"], nlp.pipe_names) == (lang, ["subword_encoder", "subword_ner"])
    assert nlp("Ama dem na.").has_annotation("SENT_START")


def test_the_seed_settles_the_model_and_spacy_train_gives_the_same(recipe, weights, tmp_path):
    recipe = changed(recipe, {"training.eval_frequency": 6})
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        train(replace(recipe, seed=seed), tmp_path / name)
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")
    spacy_train(tmp_path / "a" / "config.cfg", tmp_path / "stock")
    assert weights(tmp_path / "stock" / "model-last") == weights(tmp_path / "a")


def test_a_resumed_run_gives_the_same_model_as_one_that_never_stopped(recipe, weights, stop_at, tmp_path):
    train(recipe, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train(recipe, tmp_path / "model", on_step=stop_at(3))
    assert spacy.load(tmp_path / "model").meta["checkpoint"]["finished"] is False
    steps = []
    train(recipe, tmp_path / "model", resume=True, on_step=lambda step: steps.append(step.step))
    assert steps == [3, 4, 5, 6]
    assert spacy.load(tmp_path / "model").meta["checkpoint"]["finished"] is True
    assert weights(tmp_path / "model") == weights(tmp_path / "whole")
    assert not (tmp_path / "model" / "resume.pt").exists()


def test_resuming_refuses_other_settings_and_other_data(tiny, entities, tmp_path):
    train(changed(tiny, {"training.optimizer.beta1": 0.8}), tmp_path)
    with pytest.raises(InputError, match="had another"):
        train(tiny, tmp_path, resume=True)
    with pytest.raises(InputError, match=r"had another training\.optimizer\.beta1"):
        train(changed(tiny, {"training.optimizer.beta1": 0.7}), tmp_path, resume=True)
    said = []
    train(changed(tiny, {"training.optimizer.beta1": 0.8}), tmp_path, resume=True, report=said.append)
    assert "has finished already" in said[-1]
    entities.write_text(entities.read_text("utf-8").replace("LOC", "GPE"), "utf-8")
    with pytest.raises(InputError, match="had other data"):
        train(changed(tiny, {"training.optimizer.beta1": 0.8}), tmp_path, resume=True)


def test_the_last_step_is_exact_and_evaluated(tiny, tmp_path):
    steps = []
    train(changed(tiny, {"schedule.steps": 5, "training.eval_frequency": 3}), tmp_path, on_step=steps.append)
    assert [step.step for step in steps if step.scores] == [3, 5]
    assert steps[-1].step == 5
    assert "sents_f" in steps[-1].scores


def test_a_logger_and_a_last_callback_are_honoured(tiny, tmp_path):
    logged = []
    spacy.registry.loggers("test.Log.v1")(lambda: lambda nlp, out, err: (logged.append, lambda: None))
    spacy.registry.callbacks("test.Sign.v1")(lambda: lambda nlp: nlp.meta.update(author="Ama") or nlp)
    settings = {
        "training.logger.@loggers": "test.Log.v1",
        "training.before_to_disk.@callbacks": "test.Sign.v1",
    }
    train(changed(tiny, settings), tmp_path)
    assert [info["step"] for info in logged if info] == [2, 4]
    assert spacy.load(tmp_path).meta["author"] == "Ama"


def test_a_run_that_diverges_says_so(tiny, tmp_path):
    with pytest.raises(InputError, match="diverged"):
        train(changed(tiny, {"schedule.learn_rate": 1e30, "training.eval_frequency": 4}), tmp_path)


def test_no_word_of_the_dev_set_is_saved(tiny, tmp_path):
    (tmp_path / "dev.tsv").write_text("Secretname B-LOC\ndem O\n\n")
    train(replace(tiny, dev=[tmp_path / "dev.tsv"]), tmp_path / "model")
    saved = b"".join(path.read_bytes() for path in (tmp_path / "model").rglob("*") if path.is_file())
    assert b"ecretname" not in saved
    assert b"SHIP" in (tmp_path / "model" / "vocab" / "strings.json").read_bytes()


def test_sources_and_licences_are_recorded_and_carried_on(tiny, entities, tmp_path):
    (entities.parent / "LICENSE.txt").write_text("CC BY-NC 4.0\n\nNot for sale.\n")
    train(tiny, tmp_path / "base")
    more = shutil.copy(entities, tmp_path / "more.tsv")
    shutil.rmtree(entities.parent)
    train(replace(tiny, train=[more], start_from=tmp_path / "base"), tmp_path / "tuned")
    assert json.loads((tmp_path / "tuned" / "meta.json").read_bytes())["sources"] == [
        {
            "name": "ner.tsv",
            "url": "",
            "license": "CC BY-NC 4.0",
            "license_text": "CC BY-NC 4.0\n\nNot for sale.",
        },
        {"name": "more.tsv", "url": "", "license": ""},
    ]


def test_paths_are_not_read_as_config_syntax(tiny, entities, tmp_path):
    train(replace(tiny, train=[shutil.copy(entities, tmp_path / "a $b %c [d].txt")]), tmp_path / "$model")
    assert "subword_ner" in spacy.load(tmp_path / "$model").pipe_names
    with pytest.raises(InputError, match="rename it"):
        train(replace(tiny, train=[shutil.copy(entities, tmp_path / "${d}.txt")]), tmp_path / "model")


def test_the_command_shows_no_traceback(tmp_path):
    (tmp_path / "plain.conllu").write_text("1\tHello\t_\t_\t_\t_\t_\t_\t_\t_\n\n")
    code = "from spacy_subword.cli.app import main; main()"
    arguments = ["train", tmp_path / "plain.conllu", "--lang", "en", "--output", tmp_path / "model"]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.returncode == 1
    assert "has no annotation" in done.stderr
    assert "Traceback" not in done.stderr
