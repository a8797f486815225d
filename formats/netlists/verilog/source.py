"""Expand Verilog's macros and `include, so that Yosys never opens a file of the user's."""

import os
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ....base import CircuitError, limits
from ....base.errors import printable
from ....base.files import note_use, read_text, readable, reading
from ....composer.netlists.netlist import Place, mistake
from ..words import at_line

_WORD = r'"(?:\\.|[^"\\\n\0])*+"|"|\\\S*'  # a string, or an escaped name
_COMMENT = r"//.*|/\*(?s:.*?)(?:\*/|\Z)"
_CONDITIONS = ("ifdef", "ifndef", "elsif", "else", "endif")
_FOR_SIMULATORS = (
    r"timescale[ \t]*\d+ *\w+\s*/\s*\d+ *\w+|(timescale|line|pragma|begin_keywords)\b.*"
    r"|(resetall|(end)?celldefine|end_keywords|(end)?protect|delay_mode_\w+)\b"
)
_MOST_EXPANDED = 2**26  # characters that macros and repeated includes may add


class Macro(NamedTuple):
    parameters: dict[str, str] | None  # each with its default
    body: str


class Source:
    """A file with no comments, macros or includes, and with the place that each line came from.

    A string stands in `text` as "7" and an escaped name as \\7, by its number in `words`, so that
    a pattern never matches inside one.
    """

    def __init__(self, path: Path, main: "Source | None" = None) -> None:
        self.path, self.main = path, main or self
        self.words: dict[str, int] = main.words if main else {}
        self.files: list[Path] = main.files if main else []  # all that the main file has led to
        self.places: list[Place] = []
        predefined = dict.fromkeys(["SYNTHESIS", "YOSYS"], Macro(None, "1"))
        self._macros: dict[str, Macro] = dict(main._macros) if main else predefined
        self._pieces: list[str] = []
        self._branches: list[str] = []  # for each open `ifdef: "taken", "waiting" or "done"
        self._including, self._expanded = False, 0
        self._expand(without_comments(read_text(path, "replace")), path, 1, 0)
        if self._branches:
            raise mistake(self.places[-1], "an `ifdef is still open; add its `endif")
        self.text = "".join(self._pieces)[1:]

    def place(self, position: int) -> Place:
        return self.places[self.text.count("\n", 0, position)]

    def find(self, name: str, place: Place, *folders: Path) -> Path:
        """Return the file that a string names, from the main file's folder or else another."""
        name = re.sub(r"\\+", "/", name)
        paths = [folder / name for folder in dict.fromkeys([self.main.path.parent, *folders])]
        for path in filter(readable, paths):
            note_use(path)
            if os.path.isfile(path):  # noqa: PTH113 (Path's raises if the name is too long)
                self.files.append(path)
                return path
        for path in paths:
            note_use(path)
        raise mistake(place, f"there is no file {printable(name)!r} to read; correct its path")

    def _expand(self, text: str, file: Path, line: int, depth: int) -> None:
        done, token = 0, re.compile(rf"{_WORD}|`(\w*)|\Z")
        at = partial(at_line, "" if file == self.main.path else file.name)
        while found := token.search(text, done):
            for number, piece in enumerate(text[done : found.start()].split("\n")):
                line += bool(number)
                self._add(piece, at(line))
            if not found[0]:
                return
            done, place = found.end(), at(line)
            if found[1] in _CONDITIONS:
                done = self._branch(found[1], text, done, place)
            elif self._skipping():
                continue
            elif depth > limits.NESTING or self._expanded > _MOST_EXPANDED:
                raise mistake(place, "macros or includes go on too long; does one use itself?")
            elif found[1] in self._macros:
                body, done = self._call(found[1], text, done, place)
                self._expanded += len(body) + 100
                self._expand(body.replace("\n", " "), file, line, depth + 1)
            elif found[1] is not None:
                done = self._obey(found[1], text, done, place)
            elif self._including and found[0][0] == '"':
                self._including = False
                other = self.find(found[0][1:-1], place, file.parent)
                body = without_comments(text_of(other, place))
                self._expanded += (len(body) + 1000) * (other in self.files[:-1])
                self._expand(body, other, 1, depth + 1)
            else:
                number = self.words.setdefault(found[0], len(self.words))
                self._add(f'"{number}"' if found[0][0] == '"' else f"\\{number} ", place)
            line += text.count("\n", found.start(), done)

    def _skipping(self) -> bool:
        return any(branch != "taken" for branch in self._branches)

    def _add(self, piece: str, place: Place) -> None:
        if self._including and piece.strip():
            raise mistake(place, '`include takes a name in quotes, as in `include "adder.v"')
        if self.places[-1:] != [place]:
            self.places.append(place)
            self._pieces.append("\n")
        self._pieces.append("" if self._branches and self._skipping() else piece)

    def _branch(self, directive: str, text: str, start: int, place: Place) -> int:
        """Obey `ifdef or one of its kin. This and the next two return where the directive ends."""
        name = re.compile("" if directive in ("else", "endif") else r"\s*(\w+)")
        if not (found := name.match(text, start)):
            raise mistake(place, f"`{directive} needs a macro's name")
        if directive.startswith("if"):
            self._branches.append("waiting")
        elif not self._branches:
            raise mistake(place, f"`{directive} follows no `ifdef; remove it")
        if directive == "endif":
            self._branches.pop()
        elif self._branches[-1] != "waiting":
            self._branches[-1] = "done"
        elif directive == "else" or (found[1] in self._macros) != (directive == "ifndef"):
            self._branches[-1] = "taken"
        return found.end()

    def _obey(self, directive: str, text: str, start: int, place: Place) -> int:
        rest = re.compile(r"[ \t]*(\w+)(?:\((.*?)\))?((?:\\\n|.)*)").match(text, start)
        if directive == "define" and rest:
            pairs = (item.partition("=") for item in (rest[2] or "").split(","))
            parameters = None if rest[2] is None else {n.strip(): value for n, _, value in pairs}
            self._macros[rest[1]] = Macro(parameters, rest[3].replace("\\\n", " ").strip())
            return rest.end()
        if directive == "undef" and rest:
            self._macros.pop(rest[1], None)
            return rest.end(1)
        if other := re.compile(_FOR_SIMULATORS).match(text, start - len(directive)):
            return other.end()
        if directive == "default_nettype":
            self._add("`default_nettype", place)
        elif directive == "include":
            self._including = True
        else:
            raise mistake(place, f"`{directive} is not defined; `define it, or `include its file")
        return start

    def _call(self, name: str, text: str, start: int, place: Place) -> tuple[str, int]:
        (parameters, body), values = self._macros[name], {"``": "", '`"': '"'}
        if parameters is not None:
            given, start = bracketed(text, start)
            if not 0 < len(given) <= len(parameters):
                raise mistake(place, f"`{name} takes ({', '.join(parameters)})")
            values |= parameters
            values |= {n: v for n, v in zip(parameters, given, strict=False) if v.strip()}
        token = rf'``|`"|{_WORD}|[\w$]+'
        return re.sub(token, lambda t: values.get(t[0], t[0]).strip(), body), start


