"""The syntax of expressions."""

from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from ..gates import AND, GATES, NAND, NOR, NOT, ONE, OR, XNOR, XOR, ZERO, Gate
from ..logic import CircuitError
from ..logic.errors import printable, suggest
from ..logic.ports import count_ports

if TYPE_CHECKING:
    from lark import Lark

Tree = tuple[Gate, list["Tree"]] | None  # a gate and its operands, or None for the next wire

NAME = r'"[^"]+"|[^\W\d]\w*(?:\.\w+|\[[0-9]+\])*'
RANGE = r"\[[0-9]+:[0-9]+\]"
WORDS = {"not", "and", "nand", "xor", "xnor", "or", "nor", "true", "false"}

# Loosest first. NAND and NOR do not chain: (a nand b) nand c is not a nand (b nand c).
_GRAMMAR = rf"""
?start: implication | start SAME implication          -> xnor
?implication: either | either _IMPLIES implication            -> implies
?either: odd | odd (("|" | "||" | "+" | "∨" | OR) odd)+       -> or_
       | odd NOR odd                                          -> nor
?odd: both | odd ("^" | "⊕" | XOR) both                       -> xor
    | odd XNOR both                                           -> xnor
?both: unary | unary (("&" | "&&" | "*" | "·" | "∧" | AND) unary)+ -> and_
     | unary NAND unary                                       -> nand
?unary: primed | ("~" | "!" | "¬" | NOT) unary                -> not_
?primed: atom | primed ("'" | "’")                            -> not_
?atom: "(" start ")" | NAME -> wire | ("0" | FALSE) -> zero | ("1" | TRUE) -> one
     | (NAME | AND | NAND | XOR | XNOR | OR | NOR) "(" (argument ("," argument)*)? ")" -> call
argument: start | NAME RANGE -> bus

SAME: "<->" | "<=>" | "↔" | "⇔" | "≡" | "=="
_IMPLIES: "->" | "=>" | "→" | "⇒"
NAME: /{NAME}/
RANGE: /{RANGE}/
%ignore /\s+/
""" + "".join(f"{word.upper()}.2: /{word}(?![\\w.\\[])/i\n" for word in sorted(WORDS))


def _operator(gate: Gate) -> Callable[[list[Any]], Tree]:
    return lambda parts: (gate, [part for part in parts if not isinstance(part, str)])


def _call(parts: list[Any]) -> Tree:
    name, *arguments = parts
    if name.upper() not in GATES:
        hint = suggest(name, GATES) if len(name) > 1 else f"to mean AND, write {name} & (...)"
        raise CircuitError(f"there is no gate {str(name)!r}; {hint}")
    return GATES[name.upper()], [tree for argument in arguments for tree in argument]


@cache
def _parser() -> "Lark":
    from lark import Lark

    gates = {"and_": AND, "nand": NAND, "or_": OR, "nor": NOR, "xor": XOR, "xnor": XNOR}
    gates |= {"not_": NOT, "zero": ZERO, "one": ONE}
    builders = SimpleNamespace(
        **{rule: _operator(gate) for rule, gate in gates.items()},
        implies=lambda parts: (OR, [(NOT, parts[:1]), parts[1]]),
        wire=lambda parts: None,
        call=_call,
        argument=list,
        bus=lambda parts: [None] * count_ports("".join(parts)),
    )
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", transformer=builders)


def parse_tree(text: str) -> Tree:
    from lark import UnexpectedCharacters, UnexpectedToken

    try:
        tree: Any = _parser().parse(text)
        return tree
    except UnexpectedCharacters as error:
        place = error.pos_in_stream or 0
        cause = f"{text[place]!r} is not an operator; put an unusual name in double quotes"
    except UnexpectedToken as error:
        kind, place = error.token.type, error.token.start_pos or 0
        if kind == "$END":
            place, cause = len(text.rstrip()), 'it ends early; add the missing name or ")"'
        elif "NAME" in error.expected:
            cause = f"{str(error.token)!r} stands where a name should be"
        elif error.token.lower() in {"nand", "nor", "and", "or", *"&*·∧|+∨", "&&", "||"}:
            cause = "NAND and NOR are ambiguous in a chain; add parentheses"
        elif kind == "RANGE":
            cause = "a whole bus can only be the argument of a call, as in XOR(a[3:0])"
        elif kind in ("RPAR", "COMMA"):
            cause = f"{str(error.token)!r} belongs to no call or open parenthesis; remove it"
        else:
            cause = f"an operator, such as &, is missing before {str(error.token)!r}"
    start = max(0, place - 40)
    excerpt = printable(text[start : place + 30])
    raise CircuitError(f"column {place + 1}: {cause}\n  {excerpt}\n  {' ' * (place - start)}^")
