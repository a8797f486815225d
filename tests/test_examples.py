"""Run the notebooks, and see that the gallery's pictures are those that its commands make."""

import re
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import pytest
from nbclient import NotebookClient

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
NOTEBOOKS = {  # the number of pictures, and some of what is printed
    "neuron_to_network": (
        8,
        [
            "by hand: [0.99993495] thetagate: [0.99993495]",
            "0 0 | pedestrian 1 1 | truck 0.8 0.3 | motorcycle 0.2 0.6 | carriage",
        ],
    ),
    "doorkeeper": (7, ["cost 0.693147", "cost 0.0138133"]),
}


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(path, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "save it without outputs"
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    results = [output.get("data", {}) for output in outputs]
    printed = "".join(output.get("text", "") for output in outputs)
    printed += "".join(result.get("text/plain", "") for result in results)
    pictures, phrases = NOTEBOOKS[path.stem]
    assert sum("image/png" in result or "image/svg+xml" in result for result in results) == pictures
    assert [phrase for phrase in phrases if phrase not in " ".join(printed.split())] == []
    assert "Warning" not in printed


MANUAL = (ROOT / "docs" / "pictures.md").read_text("utf-8")
GALLERY = {
    name: command
    for command, name in re.findall(r"^\$ thetagate (plot .* -o (\S+))$", MANUAL, re.M)
}


def test_each_picture_in_the_gallery_has_its_command():
    assert "xnor.svg" in GALLERY
    assert [*GALLERY] == re.findall(r"images/([\w.-]+)", MANUAL)


def words_in(svg):
    texts = ElementTree.parse(svg).iterfind(".//{*}text")
    return sorted(word for text in texts for word in "".join(text.itertext()).split())


# Those of trained networks are left out, since training differs a little between processors.
@pytest.mark.parametrize("name", [name for name in GALLERY if ".json" not in GALLERY[name]])
def test_the_gallery_shows_what_its_commands_make(cli, name):
    cli(GALLERY[name])
    assert words_in(name) == words_in(ROOT / "docs" / "images" / name) != []
