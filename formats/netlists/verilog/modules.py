"""Choose the top module, gather those that it uses, and leave out what only a simulator needs."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ....base import CircuitError
from ....base.errors import listing
from ....base.files import note_use, readable
from ....composer.netlists.netlist import Place, mistake
from .source import Source, bracketed, text_of, without_comments
from .writer import KEYWORDS

_START = r"(?<![\w$\\'.])"  # of a name
_NAME = r"(?:[A-Za-z_][\w$]*+|\\\d+)"
_MODULE = (
    rf"(?s){_START}(?:macro)?module\s+(?:automatic\s+)?({_NAME})"
    rf"(?:[^e]++|e)*?(?:{_START}endmodule\b(?:\s*:\s*{_NAME})?[\s;]*|\Z)"
)
_INSTANCE = rf"{_START}({_NAME})(?=\s*(?:#|{_NAME}\s*(?:\[[^]]*\]\s*)?\())"
_NAMELESS_INSTANCE = rf";\s*({_NAME})\s*\("  # a common slip, which Yosys will point out
_PROPERTY = rf"(?s){_START}(property|sequence)\s+\w.*?\bend\1\b(\s*:\s*\w+)?"
_ATTRIBUTE = r"(?s)\(\*(?!\s*\))(?:(?!full_case|parallel_case|;).)*?\*\)"
_PRINTING = (
    r"\$(?<![\w$].)(f?(display|write|strobe|monitor)[bho]?|monitoro(n|ff)|dump\w+|timeformat"
    r"|finish|stop|info|warning|error|fatal)\b[^;]*"
)
_UNKNOWN = r"'[sS]?(?:[bodhBODH]\s*[\da-fA-F_]*)?[xzXZ?][\w?]*"
_GATE_WORDS = "module endmodule input output wire assign and nand or nor xor xnor not buf"
_NOT_OF_GATES = r"[^][\w\s\\(){}:,;=&|^~!?']|[=!]=|'(?![bodh][\da-fA-F_]++(?![\w?]))"

Edit = tuple[str, int]  # the new text, and the end of what it replaces


def gather(path: Path) -> list[Source]:
    """Return the file and those beside it that it needs, each with only the needed modules."""
    main = Source(path)
    modules = {main: list(re.finditer(_MODULE, main.text))}
    top = _top(main, modules[main])
    homes = {top: main}
    for name in (pending := [top]):
        home = homes[name]
        for use in (use for m in modules[home] if m[1] == name for use in _uses(m)):
            if use[1] in homes:
                continue
            found = [s for s in (main, home) if any(m[1] == use[1] for m in modules[s])]
            if not found and (file := _beside(use[1], path, home.place(use.start()))):
                found = [s for s in modules if s.path == file] or [Source(file, main)]
                modules.setdefault(found[0], list(re.finditer(_MODULE, found[0].text)))
                main.files.append(file)
            if found:
                homes[use[1]] = found[0]
                pending.append(use[1])
    for source in modules:
        _tidy(source, {name for name in homes if homes[name] is source}, top)
    return list(modules)


def _uses(module: re.Match[str]) -> list[re.Match[str]]:
    """Return the first use of each other module."""
    first: dict[str, re.Match[str]] = {}
    for use in re.compile(_INSTANCE).finditer(module.string, module.end(1), module.end()):
        first.setdefault(use[1], use)
    return [use for name, use in first.items() if name not in KEYWORDS and name != module[1]]


def _has_ports(module: re.Match[str]) -> bool:
    """A test bench has none."""
    text, start = module.string, module.end(1)
    if parameters := re.compile(r"\s*#").match(text, start):
        start = bracketed(text, parameters.end())[1]
    return not re.compile(r"\s*(\(\s*\)\s*)?;").match(text, start)


def _top(main: Source, modules: list[re.Match[str]]) -> str:
    """This is the module that no other uses. Of several, the file's name or a test bench tells."""
    designs = list(filter(_has_ports, modules))
    if not designs:
        raise mistake(1, "the file holds no module with ports")
    used = {use[1] for module in designs for use in _uses(module)}
    used |= {name for module in designs for name in re.findall(_NAMELESS_INSTANCE, module[0])}
    places = {m[1]: main.place(m.start()) for m in designs if m[1] not in used}
    if not places:
        raise mistake(main.place(designs[0].start()), "its modules use each other in a loop")
    named = [name for name in places if name.lower() == main.path.stem.lower()]
    own = [name for name, place in places.items() if isinstance(place, int)] or list(places)
    tested = {use[1] for module in modules if not _has_ports(module) for use in _uses(module)}
    first, *others = named or [name for name in own if name in tested] or own
    if others:
        names = restored(listing([first, *others]), main)
        message = f"{names} could each be the circuit; name the file after the one that is"
        raise mistake(places[others[0]], message)
    return first


