import csv
import json
import re
from base64 import b64decode
from xml.etree import ElementTree

import pytest

from spacy_subword.experiments.context import all_sheets, difference_sheets, leak_sheet, settings_sheet
from spacy_subword.experiments.results import Results
from spacy_subword.experiments.write import write_results

STUDY = """
title = "<script>alert(1)</script> | *x*"
splits = 2
baseline = "s"
corpora = { aa.files = "aa.iob2", bb.folder = "bb" }
systems.s.grid.encoder.layers.pieces.size = [100, 200]
systems.odd = { corpora = ["bb"], grid.note = ['<b>$x^$;=1+1'] }
"""
#: The dev and test score of each run. In `aa`, dev and test disagree about the best size.
SCORES = {
    "aa/s,size=100/split1": (0.5, 0.8),
    "aa/s,size=100/split2": (0.5, 0.9),
    "aa/s,size=200/split1": (0.6, 0.1),
    "aa/s,size=200/split2": (0.6, 0.1),
    "bb/s,size=100/split1": (0.9, 0.55),
    "bb/s,size=200/split1": (0.8, 0.3),
    "bb/odd,note=<b>$x^$;=1+1/split1": (0.1, 0.2),
}


@pytest.fixture
def results(plan_of, tmp_path):
    plan = plan_of(STUDY, tmp_path)
    for name, (dev, test) in SCORES.items():
        run = plan.cells[f"{name}/seed0"].run
        run.folder.mkdir(parents=True)
        tests = [{"corpus": name[:2], "test": "test", "scores": {"ents_f": test}}]
        costs = {"training_seconds": 3, "words_per_second": 1000, "megabytes": 2}
        (run.folder / "result.json").write_text(json.dumps({"dev": dev, "tests": tests, **costs}))
    return Results(plan, {})


def test_a_cell_has_mean_and_spread_and_the_average_is_macro(results):
    assert all_sheets(results)[0].rows == [
        ["aa", "85.00 ± 7.07 (2)", "10.00 ± 0.00 (2)", "–"],
        ["bb", "55.00", "30.00", "20.00"],
        ["Mean, low-resource (2)", "70.00", "20.00", "–"],
    ]


def test_the_size_table_is_fitted_on_dev_scores(results):
    assert all_sheets(results)[1].rows == [["100", "40", "0", "bb"], ["200", "50", "46", "aa"]]


def test_systems_are_paired_with_the_baseline_split_by_split(results):
    by_split, by_seed, _ = difference_sheets(results)
    assert by_split.title.endswith("on aa: A is s,size=100, B is s,size=200")
    sizes = [row.overlap for row in results.rows[:2]]
    # The gaps are -70 and -80, and t is 12.7062 for one degree of freedom.
    margin = 12.7062 * (50 * (1 / 2 + sum(size.tested / size.trained for size in sizes) / 2)) ** 0.5
    interval = f"{-75 - margin:+.2f} to {-75 + margin:+.2f}"
    assert by_split.rows == [["Entity F", "85.00", "10.00", "-75.00", interval, "0.056", "0 of 2"]]
    assert by_seed.rows == [["Entity F", "55.00", "30.00", "-25.00", "too few runs", "–", "0 of 1"]]


def test_results_state_their_leaks_and_settings(results):
    assert leak_sheet(results).rows == [["bb, test", "2", "10"]]
    settings = dict(settings_sheet(results).rows)
    assert settings["aa"] == "50 sentences, 2 random 60/20/20 splits, split seed 0, duplicates kept together"
    assert settings["s,size=100"] == "preset=fast, encoder.layers.pieces.size=100, seeds 0"


def test_names_stay_text_in_every_format(results, tmp_path):
    write_results(results, tmp_path)
    page, markdown, table = (
        (tmp_path / f"results.{end}").read_text("utf-8") for end in ("html", "md", "csv")
    )
    assert "<script>" not in page
    assert "<b>" not in page
    plots = [ElementTree.fromstring(b64decode(svg)) for svg in re.findall(r'base64,([^"]+)', page)]
    assert len(plots) == 3
    assert "odd,note=<b>$x^$;=1+1" in plots[0].itertext()
    assert markdown.startswith(r"# \<script\>alert(1)\</script\> \| \*x\*")
    assert len(list(csv.DictReader(table.splitlines()))) == len(SCORES)
    for delimiter in ",;":
        cells = [cell for row in csv.reader(table.splitlines(), delimiter=delimiter) for cell in row]
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
