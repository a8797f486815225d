"""A .circ file as it is written: sheets of parts and wires, with nothing joined yet."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from ....base import CircuitError, limits
from ....base.errors import located, printable, suggest
from ....base.files import note_use, read_text, reading

Point = tuple[int, int]  # x grows to the right, and y downward
EVOLUTION = (2, 13)  # the first version of Logisim-evolution that is read
FACINGS = "east", "south", "west", "north"  # clockwise

_POINT = re.compile(r"\s*\(?\s*(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})\s*\)?\s*")
_NUMBER = re.compile(r"[0-9]{1,20}|0x[0-9a-f]{1,16}", re.IGNORECASE)
# Berkeley's builds for CS 61C, such as 3.8.0-61c.f1d5ac0, draw as the release that they name.
_RELEASE = re.compile(r"[0-9]+(\.[0-9]+){1,2}(-?(dev|rc[0-9]*)|-61c[\w.-]*)?", re.IGNORECASE)
_RANGE = re.compile(r"\[ ?[0-9]+ ?(:|\.\.) ?[0-9]+ ?\]$")


class Drawing:
    """One file. `opened` has those read so far, which it shares with its libraries."""

    def __init__(self, path: Path, opened: dict[Path, "Drawing"]) -> None:
        self.path, self._opened, self.is_library = path, opened, bool(opened)
        root = _parse(path)
        self.version, opened[path.resolve()] = _version(root), self
        numbered = (lib for lib in root.findall("lib") if lib.get("name"))
        self.libraries = {lib.get("name"): lib.get("desc", "") for lib in numbered}
        self.options = _settings(root.find("options"))
        sheets = [Sheet(self, element) for element in root.findall("circuit")]
        self.sheets = {sheet.name: sheet for sheet in sheets}
        if len(self.sheets) < len(sheets):
            twice = next(sheet.name for sheet in sheets if self.sheets[sheet.name] is not sheet)
            raise CircuitError(f"two circuits are named {twice!r}; rename one")
        named = (element.get("name", "") for element in root.findall("main"))
        self.main = next(named, next(iter(self.sheets), "main"))

    def sheet(self, name: str) -> "Sheet":
        if name not in self.sheets:
            raise CircuitError(f"there is no circuit {name!r}; {suggest(name, self.sheets)}")
        return self.sheets[name]

    def library(self, name: str) -> "Drawing":
        note_use(path := self.path.parent / name.replace("\\", "/"))
        with located(f"library {printable(name)}"), reading():
            if not os.path.isfile(path):  # noqa: PTH113 (Path's raises if the name is too long)
                raise CircuitError("there is no such file; load it again in Logisim")
            return self._opened.get(path.resolve()) or Drawing(path, self._opened)


class Sheet:
    """One circuit of a file. It is looked into only if it is used."""

    def __init__(self, drawing: Drawing, element: Element) -> None:
        self.drawing, self.element, self.name = drawing, element, element.get("name", "")
        self.settings = _settings(element)

    @cached_property
    def parts(self) -> list["Part"]:
        """From the top, and then from the left."""
        with located(self):
            parts = [
                Part(self, e.get("name", ""), e.get("lib"), point(e.get("loc")), _settings(e))
                for e in self.element.findall("comp")
            ]
        return sorted(parts, key=lambda part: part.at[::-1])

    @cached_property
    def pins(self) -> list["Part"]:
        return [part for part in self.parts if part.name == "Pin" and part.is_built_in]

    def wires(self) -> Iterator[tuple[Point, Point]]:
        for element in self.element.findall("wire"):
            start, end = sorted(point(element.get(key)) for key in ("from", "to"))
            if start[0] != end[0] and start[1] != end[1]:
                raise CircuitError(f"the wire from {shown(start)} is aslant; draw it again")
            if start != end:
                yield start, end

    def __str__(self) -> str:
        library = f" of {self.drawing.path.name}" if self.drawing.is_library else ""
        return f"circuit {self.name!r}{library}"


@dataclass(eq=False)
class Part:
    """A file leaves out each setting that has its default value."""

    sheet: Sheet
    name: str
    library: str | None  # its number in the file; None for a circuit of the same file
    at: Point
    settings: dict[str, str]

    @property
    def version(self) -> tuple[int, ...]:
        return self.sheet.drawing.version

    @property
    def is_built_in(self) -> bool:
        return self.sheet.drawing.libraries.get(self.library, "").startswith("#")

    @cached_property
    def inner(self) -> Sheet | None:
        """The circuit that it is a copy of."""
        drawing = self.sheet.drawing
        kind, _, file = drawing.libraries.get(self.library, "").partition("#")
        with located(self):
            if kind == "file":
                return drawing.library(file).sheet(self.name)
            return None if self.library else drawing.sheet(self.name)

    @cached_property
    def label(self) -> str:
        """As a name: without a range such as [3:0] or [3..0], since its width says as much."""
        words = printable(self.settings.get("label", "")).split()
        return _RANGE.sub("", " ".join(words)).rstrip()

    @property
    def is_output(self) -> bool:
        return self.settings.get("output") == "true" or self.settings.get("type") == "output"

    def width(self, default: int = 1) -> int:
        return self.number("width", default, 1, 64)

    def number(self, key: str, default: int, least: int, most: int) -> int:
        text = self.settings.get(key, str(default)).strip()
        number = int(text, 16 if "x" in text.lower() else 10) if _NUMBER.fullmatch(text) else -1
        if not least <= number <= most:
            raise CircuitError(f"its {key} is {text[:40]!r}; give a number from {least} to {most}")
        return number

    def choice(self, key: str, *choices: str) -> str:
        """The first choice is the default."""
        if (text := self.settings.get(key, choices[0])) not in choices:
            fix = f"choose {' or '.join(dict.fromkeys(choices))}"
            raise CircuitError(f"its {key} is {text[:40]!r}, which is not read; {fix}")
        return text

    @cached_property
    def title(self) -> str:
        label = f" {self.label!r}" if self.label else ""
        return f"{printable(self.name)}{label} at {shown(self.at)}"

    @cached_property
    def place(self) -> str:
        return f"{self.sheet}: {self.title}"

    def __str__(self) -> str:
        return self.place


def point(text: str | None) -> Point:
    if not (match := _POINT.fullmatch(text or "")):
        raise CircuitError(f"{(text or '')[:40]!r} is not a position, such as (120,80)")
    return int(match[1]), int(match[2])


def shown(at: Point) -> str:
    return f"({at[0]},{at[1]})"


def _settings(element: Element | None) -> dict[str, str]:
    found = () if element is None else element.findall("a")
    return {a.get("name", ""): a.get("val", a.text or "") for a in found}


def _parse(path: Path) -> Element:
    text = read_text(path).lstrip()
    limits.check_size(text.count("<comp"), text.count("<wire"))
    if "<!DOCTYPE" in text:
        raise CircuitError("it has a DOCTYPE, and XML entities are not read; remove it")
    try:
        root = fromstring(text)
    except ParseError as error:
        raise CircuitError(f"it is not whole XML ({error}); save it again in Logisim") from None
    if root.tag != "project":
        raise CircuitError("it is XML, but not a Logisim project")
    return root


def _version(root: Element) -> tuple[int, ...]:
    """Other programs write .circ files too, with ports in other places."""
    source = root.get("source", "")
    version = tuple(map(int, re.findall(r"[0-9]{1,9}", source)[:3]))
    is_fork = not _RELEASE.fullmatch(source) or "logisim.altervista" in (root.text or "")
    if is_fork or not (version[:2] == (2, 7) or version >= EVOLUTION):
        raise CircuitError(
            f"it is from version {source[:40]!r}, which is neither Logisim 2.7 nor "
            "Logisim-evolution; open it in one of those, check its wires, and save it"
        )
    return version
