"""One measurement in a process of its own, so that every cache starts empty. `speed.py` runs this."""

import json
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def spacy_runner(model: str, mode: str, gpu_id: int) -> tuple[Callable[[list[str]], object], float]:
    import spacy

    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    spacy.blank("xx")  # imports every installed plug-in, which is neither side's load time
    start = time.perf_counter()
    nlp = spacy.load(model, exclude=[] if mode == "parse" else ["parser", "subword_parser"])
    loading = time.perf_counter() - start
    if mode == "clean-processes":
        nlp.add_pipe("doc_cleaner", config={"attrs": {"tensor": None}})

    def pipe(texts: list[str], n_process: int = 1) -> int:
        return sum(map(len, nlp.pipe(texts, n_process=n_process)))

    def threads(texts: list[str]) -> int:
        with ThreadPoolExecutor(2) as pool:
            return sum(pool.map(pipe, [texts[::2], texts[1::2]]))

    runners: dict[str, Callable[[list[str]], object]] = {
        "pipe": pipe,
        "parse": pipe,
        "call": lambda texts: sum(len(nlp(text)) for text in texts),
        "threads": threads,
        "processes": lambda texts: pipe(texts, 2),
        "clean-processes": lambda texts: pipe(texts, 2),
    }
    return runners[mode], loading


def udpipe_runner(path: str) -> tuple[Callable[[list[str]], object], float]:
    from ufal import udpipe

    start = time.perf_counter()
    model = udpipe.Model.load(path)
    loading = time.perf_counter() - start

    def run(texts: list[str]) -> str:
        pipeline = udpipe.Pipeline(
            model, "tokenizer", udpipe.Pipeline.DEFAULT, udpipe.Pipeline.NONE, "conllu"
        )
        return pipeline.process("\n\n".join(texts))

    return run, loading


def tag_runner(model: str, texts: Path, n_processes: int) -> tuple[Callable[[list[str]], object], float]:
    """The `tag` command, from file to file, with its loading of the model but not Python's start-up."""
    import spacy

    from spacy_subword.cli.app import app

    spacy.blank("xx")
    files = [str(texts.with_suffix(".txt")), "--output", str(texts.with_suffix(".conllu"))]
    arguments = ["tag", model, *files, "--processes", str(n_processes)]
    return lambda _: app(arguments, standalone_mode=False), 0.0


def main(model: str, mode: str, texts: str, gpu_id: str) -> None:
    if mode == "udpipe":
        run, loading = udpipe_runner(model)
    elif mode.startswith("tag"):
        run, loading = tag_runner(model, Path(texts), int(mode.removeprefix("tag")))
    else:
        run, loading = spacy_runner(model, mode, int(gpu_id))
    inputs = json.loads(Path(texts).read_text(encoding="utf-8"))
    start = time.perf_counter()
    run(inputs)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps({"seconds": seconds, "loading": loading, "megabytes": peak}))


if __name__ == "__main__":
    main(*sys.argv[1:])
