"""Where a run's models go. A checkpoint never costs an earlier model, nor a file that is not the model's."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
from spacy.language import Language
from spacy.strings import StringStore

from spacy_subword.errors import InputError
from spacy_subword.files import Output, replacing

#: In an unfinished model: the weights and the optimizer's state at the last evaluation.
STATE = "resume.pt"
#: A card with this last line is the model's, and goes with it. Any other is the user's.
_CARD, _CARD_MARK = "README.md", "<!-- Written by spacy-subword, and replaced with the model. -->\n"
_ENTRIES = {"config.cfg", "meta.json", "tokenizer", "vocab", STATE}


class Checkpoints:
    """While an earlier model is in the output, checkpoints go beside it, and replace it only at the end."""

    def __init__(self, output: Output, resume: bool) -> None:
        self._output = output
        self.output = output.path.resolve()
        beside = self.output.with_name(f"{self.output.name}.partial")
        stopped = read_checkpoint(beside).get("finished") is False
        aside = stopped if resume else stopped or (self.output / "meta.json").exists()
        if aside and beside.exists() and not stopped:
            raise InputError(f"{beside} is where checkpoints go, and is not a stopped run: move it")
        #: Where checkpoints go.
        self.folder = beside if aside else self.output

    def save(self, nlp: Language, strings: Iterable[str] = ()) -> None:
        """Save the pipeline with only the `strings` and labels that it needs: the others are the corpus's."""
        needed = {
            *strings,
            *(str(label) for _, pipe in nlp.components for label in getattr(pipe, "labels", ())),
        }
        needed.update(nlp.vocab.strings[key] for key in nlp.vocab.vectors if key in nlp.vocab.strings)
        with self._publishing(self.folder) as draft:
            nlp.to_disk(draft)
            StringStore(sorted(needed)).to_disk(draft / "vocab" / "strings.json")

    @contextmanager
    def saving_state(self) -> Iterator[Path]:
        with replacing(self.folder / STATE) as draft:
            yield draft
        self._record()

    def finish(self) -> None:
        """Mark the best checkpoint as a finished model, in the output."""
        meta = json.loads((self.folder / "meta.json").read_bytes())
        meta["checkpoint"]["finished"] = True
        entries = _pipeline_entries(self.folder)
        with self._publishing(self.output) as draft:
            draft.mkdir()
            for name in entries - {STATE}:
                entry = self.folder / name
                (shutil.copytree if entry.is_dir() else shutil.copy)(entry, draft / name)
            (draft / "meta.json").write_text(json.dumps(meta, indent=2), "utf-8")
        if self.folder != self.output:
            _remove(self.folder / name for name in entries)
            with suppress(OSError):  # unless the user has put something there
                self.folder.rmdir()

    def write_card(self, text: str) -> None:
        if not (self.output / _CARD).exists() or _CARD in _pipeline_entries(self.output):
            with replacing(self.output / _CARD) as draft:
                draft.write_text(f"{text}\n{_CARD_MARK}", "utf-8")

    @contextmanager
    def _publishing(self, folder: Path) -> Iterator[Path]:
        """Yield a path to write a pipeline at, which then replaces the one in `folder`, and nothing else."""
        with ExitStack() as stack:
            folder.parent.mkdir(parents=True, exist_ok=True)
            scratch = stack.enter_context(
                TemporaryDirectory(prefix=f".{folder.name}.draft-", dir=folder.parent)
            )
            yield (draft := Path(scratch, "model"))
            old = _pipeline_entries(folder)
            if folder == Path.cwd() or {entry.name for entry in folder.glob("*")} - old:
                written = {entry.name for entry in draft.iterdir()}
                for name in written:
                    (draft / name).rename(stack.enter_context(replacing(folder / name)))
                _remove(folder / name for name in old - written)
            else:
                draft.rename(stack.enter_context(replacing(folder)))
        self._record()

    def _record(self) -> None:
        """So that the same command may run again even if this one is killed."""
        if self.folder == self.output:
            self._output.record()


@contextmanager
def claimed(output: Output, resume: bool) -> Iterator[Checkpoints]:
    """Hold the output for one run. One that is resumed shows by its settings that it is the same run."""
    with replace(output, force=output.force or resume).claimed():
        yield Checkpoints(output, resume)


def read_checkpoint(folder: Path) -> dict[str, Any]:
    """What the run that made a model has noted in its meta; nothing if that cannot be read."""
    try:
        return dict(json.loads((folder / "meta.json").read_bytes())["checkpoint"])
    except OSError, ValueError, LookupError, TypeError:
        return {}


def _pipeline_entries(folder: Path) -> set[str]:
    """The names in a folder that belong to the pipeline there."""
    names = set(_ENTRIES)
    with suppress(OSError, ValueError):
        names.update(spacy.util.load_config(folder / "config.cfg").get("components", ()))
    with suppress(OSError, ValueError):
        names.update([_CARD] * (folder / _CARD).read_text("utf-8").endswith(_CARD_MARK))
    return names & {entry.name for entry in folder.glob("*")} if (folder / "meta.json").exists() else set()


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
