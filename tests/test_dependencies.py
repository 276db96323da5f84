import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
#: It builds the wheels of models, in a process of its own.
RUN_NOT_IMPORTED = {"setuptools"}


def imported_modules():
    for file in (ROOT / "spacy_subword").rglob("*.py"):
        text = file.read_text("utf-8")
        yield from re.findall(r'\brequire\("(\w+)', text)
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
                yield from (name.partition(".")[0] for name in names)


def test_the_packages_that_are_declared_are_those_that_are_imported():
    project, owners = (
        tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"],
        packages_distributions(),
    )
    extras = [
        line for name, lines in project["optional-dependencies"].items() if name != "dev" for line in lines
    ]
    required, optional = (
        {canonicalize_name(name) for r in map(Requirement, lines) for name in (r.name, *r.extras)}
        for lines in (project["dependencies"], extras)
    )
    modules = set(imported_modules()) - sys.stdlib_module_names - {"spacy_subword"}
    imported = {canonicalize_name(owners.get(module, [module])[0]) for module in modules}
    assert imported - required - optional == set()
    assert required - imported == RUN_NOT_IMPORTED
