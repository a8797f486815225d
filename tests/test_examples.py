"""Run the notebooks, and see that the gallery's pictures are those that its commands make."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]
NOTEBOOKS = {  # the number of pictures, and some of what is printed
    "neuron_to_network": (8, ["by hand:   [0.99993495]", "motorcycle"]),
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
    assert [phrase for phrase in phrases if phrase not in printed] == []
    assert "Warning" not in printed


def test_the_gallery_shows_what_its_commands_make():
    manual = (ROOT / "docs" / "pictures.md").read_text("utf-8")
    made = re.findall(r"^\$ thetagate plot .* -o (\S+)$", manual, re.M)
    assert made == re.findall(r"images/([\w.-]+)", manual)
    assert all((ROOT / "docs" / "images" / name).exists() for name in made)
