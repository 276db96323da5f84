"""`train` destroys nothing that is not its own."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import spacy

from spacy_subword.errors import InputError
from spacy_subword.training.train import train


def test_a_stopped_run_leaves_the_earlier_model_and_resumes(tiny, weights, stop_at, tmp_path):
    output = tmp_path / "model"
    train(replace(tiny, seed=1), output)
    earlier = weights(output)
    with pytest.raises(KeyboardInterrupt):
        train(tiny, output, on_step=stop_at(3))
    assert weights(output) == earlier
    assert spacy.load(tmp_path / "model.partial").meta["checkpoint"]["step"] == 2
    train(tiny, output, resume=True)
    assert weights(output) != earlier
    assert list(tmp_path.iterdir()) == [output]


def test_a_full_disk_leaves_the_earlier_model(tiny, weights, tmp_path, monkeypatch):
    train(tiny, tmp_path / "model")
    earlier = weights(tmp_path / "model")

    def full(self, path, **kwargs):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("spacy_subword.pipeline.ner.SubwordNER.to_disk", full)
    with pytest.raises(OSError, match="No space"):
        train(replace(tiny, seed=1), tmp_path / "model")
    assert weights(tmp_path / "model") == earlier


def test_another_pipeline_needs_force_and_other_files_outlast_even_that(tiny, tmp_path):
    rules = spacy.blank("en")
    rules.add_pipe("entity_ruler").add_patterns([{"label": "X", "pattern": "x"}])
    rules.to_disk(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        train(tiny, tmp_path)
    assert spacy.load(tmp_path).pipe_names == ["entity_ruler"]
    train(tiny, tmp_path, force=True)
    assert "subword_ner" in spacy.load(tmp_path).pipe_names
    assert not (tmp_path / "entity_ruler").exists()
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_damaged_model_is_replaced_only_by_force(tiny, tmp_path):
    train(tiny, tmp_path)
    (tmp_path / "config.cfg").write_text("[[[")
    with pytest.raises(InputError, match="--force"):
        train(tiny, tmp_path)
    train(tiny, tmp_path, force=True)
    assert "subword_ner" in spacy.load(tmp_path).pipe_names


def test_a_file_that_appears_during_the_run_stays(tiny, tmp_path):
    train(tiny, tmp_path, on_step=lambda step: step.step == 1 and (tmp_path / "NOTES.md").write_text("mine"))
    assert (tmp_path / "NOTES.md").read_text() == "mine"


def test_a_users_own_partial_folder_stays(tiny, tmp_path):
    train(tiny, tmp_path / "model")
    shutil.copytree(tmp_path / "model", tmp_path / "good.partial")
    train(tiny, tmp_path / "good")
    with pytest.raises(InputError, match=r"good\.partial .* is not a stopped run"):
        train(tiny, tmp_path / "good")
    assert spacy.load(tmp_path / "good.partial").pipe_names


def test_two_runs_cannot_share_an_output(tiny, tmp_path):
    with pytest.raises(InputError, match="another run is writing"):
        train(tiny, tmp_path, on_step=lambda step: train(tiny, tmp_path))


def test_the_current_folder_is_filled_and_not_replaced(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    train(tiny, Path())
    assert "subword_ner" in spacy.load(Path()).pipe_names


def test_an_output_under_a_file_is_refused_before_any_work(tiny, entities):
    with pytest.raises(InputError, match="is a file, not a folder"):
        train(tiny, entities / "model", report=pytest.fail)
