from pathlib import Path
from typing import Annotated

import typer

from spacy_subword.cli.options import workers
from spacy_subword.cli.options.reading import Columns, Encoding, Format, Labels, Reporter, read_options
from spacy_subword.cli.options.writing import Force, To
from spacy_subword.errors import InputError
lazy from spacy_subword.corpus.convert import output_format
lazy from spacy_subword.pipeline.tagging import Tagging, tag_files
lazy from spacy_subword.pipeline.tagging.each import tag_each
lazy from spacy_subword.workers import Workers


def tag(
    model: Annotated[str, typer.Argument(help="A spaCy pipeline: a folder or an installed package.")],
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(help="Raw text, corpus files or folders.", show_default="standard input"),
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", show_default="standard output")] = Path("-"),
    to: To = None,
    confidence: Annotated[bool, typer.Option("--confidence", help="Add each label's probability.")] = False,
    force: Force = False,
    processes: Annotated[int, typer.Option("--processes", "-n", min=1, help="Each loads the model.")] = 1,
    gpu_id: workers.GpuId = -1,
    output_dir: Annotated[
        Path | None, typer.Option(help="Write a file here for each input file, spread over workers.")
    ] = None,
    count: workers.Count = None,
    scheduler: workers.Scheduler = None,
    cpu: workers.Cpu = False,
    format: Format = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    labels: Labels = None,
) -> None:
    """Tag raw text or a corpus. A CoNLL-U file comes back with its columns filled in."""
    options = read_options(format, columns, encoding, labels)
    sources = inputs or [Path("-")]
    if output_dir is not None:
        if str(output) != "-" or processes > 1 or gpu_id >= 0:
            raise InputError("--output, --processes and --gpu-id are for one output, not for --output-dir")
        where = Workers(count, scheduler, not cpu)
        how = Tagging(options, output_format(output, to), confidence)
        failures = tag_each(model, sources, output_dir, how, where, workers.say, force=force)
        workers.check_failures(failures)
        return
    if count or scheduler:
        raise InputError("--workers and --scheduler need --output-dir; for one output, use --processes")
    report = Reporter()
    words = tag_files(
        model,
        sources,
        output,
        options,
        to=to,
        confidence=confidence,
        processes=processes,
        gpu_id=gpu_id,
        force=force,
        report=report,
    )
    if str(output) != "-":
        report(f"{output}: tagged {words:,} words")
