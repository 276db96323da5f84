import random
import ssl

import pytest
import trustme

from spacy_subword.download import DownloadError, archived_files, download
from spacy_subword.errors import InputError
from spacy_subword.extras import require

CONTENT = random.Random(0).randbytes(300_000)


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


def test_a_busy_server_is_tried_again(server, target):
    server.faults["/file"] = [503, 429]
    download(f"{server.url}/file", target)
    assert target.read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("faults", "reason"), [(["cut"] * 3, "cut short"), ([404], "answers 404"), ([500] * 3, "answers 500")]
)
def test_a_failure_leaves_what_was_there(server, target, faults, reason):
    target.write_bytes(b"earlier")
    server.faults["/file"] = faults.copy()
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
