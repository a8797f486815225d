"""Run the manual. A JSON or CSV block is saved under the file name that the text last mentioned."""

import doctest
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(
    r"`(\w+\.(?:json|csv|txt|circ|hdl|cmp))`|^```(json|csv|xml|hdl|cmp|console|python)\n(.*?)^```",
    re.M | re.S,
)
WITH_EXAMPLES = [
    page for page in PAGES if re.search("```(console|python)", page.read_text("utf-8"))
]


@pytest.mark.slow
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples(page, cli, write):
    variables, names = {}, {}
    for mentioned, language, code in EXAMPLE.findall(page.read_text("utf-8")):
        if mentioned:
            suffix = mentioned.rpartition(".")[2]
            names[{"circ": "xml", "txt": "csv"}.get(suffix, suffix)] = mentioned
        elif language in names:
            write(code, names[language])
        elif language == "python":
            if "import torch" in code:
                pytest.importorskip("torch", reason="PyTorch is not installed")
            exec(code, variables)
        for step in re.split(r"^\$ thetagate ", code, flags=re.M)[1:]:
            command, _, expected = step.partition("\n")
            actual = cli(command, status=None if command.startswith("check") else 0)
            assert doctest.OutputChecker().check_output(expected, actual, doctest.ELLIPSIS), actual


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors(page):
    """Name each heading as GitHub does."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links(page):
    broken = []
    for link in re.findall(r'(?:\]\(|<img src=")([^)"]+)', prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / (path or page.name)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []
