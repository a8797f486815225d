"""The bundled circuits, as JSON files."""

from pathlib import Path

BUNDLED = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.json"))}
