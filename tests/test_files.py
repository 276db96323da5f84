import pytest

from spacy_subword.errors import InputError
from spacy_subword.files import Output, replacing


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (folder := tmp_path / "work").mkdir()
    for name in "ab":
        (folder / name).write_text(name)
    return folder


def write(path, command="tag", inputs=(), **options):
    with Output(path, command, inputs, **options).claimed(), replacing(path) as draft:
        if options.get("folder"):
            draft.mkdir()
        (draft / "model" if options.get("folder") else draft).write_text("new")


@pytest.mark.parametrize("is_folder", [False, True])
def test_only_the_same_command_replaces_its_unchanged_output(folder, is_folder):
    out, own = folder / "out", {"inputs": [folder / "a"], "folder": is_folder}
    write(out, **own)
    write(out, **own)
    for other in ({"command": "convert"}, {"inputs": [folder / "b"]}):
        with pytest.raises(InputError, match="--force"):
            write(out, **own | other)
    (out / "notes" if is_folder else out).write_text("corrected")
    with pytest.raises(InputError, match="--force"):
        write(out, **own)
    write(out, **own, force=True)
    assert sorted(path.name for path in folder.iterdir()) == ["a", "b", "out"]


def test_a_refusal_does_not_make_a_file_the_commands_own(folder):
    for _ in range(2):
        with pytest.raises(InputError, match="--force"):
            write(folder / "a")
    with Output(folder / "a", "tag", force=True).claimed():
        pass
    assert not Output(folder / "a", "tag").is_own()


def test_a_report_is_replaced_whatever_its_inputs(folder):
    for name in "ab":
        write(folder / "out", inputs=[folder / name], disposable=True)
    with pytest.raises(InputError, match="--force"):
        write(folder / "a", disposable=True)


def test_an_input_always_needs_force(folder, monkeypatch):
    write(folder / "a", inputs=[folder / "a"], force=True)
    with pytest.raises(InputError, match="also an input"):
        write(folder / "a", inputs=[folder / "a"])
    with (folder / "b").open() as file, pytest.raises(InputError, match="also an input"):
        monkeypatch.setattr("sys.stdin", file)
        write(folder / "b", inputs=["-"])


def test_two_runs_cannot_share_an_output(folder):
    with Output(folder / "new/out", "tag").claimed(), pytest.raises(InputError, match="another run"):
        write(folder / "new/out", force=True)
    assert not (folder / "new").exists()


def test_a_path_that_cannot_be_written_is_refused_at_once(folder):
    with pytest.raises(InputError, match="a is a file"), Output(folder / "a/x/y", "tag").claimed():
        pytest.fail("the work began")


def test_the_mode_is_kept_and_a_killed_runs_draft_is_removed(folder):
    (folder / "a").chmod(0o600)
    (folder / ".a.draft-x").mkdir()
    write(folder / "a", force=True)
    assert (folder / "a").stat().st_mode & 0o777 == 0o600
    assert not (folder / ".a.draft-x").exists()
