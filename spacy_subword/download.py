"""The one downloader, and a reader for the archives that it gets."""

import gzip
import lzma
import re
import tarfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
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
#: Seconds to pause before each attempt. One that gets further than any before it does not count.
PAUSES = (0.0, 1.0, 3.0)
#: The most seconds to wait when a server asks for that.
LONGEST_WAIT = 60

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
        transfer, failures, furthest, wait = _Transfer(url, file, progress), 0, 0, 0.0
        while True:
            time.sleep(max(PAUSES[failures], wait))
            try:
                return transfer.attempt()
            except requests.RequestException as error:
                failures = 0 if file.tell() > furthest else failures + 1
                furthest, wait = max(furthest, file.tell()), _asked_wait(error.response)
                status = None if error.response is None else error.response.status_code
                hopeful = status in _WORTH_RETRYING or _is_rate_limit(error.response)
                insecure = isinstance(error, requests.exceptions.SSLError)
                if insecure or not hopeful or failures == len(PAUSES) or wait > LONGEST_WAIT:
                    raise DownloadError(url, _reason(error), status) from error


class _Transfer:
    """One file on its way. It is resumed only where the server vouches that it is still the same file."""

    def __init__(self, url: str, file: IO[bytes], progress: Progress) -> None:
        self._url, self._file, self._progress = url, file, progress
        #: The ETag or date of the file that was begun, and its length.
        self._version: str | None = None
        self._total: int | None = None

    def attempt(self) -> None:
        # Uncompressed, so that the stated length, and an offset to resume from, count the file's own bytes.
        headers = {"Accept-Encoding": "identity"}
        if self._version and self._file.tell():
            headers |= {"Range": f"bytes={self._file.tell()}-", "If-Range": self._version}
        with requests.get(self._url, headers=headers, stream=True, timeout=TIMEOUT) as response:
            hops = (*response.history, response)
            if self._url.startswith("https:") and not all(hop.url.startswith("https:") for hop in hops):
                raise DownloadError(self._url, "it redirects to an address without TLS")
            if response.status_code == 416 or (response.status_code == 206 and not self._continues(response)):
                self._version = None
                raise requests.exceptions.ChunkedEncodingError
            response.raise_for_status()
            if response.status_code != 206:
                self._begin(response)
            for chunk in response.iter_content(1 << 16):  # urllib3 raises if the body is shorter than stated
                self._file.write(chunk)
                self._progress.update(
                    self._progress.task_ids[0], completed=self._file.tell(), total=self._total
                )
        if self._total not in (None, self._file.tell()):  # a server may send less than it was asked for
            raise requests.exceptions.ChunkedEncodingError

    def _begin(self, response: requests.Response) -> None:
        self._file.seek(0)
        self._file.truncate()
        length = response.headers.get("Content-Length", "")
        as_sent = response.headers.get("Content-Encoding", "identity") == "identity"
        self._total = int(length) if as_sent and length.isdecimal() else None
        self._version = _version(response) if self._total else None

    def _continues(self, response: requests.Response) -> bool:
        expected = rf"bytes {self._file.tell()}-\d+/{self._total}"
        in_place = re.fullmatch(expected, response.headers.get("Content-Range", "")) is not None
        return in_place and self._version is not None and _version(response) in (None, self._version)


def _version(response: requests.Response) -> str | None:
    """What `If-Range` takes, which a weak ETag is not."""
    tag = response.headers.get("ETag", "W/")
    return response.headers.get("Last-Modified") if tag.startswith("W/") else tag


def _is_rate_limit(response: requests.Response | None) -> bool:
    """GitHub answers 403 for one."""
    return response is not None and (
        response.status_code == 429 or (response.status_code == 403 and _asked_wait(response) > 0)
    )


def _asked_wait(response: requests.Response | None) -> float:
    """The seconds after which the server says that it will answer; 0 if it does not say."""
    headers = {} if response is None else response.headers
    with suppress(ValueError):
        if after := headers.get("Retry-After"):
            return int(after) if after.isdecimal() else parsedate_to_datetime(after).timestamp() - time.time()
        if headers.get("X-RateLimit-Remaining") == "0":
            return max(1.0, int(headers.get("X-RateLimit-Reset", "")) - time.time())
    return 0


def _reason(error: requests.RequestException) -> str:
    if _is_rate_limit(error.response):
        minutes = -(-_asked_wait(error.response) // 60)
        when = f"in {minutes:.0f} min" if minutes > 0 else "later"
        return f"this network address has reached the server's rate limit; try again {when}"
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

    Nothing is extracted, so a name in the archive never becomes a path. An archive that was unpacked in
    transit, as some servers have it, is read as it is.
    """
    try:
        with tarfile.open(archive) as tar:
            yield ((entry.name, file) for entry in tar if entry.isfile() and (file := tar.extractfile(entry)))
            while tar.fileobj and tar.fileobj.read(1 << 20):
                pass
    except (tarfile.TarError, gzip.BadGzipFile, lzma.LZMAError, zlib.error, EOFError) as error:
        raise InputError(f"{archive.name} is damaged, or is not a .tar.gz archive") from error