def bracketed(text: str, start: int) -> tuple[list[str], int]:
    """Return the items in any brackets that come next, and where these end."""
    items, depth, done = [], 0, start
    if re.compile(r"\s*[([]").match(text, start):
        for found in re.compile(rf"{_WORD}|[][(){{}},]").finditer(text, start):
            opens, closes = found[0] in "([{", found[0] in ")]}"
            if depth == 1 and (closes or found[0] == ","):
                items.append(text[done : found.start()])
            if depth == 0 or (depth == 1 and found[0] == ","):
                done = found.end()
            if not (depth := depth + opens - closes):
                return items, found.end()
    return [], start


def text_of(path: Path, place: Place) -> str:
    try:
        with reading():
            return read_text(path, "replace")
    except CircuitError as error:
        raise mistake(place, f"{path.name}: {error}") from None


def without_comments(text: str) -> str:
    """Keep the lines where they are, and those comments that instruct a synthesis tool."""

    def kept(found: re.Match[str]) -> str:
        if found[0][0] != "/":
            return found[0]
        orders = re.findall(r"\b(?:translate_off|translate_on|full_case|parallel_case)\b", found[0])
        meant = orders and re.match(r"..\s*(synopsys|synthesis)\s", found[0])
        lines = "\n" * found[0].count("\n")
        return (f"/* synopsys {' '.join(orders)} */" if meant else " ") + lines

    return re.sub(f"{_WORD}|{_COMMENT}", kept, text)