def _beside(name: str, main: Path, place: Place) -> Path | None:
    """Find a module in the file that is named after it, or else in any other."""
    paths: list[Path] = []
    with suppress(OSError):
        paths += (path for path in main.parent.iterdir() if path.suffix.lower() in (".v", ".sv"))
    paths = sorted(path for path in paths if path != main and readable(path))
    for group in [path for path in paths if path.stem == name], paths:
        found = {text: path for path in group if (text := _definition(name, path))}
        if len(found) > 1:
            files = listing(sorted(path.name for path in found.values()))
            raise mistake(place, f"{files} each have a module {name}; `include the one you mean")
        if found:
            return found.popitem()[1]
    return None


def _definition(name: str, path: Path) -> str:
    """Return a module's text without its spaces, or nothing if the file does not have it."""
    note_use(path)
    with suppress(CircuitError):
        text = without_comments(text_of(path, 0)) if os.path.isfile(path) else ""  # noqa: PTH113
        return "".join("".join(m[0].split()) for m in re.finditer(_MODULE, text) if m[1] == name)
    return ""


def _rewritten(text: str, pattern: str, edit: Callable[[re.Match[str]], Edit]) -> str:
    """Like re.sub, but an edit may reach past its match, and later lines keep their numbers."""
    pieces, done = [], 0
    while found := re.compile(pattern).search(text, done):
        new, end = edit(found)
        lost = text.count("\n", found.start(), end) - new.count("\n")
        pieces += text[done : found.start()], new, "\n" * lost
        done = end
    return "".join([*pieces, text[done:]])


def _tidy(source: Source, kept: set[str], top: str) -> None:
    """Remove other modules, printing, assertions, and attributes that change how Yosys works."""

    def blank(found: re.Match[str]) -> Edit:
        return " ", found.end()

    def module(found: re.Match[str]) -> Edit:
        text = "(* top *) " * (found[1] == top) + found[0].rstrip("; \t\n") + " "
        return (_guarded(text), found.end()) if found[1] in kept else blank(found)

    for pattern, edit in (_ATTRIBUTE, blank), (_MODULE, module), (_PRINTING, blank):
        source.text = _rewritten(source.text, pattern, edit)
    checks = "assert"
    if source.path.suffix.lower() == ".sv":
        source.text, checks = _rewritten(source.text, _PROPERTY, blank), "assert|assume|cover"
    if re.search(checks, source.text):
        pattern = rf"{_START}(\w+\s*:\s*)?(?:{checks})\s*(property|final|#0)?(?=\s*\()"
        source.text = _rewritten(source.text, pattern, _as_if)
    test = rf"[=!]==[\s(]*\d*\s*{_UNKNOWN}|{_UNKNOWN}[\s)]*[=!]=="
    if "==" in source.text and (found := re.search(test, source.text)):
        raise mistake(source.place(found.start()), "no gate can test for x or z; remove the test")
    if found := re.search(r"[^\t-\r -~]", source.text):
        message = f"Verilog allows {found[0]!r} only in a comment; use ASCII"
        raise mistake(source.place(found.start()), message)


def _as_if(assertion: re.Match[str]) -> Edit:
    """An assertion is an `if`, with what to do when it holds and, after `else`, when not."""
    text, start = assertion.string, assertion.start()
    condition, end = bracketed(text, assertion.end())
    cases = re.findall(r"\b(end)?case[xz]?\b", text[:start]) if assertion[1] else []
    label = assertion[1] if cases.count("") > cases.count("end") else ""  # it may be a case's
    if re.compile(r"\s*;").match(text, end):
        return label + " ", end
    nothing = ";" if re.compile(r"\s*else\b").match(text, end) else ""
    return f"{label} if ({1 if assertion[2] else ','.join(condition)}) {nothing}", end


