"""The one downloader, and a reader for the archives that it gets."""

import gzip
import tarfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import requests
from rich.console import Console
from rich.markup import escape
from rich.progress import DownloadColumn, Progress, TransferSpeedColumn

from spacy_subword.errors import InputError
from spacy_subword.files import replacing

#: Seconds to wait for a connection, and then for each read.
TIMEOUT = (10.0, 60.0)
#: Seconds to pause before each attempt.
PAUSES = (0.0, 1.0, 3.0)

#: HTTP statuses, and `None` for no answer.
_WORTH_RETRYING = {None, 408, 429, 500, 502, 503, 504}


class DownloadError(InputError):
    def __init__(self, url: str, reason: str, status: int | None = None) -> None:
        super().__init__(f"cannot download {url}: {reason}")
        self.status = status


def download(url: str, target: Path) -> None:
    """Save `url` as `target`, whole or not at all. A transfer that breaks is resumed if the server allows."""
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), DownloadColumn(), TransferSpeedColumn())
    with (
        replacing(target) as draft,
        draft.open("wb") as file,
        Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress,
    ):
        progress.add_task(escape(url.rpartition("/")[2]), total=None)
        for pause in PAUSES:
            time.sleep(pause)
            try:
                return _transfer(url, file, progress)
            except requests.RequestException as error:
                status = None if error.response is None else error.response.status_code
                failure = DownloadError(url, _reason(error), status)
                if isinstance(error, requests.exceptions.SSLError) or status not in _WORTH_RETRYING:
                    break
        raise failure


def _transfer(url: str, file: IO[bytes], progress: Progress) -> None:
    # Uncompressed, so that the stated length, and an offset to resume from, count the file's own bytes.
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={file.tell()}-"} if file.tell() else {})
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT) as response:
        if url.startswith("https:") and not all(
            r.url.startswith("https:") for r in (*response.history, response)
        ):
            raise DownloadError(url, "it redirects to an address without TLS")
        response.raise_for_status()
        if response.status_code != 206:
            file.seek(0)
            file.truncate()
        length = response.headers.get("Content-Length", "")
        total = file.tell() + int(length) if length.isdigit() else None
        for chunk in response.iter_content(1 << 16):  # urllib3 raises if the body is shorter than stated
            file.write(chunk)
            progress.update(progress.task_ids[0], completed=file.tell(), total=total)


def _reason(error: requests.RequestException) -> str:
    if error.response is not None:
        return f"the server answers {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.exceptions.SSLError):
        return f"the secure connection failed ({error})"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the transfer was cut short"
    return "the server cannot be reached or does not answer"


@contextmanager
def archived_files(archive: Path) -> Iterator[Iterator[tuple[str, IO[bytes]]]]:
    """The names and contents of the plain files in a `.tar.gz`. Leaving the block checks its checksum.

    Nothing is extracted, so a name in the archive never becomes a path.
    """
    try:
        with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            yield ((entry.name, file) for entry in tar if entry.isfile() and (file := tar.extractfile(entry)))
            while stream.read(1 << 20):
                pass
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{archive.name} is damaged, or is not a .tar.gz archive: {error}") from error
