import subprocess
import sys
from importlib.metadata import version


def test_the_version_is_printed_without_loading_spacy_or_torch():
    command = [sys.executable, "-X", "importtime", "-m", "spacy_subword", "--version"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == f"spacy-subword {version('spacy-subword')}\n"
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert imported.isdisjoint({"spacy", "torch", "scipy", "matplotlib"})