def _guarded(module: str) -> str:
    """Make an array's index x when it is out of range. Yosys would drop its high bits."""
    declaration = rf"{_START}(?:reg|wire|logic|integer|int|bit|byte)\b[^;=]*"
    arrays = {
        name: [size.split(":") for size in re.findall(r"\[([^]]*)\]", sizes)]
        for found in re.findall(declaration, module)
        if "[" in found
        for name, sizes in re.findall(rf"{_START}({_NAME})\s*((?:\[[^]]*\]\s*)+)", found)
        if name not in KEYWORDS
    }
    pattern = rf"{declaration}|{_START}({'|'.join(map(re.escape, arrays))})(?=\s*\[)"

    def guard(use: re.Match[str]) -> Edit:
        new, end = use[0] + " ", use.end()
        for bounds in arrays.get(use[1], []):
            items, after = bracketed(use.string, end)
            if len(items) != 1 or len(bounds) > 2 or re.fullmatch(r"[^?[]*:.*", items[0]):
                break
            index, end = " ".join(_rewritten(items[0], pattern, guard).split()), after
            first, last = bounds if len(bounds) == 2 else ("0", f"({bounds[0]}) - 1")
            i, a, b = f"{{{index}}}", *(f"({' '.join(e.split())})" for e in (first, last))
            inside = f"{i} >= {a} && {i} <= {b} || {i} <= {a} && {i} >= {b}"
            inside += f" || {a} * {b} == 0 && $bits({i}) < $clog2({a} + {b} + 2)"  # needs no gates
            # As a constant, this x is read as a number beyond any array.
            new += f"[{index}]" if index.isdecimal() else f"[{inside} ? {i} : {{1'b1, 30'bx}}]"
        return new, end

    return _rewritten(module, pattern, guard) if arrays else module


def is_gate_level(sources: list[Source]) -> bool:
    """Is this one module of wires, gates, and assignments that have only bitwise operators?"""
    text = sources[0].text.replace("(* top *)", "", 1)
    if len(sources) > 1 or text.count("endmodule") > 1 or re.search(_NOT_OF_GATES, text):
        return False
    is_named_as_made_up = any(word[0] == "\\" and "$" in word for word in sources[0].words)
    keywords = KEYWORDS.intersection(re.findall(r"\w+", text))
    return keywords.issubset(_GATE_WORDS.split()) and not is_named_as_made_up


def files_for_yosys(sources: list[Source]) -> dict[str, str]:
    """Return the sources as 0.v, 1.sv and so on, with copies of the files that $readmem reads.

    Every $readmem that is left names one of those copies, however its file's name is spelled.
    """
    files: dict[str, str] = {}
    words = list(sources[0].words)

    def copy(number: str, source: Source, place: Place) -> str:
        path = source.find(words[int(number)][1:-1], place)
        files[f"{number}.mem"] = text_of(path, place)
        return f"{8 * len(name := f'{number}.mem')}'h{name.encode().hex()}"

    for index, source in enumerate(sources):

        def redirect(call: re.Match[str], source: Source = source) -> Edit:
            place = source.place(call.start())
            if not call[1]:
                raise mistake(place, "give $readmem its file as a string, or as a parameter")
            if call[2]:
                return f"{call[1]}{copy(call[2], source, place)},", call.end()
            choices = ""  # the parameter may be any string that names a file
            for number in set(re.findall(r'"(\d+)"', " ".join(s.text for s in sources))):
                with suppress(CircuitError):
                    name = words[int(number)][1:-1].encode()
                    file = copy(number, source, place)
                    choices += f"{call[3]} == {8 * len(name)}'h{name.hex()} ? {file} : "
            return f"{call[1]}{choices}8'h3f,", call.end()

        pattern = r'(\$readmem[bh]\s*\()\s*(?:"(\d+)"|([A-Za-z_]\w*))\s*,|\$readmem'
        text = restored(_rewritten(source.text, pattern, redirect), source)
        name = f"{index}.sv" if source.path.suffix.lower() == ".sv" else f"{index}.v"
        files[name] = f'`line 1 "{name}" 0\n{text}\n'
    return files


def restored(text: str, source: Source) -> str:
    """Put back the strings and the escaped names."""
    words = [word.replace("$readmem", "$_readmem") for word in source.words]
    return re.sub(r'"(\d+)"|\\(\d+)', lambda found: words[int(found[1] or found[2])], text)
