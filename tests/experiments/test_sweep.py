"""Real training on real workers, at toy sizes."""

import re
import subprocess
import sys
from functools import partial

import distributed
import psutil
import pytest
import spacy
from typer.testing import CliRunner

from spacy_subword.cli.app import app
from spacy_subword.errors import InputError
from spacy_subword.experiments import sweep as sweeps
from spacy_subword.experiments.crossval import _merged
from spacy_subword.experiments.study import make_study
from spacy_subword.experiments.wheels import make_wheels
from spacy_subword.files import locked
from spacy_subword.workers import Job, Workers, spread

TOY = "set = { schedule.steps = 6, training.eval_frequency = 6, encoder.hidden_width = 8 }"
STUDY = f"""
splits = 1
corpora = {{ aa.files = "aa.iob2", bb.folder = "bb" }}
systems.multi = {{ multilingual = true, vectors = "none", max_sentences = 12, {TOY} }}
systems.tuned = {{ from = "multi", {TOY} }}
systems.broken = {{ preset = "no-such", corpora = ["bb"] }}
systems.orphan = {{ from = "broken", corpora = ["bb"] }}
"""
ONE = Workers(1, use_gpus=False)


def scores(results):
    return {(row.run, row.corpus): (row.dev, row.scores) for row in results.rows}


@pytest.fixture(scope="module")
def local(plan_of, data, tmp_path_factory):
    """A sweep that is killed after its first run, and then resumed."""
    folder = tmp_path_factory.mktemp("local")
    (folder / "study.toml").write_text(STUDY)
    command = [sys.executable, "-m", "spacy_subword", "sweep", "study.toml", "--data", data, "-o", "out"]
    command += ["--workers", "1", "--cpu"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.endswith(": done\n"))
        workers = psutil.Process(process.pid).children()
        process.kill()
        process.stderr.read()  # ends once the workers, which hold the pipe too, have gone
    assert workers
    plan = plan_of(STUDY, folder / "out")
    first = plan.cells["all/multi/split1/seed0"].run.folder / "result.json"
    written = first.stat().st_mtime_ns
    results = sweeps.sweep(plan, folder / "out", ONE, keep_models=True)
    assert first.stat().st_mtime_ns == written
    return plan, folder / "out", results


@pytest.fixture(scope="module")
def cluster(toy_jobs, tmp_path_factory):
    unserved = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs=unserved,
        local_directory=tmp_path_factory.mktemp("dask"),
    ) as cluster:
        yield cluster


def test_a_killed_sweep_resumes_and_a_failure_stops_only_what_needs_it(local):
    plan, output, results = local
    assert len(results.rows) == 4
    assert all(min(row.costs.values()) > 0 for row in results.rows)
    assert "no preset 'no-such'" in results.failures["bb/broken/split1/seed0"]
    assert "needs bb/broken" in results.failures["bb/orphan/split1/seed0"]
    assert sweeps.pending(plan, list(plan.cells)) == list(results.failures)
    assert not list((output / "runs").glob(".*"))
    assert "Piece vectors: multi" in (output / "results.html").read_text("utf-8")
    assert results.piece_maps["multi"]["before"] != results.piece_maps["multi"]["after"]


def test_the_best_models_become_wheels(local, tmp_path):
    wheels = make_wheels(local[0], ["bb/tuned/split1/seed0", "bb/broken/split1/seed0"], tmp_path)
    assert [wheel.name for wheel in wheels] == ["bb_tuned-0.0.0-py3-none-any.whl"]


def test_a_sweep_writes_only_to_a_folder_of_its_own(local, tmp_path):
    plan, output, _ = local
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        sweeps.sweep(plan, tmp_path, ONE)
    with locked(output), pytest.raises(InputError, match="another run"):
        sweeps.sweep(plan, output, ONE)


def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(
    local, cluster, toy_jobs, plan_of, tmp_path, monkeypatch
):
    def with_a_death(jobs, workers):
        job = jobs["aa/tuned/split1/seed0"]
        dying = job._replace(function=partial(toy_jobs.die_once, tmp_path / "died", job.function))
        return spread(jobs | {"aa/tuned/split1/seed0": dying}, workers)

    monkeypatch.setattr(sweeps, "spread", with_a_death)
    workers = Workers(scheduler=cluster.scheduler_address, use_gpus=False)
    results = sweeps.sweep(plan_of(STUDY, tmp_path / "out"), tmp_path / "out", workers, only=["*/tuned"])
    assert (tmp_path / "died").exists()
    assert scores(results) == scores(local[2])
    assert [path.parent.name[:9] for path in tmp_path.glob("out/runs/*/model")] == ["all_multi"]


