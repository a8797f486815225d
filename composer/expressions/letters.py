"""Is a run of letters, such as `AB`, one name or a product? docs/expressions.md has the rules."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from ...base import CircuitError
from ...base.errors import option
from .tokens import EDGE, FACTOR, Token, is_in_order, is_join, quoted

Known = Callable[[str], bool]

_FACTOR = re.compile(FACTOR)
_ONE_FACTOR = re.compile(rf"{FACTOR}(?:\[[0-9]+\])?")
_SPLITS = re.compile(r"(?i)[a-z]in$|[a-z]"), re.compile(r"[A-Z][a-z0-9_]*"), _FACTOR  # abcin, ABSel
_SIGNALS = {"en", "in", "oe", "we", "cs", "ci", "co", "ck", "rd", "wr", "clr", "dir"}


class AmbiguousExpression(CircuitError):
    """An expression with two readings. Known names would settle it."""


def list_them() -> str:
    return f"list the inputs, with {option('inputs')} or as in F(A,B,C) = …"


def known_factors(run: str, known: Known, repeats: bool = False) -> list[str] | None:
    """Return the known names that a run is made of, if it is.

    A name twice, as in bb, is likelier to be a slip than a product, unless `repeats` are expected.
    """

    def spelling(name: str) -> str:  # x₁ may stand for x1
        plain = name if known(name) else unicodedata.normalize("NFKC", name)
        return plain if known(plain) or (name in ("0", "1") and name != run) else ""

    if whole := spelling(run):
        return [whole]
    found: list[str] = []
    for part in run.split("."):
        ways = (list(map(spelling, way)) for way in [[part], *_splits(part)])
        fitting = (way for way in ways if all(way) and (repeats or len(set(way)) == len(way)))
        if not (factors := next(fitting, None)):
            return None
        found += factors
    return found


def _splits(run: str) -> list[list[str]]:
    ways = (pattern.findall(run) for pattern in _SPLITS)
    return [way for way in ways if "".join(way) == run and len(way) > 1]


def could_be_product(run: str) -> bool:
    """Has it one letter case, digits on all factors or on none, and two or ascending ones?"""
    factors = _FACTOR.findall(run)
    if len(factors) < 2 or "".join(factors) != run or re.search("(?i).in$", run):  # as in cin
        return False
    with_digits = {len(factor) > 1 for factor in factors}
    return (run.isupper() or run.islower()) and len(with_digits) == 1 and is_in_order(run)


def _factors_of(run: str) -> list[str]:
    """Read a run as a product, leaving its words whole."""
    return [f for p in run.split(".") for f in (_FACTOR.findall(p) if could_be_product(p) else [p])]


def _is_word(factor: str) -> bool:
    return not (_ONE_FACTOR.fullmatch(factor) or factor in ("0", "1"))


class Evidence:
    """How a whole text is written, which settles the runs that no known name explains."""

    def __init__(self, sides: list[list[Token]], known: Known) -> None:
        self.tokens = tokens = [token for side in sides for token in (*side, EDGE)]
        self._known = known
        self._runs = {t.text: _factors_of(t.text) for t in tokens if t.kind == "run"}
        names = {t.text: [t.text] for t in tokens if t.kind == "name"} | self._runs
        self._uses = Counter(factor for factors in names.values() for factor in set(factors))
        self._parts = Counter(part for name in names for part in set(_FACTOR.findall(name)))
        self.words = set(filter(_is_word, self._uses))
        self.has_and = any(token.kind in ("&", "nand") for token in tokens)
        self._bookish = not self.has_and and (
            any(token.kind == "'" or token.text in ("+", "⊕") for token in tokens)
            or any(len(side) == 1 for side in sides)  # nobody writes F = AB to copy an input
        )
        self._beside_products = self._bookish and any(map(could_be_product, self._runs))
        dotted = [run for run in self._runs if self._is_dot_product(run)]
        self._alone = {*names, *(factor for run in dotted for factor in self._runs[run])}
        joins = [(a, b) for a, b in pairwise(tokens) if is_join(a, b)]  # as no name can have
        self._joined = bool(joins or dotted) or any(token.kind == "." for token in tokens)
        self._tight = any(a.kind == "'" and b.is_name and not b.gap for a, b in joins)

    def products(self) -> dict[str, list[str]]:
        """Return the runs that are products, with their factors. The rest are names."""
        runs = {run: factors for run, factors in self._runs.items() if len(factors) > 1}
        products = [run for run, factors in runs.items() if self.words.isdisjoint(factors)]
        unsure = [run for run in products if any(map(could_be_product, run.split(".")))]
        doubtful = [run for run in self._runs if self._is_suspect(run)]
        if self._joined:
            for run in (run for run in runs if self.words.intersection(runs[run])):  # as B.Cin
                (products if self._alone.intersection(runs[run]) else doubtful).append(run)
            doubtful += unsure if self.words else filter(self._is_signal, unsure)
        elif self.words or not self._bookish:
            products = []
        else:
            recurs = any(self._uses[f] > 1 or self._known(f) for r in products for f in runs[r])
            doubtful += [r for r in products if "." in r or self._is_signal(r) or not recurs]
        if doubtful:
            raise self._both_readings(doubtful[0], {*doubtful, *unsure})
        return {run: runs[run] for run in products}

    def _is_dot_product(self, run: str) -> bool:
        """A.B is one. So is S0.A among + signs, though u1.y may be a part's output."""
        parts = run.split(".")
        simple = len(parts) > 1 and all(map(_ONE_FACTOR.fullmatch, parts))
        alike = len({len(part) > 1 for part in parts}) == 1
        return simple and (alike or (self._bookish and run.isupper() and not self.words))

    def _is_signal(self, run: str) -> bool:
        """Is it a usual name, such as EN, whose letters are used nowhere else?"""
        signals = (part for part in run.split(".") if part.lower() in _SIGNALS)
        return any(self._uses[letter] == 1 for signal in signals for letter in signal)

    def _is_suspect(self, run: str) -> bool:
        """Is it a word that may well be a product, as in A'B + CBA, AB + ACin or D0S' + D1S?"""
        if "." in run:
            has_capital = any(re.fullmatch("[A-Z]", part) for part in run.split("."))
            return self._bookish and has_capital and not self._joined
        if run not in self.words or not (ways := _splits(run)):
            return False
        digit_within = any(not factor.isalpha() for factor in ways[-1][:-1])
        if self._bookish and digit_within and any(self._parts[f] > 1 for f in ways[-1]):
            return True
        recurs = 2 * sum(factor in self._uses for factor in ways[0]) >= len(ways[0])
        if len(run) == 2 and any(map(self._known, run)):  # as in F = a + b; G = Fc
            return self._bookish or self._joined
        if self._joined:
            plain_word = re.fullmatch("[A-Z][a-z]{2,}|(?i:[a-z]in)", run)
            return (recurs or self._tight) and not plain_word
        return self._beside_products and recurs and bool(re.search("[A-Z].*[A-Z]|..in$", run))

    def _both_readings(self, first: str, runs: set[str]) -> AmbiguousExpression:
        def shown(write: Callable[[str], str]) -> str:
            text = ""
            for kind, spelled, _, gap in self.tokens[:-1][:200]:
                if kind == "run" and spelled in runs:
                    spelled = write(spelled)
                text += " " * bool(gap) + (quoted(spelled) if kind == "name" else spelled or ";")
            return text.strip() if len(text) <= 200 else f"{text[:200].strip()}…"

        def as_product(run: str) -> str:
            return " & ".join(_splits(run)[0] if run in self.words else self._runs[run])

        return AmbiguousExpression(
            f"{first[:40]!r} could be a product or one name; {list_them()}, or write the one "
            f"that you mean\n  as a product: {shown(as_product)}\n"
            f"  as one name:  {shown(lambda run: quoted(run, always=True))}"
        )
