import ast
import doctest
import re
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ORDER = ["base", "logic", "gates", "circuits", "composer", "simulator", "synthesis", "formats"]
ORDER += ["checking", "analysis", "training", "plots", "commands"]


def sources(*packages):
    paths = [path for package in packages for path in (ROOT / package).rglob("*.py")]
    assert paths
    return [(path.relative_to(ROOT), ast.parse(path.read_bytes())) for path in paths]


@pytest.mark.slow
@pytest.mark.parametrize("package", ORDER)
def test_a_package_imports_only_from_those_before_it(package):
    for path, tree in sources(package):
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.level == len(path.parts):
                other = (node.module or node.names[0].name).split(".")[0]
                drawn_on_request = other == "plots" and node not in tree.body
                assert drawn_on_request or ORDER.index(other) < ORDER.index(package), path


@pytest.mark.slow
@pytest.mark.parametrize("package", ORDER[:-1])
def test_only_the_commands_name_a_flag(package):
    for path, tree in sources(package):
        texts = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
        flags = [text for text in texts if re.search(r"(?<![\w(-])--[a-z]", str(text))]
        assert flags == [], path


@pytest.mark.slow
def test_every_folder_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {".".join(["thetagate", *path.parent.parts]) for path, _ in sources(*ORDER)}
    assert set(listed) == {"thetagate", *folders}


@pytest.mark.parametrize("module", ["gates.neuron", "composer.circuit"])
def test_the_examples_in_the_first_files_that_a_newcomer_reads(module):
    failed, tried = doctest.testmod(import_module(f"thetagate.{module}"))
    assert (failed, tried > 0) == (0, True)
