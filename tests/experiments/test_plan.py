import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_subword.corpus.read import read
from spacy_subword.errors import InputError
from spacy_subword.experiments.splits import GROUPS, fold_split, random_split, resource_group
from spacy_subword.experiments.study import read_study
from spacy_subword.experiments.sweep import select
from spacy_subword.training.config import Facts, make_config
from spacy_subword.training.recipe import Recipe

CORPORA = 'corpora.aa.files = "aa.*"\ncorpora.bb.folder = "bb"\n'
STAGES = CORPORA + 'systems.multi.multilingual = true\nsystems.tuned.from = "multi"\n'


def test_random_splits_are_60_20_20_and_seeded():
    split = random_split(range(100), 0)
    assert list(map(len, split)) == [60, 20, 20]
    assert split == random_split(range(100), 0) != random_split(range(100), 1)
    assert split != random_split(range(100), 0, seed=1)


@given(st.lists(st.integers(0, 30)).filter(lambda keys: len(set(keys)) >= 5), st.integers(3, 5))
def test_folds_test_each_sentence_once_and_keep_duplicates_together(keys, n_folds):
    splits = [fold_split(keys, number, n_folds) for number in range(n_folds)]
    assert sorted(index for *_, test in splits for index in test) == list(range(len(keys)))
    for split in (*splits, random_split(keys, 0)):
        assert all(split)
        assert sorted(index for part in split for index in part) == list(range(len(keys)))
        assert sum(len({keys[index] for index in part}) for part in split) == len(set(keys))


def test_the_number_of_splits_follows_the_size():
    assert [GROUPS[resource_group(n)] for n in (9_999, 10_000, 100_000, 100_001)] == [10, 5, 5, 3]


def test_the_grid_has_a_run_for_each_split_value_and_seed(plan_of, tmp_path):
    plan = plan_of(CORPORA + "seeds = [1, 2]\nsystems.s.grid.encoder.depth = [1, 2]", tmp_path)
    assert len(plan.cells) == (10 + 1) * 2 * 2
    recipe = plan.cells["bb/s,depth=2/split1/seed1"].run.recipe
    assert (recipe.lang, recipe.seed, recipe.overrides) == ("bb", 1, {"encoder.depth": 2})
    assert len(select(plan, ["bb/s"])) == 4
    assert len(select(plan, ["aa/*/split1"])) == 4
    with pytest.raises(InputError, match="matches no run"):
        select(plan, ["cc"])


def test_no_test_sentence_of_any_language_reaches_the_multilingual_stage(plan_of, tmp_path):
    plan = plan_of(STAGES, tmp_path)
    for cell in plan.cells.values():
        for portion in cell.portions:
            portion.save(tmp_path / "data")

    def texts(paths):
        return {" ".join(sentence.words).lower() for path in paths for sentence in read(path)}

    tuned = [cell for cell in plan.cells.values() if cell.system == "tuned"]
    assert len(tuned) == 11
    for cell in tuned:
        start = plan.cells[cell.after].run
        assert cell.run.recipe.start_from == start.model
        assert len(start.recipe.train) == 2
        tested = texts([*start.tests.values(), *cell.run.tests.values()])
        assert not texts([*start.recipe.train, *start.recipe.dev]) & tested
    assert any(texts(cell.run.recipe.train) & texts(cell.run.tests.values()) for cell in tuned)


def test_a_changed_stage_renews_itself_and_what_follows_it(plan_of, tmp_path):
    text = STAGES + 'splits = 1\nsystems.alone.preset = "fast"\n'
    before, after = plan_of(text, tmp_path), plan_of(text + "systems.multi.max_sentences = 9", tmp_path)
    same = {c.system for name, c in before.cells.items() if c.run.folder == after.cells[name].run.folder}
    assert same == {"alone"}


def test_copies_stay_on_one_side_by_default(plan_of, tmp_path):
    for option, leaks in (("", False), ("corpora.aa.group_duplicates = false", True)):
        plan = plan_of(f'corpora.aa.files = "aa.iob2"\nsystems.s = {{}}\n{option}', tmp_path)
        assert any(cell.overlaps["aa", "test"].seen for cell in plan.cells.values()) == leaks


@pytest.mark.parametrize(
    ("corpus", "sizes"),
    [
        ('folder = "{0}"', (5, 1, 2)),
        ('train = "{0}", tests.test = "{0}/test"', (5, 2)),
        ('train = "{0}/train/*", tests.test = "{0}/train/b.iob2"', (3, 2)),
    ],
)
def test_splits_go_by_name_and_no_test_file_or_backup_is_trained_on(plan_of, tmp_path, corpus, sizes):
    files = {
        "train/a.iob2": "abc",
        "train/a.iob2~": "abcx",
        "train/b.iob2": "de",
        "valid.iob2": "f",
        "test/a.iob2": "gh",
    }
    for name, words in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("".join(f"{word}\tB-PER\n\n" for word in words))
    plan = plan_of(
        f"corpora.c = {{ {corpus.format(tmp_path.as_posix())} }}\nsystems.s = {{}}", tmp_path / "out"
    )
    [cell] = plan.cells.values()
    assert tuple(len(portion.lines) for portion in cell.portions) == sizes


def test_a_missing_corpus_costs_only_its_own_runs(plan_of, tmp_path):
    plan = plan_of('corpora.bb.folder = "bb"\ncorpora.cc.files = "gone"\nsystems.s = {}', tmp_path)
    assert list(plan.cells) == ["bb/s/split1/seed0"]
    assert "gone does not exist" in plan.problems["cc/s/split1/seed0"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("systems.s.prest = 'fast'", "systems.s.prest: there is no such key"),
        ("systems.s = {}\nbaseline = 't'", "baseline t is not"),
        ("systems.s.from = 's'", "must be a system above it"),
        ("systems.s.corpora = ['cc']", "the corpus cc"),
        ("systems.s.seeds = [-1]", "systems.s.seeds.0"),
        ("systems.s = {}\nmetrics = ['f1']", "no metric f1"),
        ("systems.s = {}\ncorpora.bb.files = 'x'", "corpora.bb: give one of"),
        ("systems.s = {}\ncorpora.bb.options.format = 'pdf'", "not pdf"),
        ("systems.'../s' = {}", "should match pattern"),
        ("systems.s = ", "not valid TOML"),
    ],
)
def test_a_bad_study_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "study.toml").write_text(CORPORA + text)
    with pytest.raises(InputError, match=re.escape(message)):
        read_study(tmp_path / "study.toml")


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[2].glob("studies/*.toml")), ids=lambda p: p.stem
)
def test_each_system_of_the_shipped_studies_resolves(path):
    layers = {"entities"} if "wikiann" in path.read_text() else {"upos", "xpos", "lemmas"}
    facts = Facts(layers, 1000, 0.1)
    for system in read_study(path).systems.values():
        for variant in system.variants():
            recipe = Recipe(["train"], "xx", preset=system.preset, overrides=system.settings | variant)
            assert make_config(recipe, facts)["nlp"]["pipeline"]