def test_the_cluster_listens_on_loopback_alone(cluster):
    processes = [psutil.Process(), *(psutil.Process(nanny.pid) for nanny in cluster.workers.values())]
    listening = [c for process in processes for c in process.net_connections() if c.status == "LISTEN"]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}


def test_a_second_crossval_adds_to_the_table_and_is_paired_with_the_first(cluster, data, tmp_path):
    def crossval(*options):
        arguments = ["crossval", data / "aa.iob2", "--lang", "aa", "--splits", 2, "-o", tmp_path, *options]
        arguments += ["--set", "encoder.hidden_width=8", "--scheduler", cluster.scheduler_address, "--cpu"]
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        return " ".join(result.stdout.split()), result.stderr

    first, _ = crossval("--set", "schedule.steps=1")
    assert re.search(r"Entity F [\d.]+ ± [\d.]+ \(2\)", first)
    second, log = crossval("--set", "schedule.steps=2")
    assert "2 runs to do" in log
    assert "A is fast, B is fast-2" in second and " of 2" in second
    table = (tmp_path / "results.md").read_text("utf-8")
    assert "| Corpus | fast | fast-2 |" in table
    assert "schedule.steps=1, " in table and "schedule.steps=2, " in table
    assert "0 runs to do" in crossval("--set", "schedule.steps=1")[1]


def test_crossval_keeps_other_splits_and_more_seeds_beside_the_first():
    def study(seed=0, seeds=(0,), presets=("fast",)):
        systems = {preset: {"preset": preset, "seeds": seeds} for preset in presets}
        return make_study({"corpora": {"aa": {"files": "a", "split_seed": seed}}, "systems": systems}, "")

    whole, _, _ = _merged(None, study())
    whole, corpus, systems = _merged(whole, study(seeds=(0, 1), presets=("bpemb", "fast")))
    assert (corpus, systems, whole.baseline, whole.systems["fast"].seeds) == (
        "aa",
        ["bpemb", "fast"],
        "fast",
        [0, 1],
    )
    whole, corpus, _ = _merged(whole, study(seed=1))
    assert (corpus, whole.corpora_of("fast"), whole.corpora_of("bpemb")) == ("aa-2", ["aa", "aa-2"], ["aa"])


def test_tag_spreads_files_and_notices_a_new_model(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in/deep").mkdir(parents=True)
    for name, text in {
        "a.txt": b"Valletta",
        "deep/b.v1.txt": b"in Valletta",
        "bad.txt": b"caf\xe9 x",
    }.items():
        (tmp_path / "in" / name).write_bytes(text)
    arguments = ["tag", "model", "in", "--output-dir", "out", "--to", "iob2", "--cpu"]
    for label in ("LOC", "CITY"):
        nlp = spacy.blank("xx")
        nlp.add_pipe("entity_ruler").add_patterns([{"label": label, "pattern": "Valletta"}])
        nlp.to_disk("model")
        result = CliRunner().invoke(app, [*arguments, "--scheduler", cluster.scheduler_address])
        assert "1 failed" in str(result.exception)
        assert (tmp_path / "out/a.iob2").read_text() == f"Valletta\tB-{label}\n\n"
        assert (tmp_path / "out/deep/b.v1.iob2").read_text() == f"in\tO\nValletta\tB-{label}\n\n"
    (tmp_path / "in/a.md").touch()
    assert "would both be written" in str(CliRunner().invoke(app, arguments).exception)


def test_a_local_job_gets_one_thread_and_a_second_worker(toy_jobs, tmp_path):
    jobs = {
        "fails": Job(toy_jobs.fail),
        "dies": Job(toy_jobs.die),
        "recovers": Job(partial(toy_jobs.die_once, tmp_path / "died", toy_jobs.threads)),
    }
    outcomes = {outcome.name: outcome for outcome in spread(jobs, ONE)}
    assert outcomes["fails"].error == "KeyError: 'no such thing'"
    assert "died twice" in outcomes["dies"].error
    assert outcomes["recovers"].value == (1, -1)
