import random
import ssl
import time

import pytest
import trustme

from spacy_subword.download import DownloadError, archived_files, download
from spacy_subword.errors import InputError
from spacy_subword.extras import require

CONTENT = random.Random(0).randbytes(2_000_000)


@pytest.fixture
def target(server, tmp_path):
    server.files["/file"] = CONTENT
    (tmp_path / "downloads").mkdir()
    return tmp_path / "downloads" / "file"


@pytest.mark.parametrize("resumes", [True, False])
def test_a_cut_transfer_is_resumed_or_begun_again(server, target, resumes):
    server.resumes, server.faults["/file"] = resumes, ["cut", "cut"]
    download(f"{server.url}/file", target)
    assert target.read_bytes() == CONTENT
    assert [wanted is not None for _, wanted in server.requests] == [False, True, True]


@pytest.mark.parametrize("faults", [["cut"] * 4, ["cut", "short"], ["cut", "shifted"], ["cut", 416]])
def test_a_resumed_file_is_whole(server, target, faults):
    server.faults["/file"] = faults.copy()
    download(f"{server.url}/file", target)
    assert target.read_bytes() == CONTENT


@pytest.mark.parametrize(("checks", "headers"), [(True, {}), (False, {}), (False, {"ETag": 'W/"weak"'})])
def test_a_file_that_changes_on_the_server_is_not_spliced(server, target, checks, headers):
    server.checks_version, server.headers = checks, headers
    server.faults["/file"] = ["cut", lambda: server.files.update({"/file": CONTENT[::-1]})]
    download(f"{server.url}/file", target)
    assert target.read_bytes() == CONTENT[::-1]


def test_a_short_rate_limit_is_waited_out_and_a_long_one_is_named(server, target, monkeypatch):
    waits = []
    monkeypatch.setattr("spacy_subword.download.time.sleep", waits.append)
    server.faults["/file"] = [(403, {"Retry-After": 20})]
    download(f"{server.url}/file", target)
    assert waits == [0, 20]
    spent = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 1790}
    server.faults["/file"] = [(403, spent), 403]
    with pytest.raises(DownloadError, match="rate limit; try again in 30 min"):
        download(f"{server.url}/file", target)
    with pytest.raises(DownloadError, match="answers 403"):
        download(f"{server.url}/file", target)


def test_an_archive_that_is_unpacked_in_transit_is_read(server, target, tar_gz):
    server.files["/file"], server.headers = tar_gz({"a": CONTENT}), {"Content-Encoding": "gzip"}
    server.faults["/file"] = ["cut"]
    download(f"{server.url}/file", target)
    with archived_files(target) as files:
        assert [(name, file.read()) for name, file in files] == [("a", CONTENT)]


def test_a_busy_server_is_tried_again(server, target):
    server.faults["/file"] = [503, 429]
    download(f"{server.url}/file", target)
    assert target.read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("faults", "reason"), [(["cut"] * 4, "cut short"), ([404], "answers 404"), ([500] * 3, "answers 500")]
)
def test_a_failure_leaves_what_was_there(server, target, faults, reason):
    target.write_bytes(b"earlier")
    server.resumes, server.faults["/file"] = False, faults.copy()
    with pytest.raises(DownloadError, match=reason):
        download(f"{server.url}/file", target)
    assert [path.read_bytes() for path in target.parent.iterdir()] == [b"earlier"]
    assert len(server.requests) == len(faults)


def test_a_silent_server_times_out(server, target, monkeypatch):
    monkeypatch.setattr("spacy_subword.download.TIMEOUT", 0.05)
    server.faults["/file"] = ["stall"] * 3
    with pytest.raises(DownloadError, match="does not answer"):
        download(f"{server.url}/file", target)


def test_tls_is_verified_and_kept(serve, server, target, tmp_path, monkeypatch):
    authority = trustme.CA()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    secure = serve(context)
    secure.files, secure.redirects = server.files, {"/moved": f"{server.url}/file"}
    with pytest.raises(DownloadError, match="secure connection failed"):
        download(f"{secure.url}/file", target)

    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "authority.pem"))
    with pytest.raises(DownloadError, match="without TLS"):
        download(f"{secure.url}/moved", target)
    assert not target.exists()
    download(f"{secure.url}/file", target)
    assert target.read_bytes() == CONTENT


def test_an_archive_is_checked_to_its_end(tar_gz, target):
    archive = bytearray(tar_gz({"first": b"1", "second": CONTENT}))
    archive[-1000] ^= 1
    target.write_bytes(archive)
    with pytest.raises(InputError, match="damaged"), archived_files(target) as files:
        assert next(files)[1].read() == b"1"


def test_a_missing_library_names_its_extra():
    with pytest.raises(InputError, match=r"needs no_such_library.*spacy-subword\[formats\]"):
        require("no_such_library.models", "formats")
