import ast
from pathlib import Path

import pytest

ORDER = ["logic", "gates", "circuits", "composer", "simulator", "formats", "training", "plots"]
ORDER += ["checking", "commands"]


@pytest.mark.parametrize("package", ORDER)
def test_a_package_imports_only_from_those_before_it(package):
    paths = list((Path(__file__).parents[1] / package).glob("*.py"))
    assert paths
    for path in paths:
        tree = ast.parse(path.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.level == 2:
                other = (node.module or node.names[0].name).split(".")[0]
                drawn_on_request = other == "plots" and node not in tree.body
                assert drawn_on_request or ORDER.index(other) < ORDER.index(package), path
