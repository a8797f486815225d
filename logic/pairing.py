"""Say which port of one circuit stands for which of another's."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, permutations
from typing import NamedTuple

from ..base.errors import CircuitError, counted, listing, notices
from .ports import Ports, natural_key

Partners = dict[str, str]  # their name for each of ours

_MOST_SHUFFLED = 6  # ports, whose every order can be tried
_MOST_ALIKE = 100  # names with one initial and one number, among which to look for abbreviations
_DIRECTION = {  # as in Cin, c_i, carry_out, o_sum and Co
    "inputs": re.compile(r"^(input|in|i)_|(input|in|_i|(?<=^.)i)$"),
    "outputs": re.compile(r"^(output|out|o)_|(output|out|_o|(?<=^.)o)$"),
}


class Pairing(NamedTuple):
    """Every output has a partner. An input that only one side has does not."""

    partners: Partners
    how: str = ""  # "abbreviation" or "position", where names did not decide
    inferred: Sequence[str] = ()  # our ports that were paired so
    rivals: Sequence[Partners] | None = ()  # what else may be meant; None if that is too much


def pair(
    ours: Ports,
    theirs: Ports,
    kind: str,
    match: str | None = None,
    given: Mapping[str, str] = {},
    fix: str = "give both the same names",
) -> Pairing:
    """Pair the "inputs" or "outputs" that are not `given`: by name, abbreviation or position.

    `match` may insist on "name" or "position". With "any", even outputs whose names are words may
    go by position. `fix` is the way out of a mismatch.
    """
    found = dict(given)

    def unpaired() -> tuple[list[str], list[str]]:
        taken = set(found.values())
        return [n for n in ours if n not in found], [n for n in theirs if n not in taken]

    left, right = unpaired()
    if match == "position" and len(left) == len(right):
        return Pairing(found | _zipped(left, right))
    for key in str, str.casefold:
        found |= _alike(left, right, key)
        left, right = unpaired()
    named, even, inputs = len(found) > len(given), len(left) == len(right), kind == "inputs"
    if not (left and right) and (even or inputs):
        return Pairing(found)
    if match != "name" and (even or inputs):
        if short := _abbreviated(left, right, kind):
            listed = [_zipped(left, right)] if even and _are_numbers(left) else []
            others = [found | rival for rival in listed if rival != short]
            return Pairing(found | short, "abbreviation", list(short), others)
        if named and inputs:  # each side has inputs of its own, or else one has misnamed them
            return Pairing(found, rivals=None)
        if even and not named:
            first, rivals = _by_position(ours, theirs, left, right)
            if inputs or match == "any" or len(left) == 1 or any(map(_are_numbers, (left, right))):
                others = rivals and [found | rival for rival in rivals if rival != first]
                return Pairing(found | first, "position", left if len(left) > 1 else (), others)
    raise mismatch(ours, theirs, kind, fix)


def mismatch(ours: Ports, theirs: Ports, kind: str, fix: str) -> CircuitError:
    text = f"the {kind} ({listing(theirs)}) do not match the circuit's ({listing(ours)})"
    if len(ours) > 12 and (unshared := set(theirs) ^ set(ours)):
        text += f", for only one side has {min(unshared, key=natural_key)!r}"
    if len(ours) != len(theirs):
        text += f"; it has {counted(len(theirs), kind[:-1])}, but the circuit has {len(ours):,}"
    return CircuitError(f"{text}; {fix}")


def match_ports(ours: Ports, theirs: Ports, kind: str) -> list[int]:
    """Find each of our ports in a target to learn or to draw, on which no verdict rests."""
    partners, how, inferred, _ = pair(ours, theirs, kind, "any")
    if not len(partners) == len(ours) == len(theirs):
        raise mismatch(ours, theirs, kind, "give both the same names")
    if inferred:
        pairs = listing(f"{name} = {partners[name]}" for name in inferred)
        notices.info("Matching %s by %s: %s.", kind, how, pairs)
    return [theirs.position[partners[name]] for name in ours]


def _zipped(left: Sequence[str], right: Sequence[str]) -> Partners:
    return dict(zip(left, right, strict=True))


def _alike(left: list[str], right: list[str], key: Callable[[str], str]) -> Partners:
    """Pair the names that have the same key, if no third name has it too."""
    theirs, uses = {key(name): name for name in right}, Counter(map(key, left))
    repeats = Counter(map(key, right))
    return {name: theirs[k] for name in left if uses[k := key(name)] == repeats.get(k) == 1}


def _abbreviated(left: list[str], right: list[str], kind: str) -> Partners:
    """Pair `S` with `sum`, and `Cout` with `carry`, if that leaves no choice and no port over."""
    groups: defaultdict[tuple, tuple[dict, dict]] = defaultdict(lambda: ({}, {}))
    for side, names in enumerate((left, right)):
        for name in names:
            words = re.sub(r"[\W\d_]+", "_", name.casefold()).strip("_")
            letters = (_DIRECTION[kind].sub("", words) or words).replace("_", "")
            numbers = (digits.lstrip("0") for digits in re.findall(r"\d+", name))
            groups[letters[:1], *numbers][side][name] = letters
    if any(len(side) > _MOST_ALIKE for group in groups.values() for side in group):
        return {}
    pairs = [
        (a, b)
        for ours, theirs in groups.values()
        for a in ours
        for b in theirs
        if ours[a] and _is_within(*sorted((ours[a], theirs[b]), key=len))
    ]
    sizes = len(pairs), len({a for a, _ in pairs}), len({b for _, b in pairs})
    return dict(pairs) if set(sizes) == {min(len(left), len(right))} else {}


def _is_within(short: str, long: str) -> bool:
    """Are these letters in the longer name, in order? `lt` is within `lessthan`."""
    rest = iter(long)
    return all(letter in rest for letter in short)


def _are_numbers(names: list[str]) -> bool:
    """Do the names differ only in their numbers, as y1 and y2 do?"""
    return len(names) > 1 and len({re.sub(r"\d+", "0", name) for name in names}) == 1


def _by_position(
    ours: Ports, theirs: Ports, left: list[str], right: list[str]
) -> tuple[Partners, list[Partners] | None]:
    """Return the pairs in order, and their rivals."""
    units = _units(ours, left), _units(theirs, right)
    if list(map(len, units[0])) != list(map(len, units[1])):
        units = [[name] for name in left], [[name] for name in right]
    first = _zipped(*(list(chain(*side)) for side in units))
    if len(units[0]) == 1:
        return first, []
    if _are_numbers(left) or _are_numbers(right):  # y2, y1 may be meant in the order y1, y2
        sides = (sorted(s, key=natural_key) if _are_numbers(s) else s for s in (left, right))
        return first, [_zipped(*sides)]
    if len(units[0]) > _MOST_SHUFFLED:
        return first, None
    return first, [_zipped(list(first), list(chain(*order))) for order in permutations(units[1])]


def _units(ports: Ports, names: list[str]) -> list[list[str]]:
    """Group names into whole buses, each from its highest bit down, and single ports."""
    here = set(names)
    whole = {bit: bits for bits in ports.buses.values() if here.issuperset(bits) for bit in bits}
    return list({(unit := whole.get(name, [name]))[0]: unit for name in names}.values())
