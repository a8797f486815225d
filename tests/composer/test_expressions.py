import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import all_rows, column

from thetagate.formats import load
from thetagate.logic import CircuitError
from thetagate.simulator import Network

CASES = {
    "01101001": ["XOR(a, b, c)", "a ^ b ^ c", "a ⊕ b xor c", "a xnor b XNOR c", "xor(x[2:0])"],
    "00": ["XOR(a, a)", "a & ~a", "a & 0", "a and ZERO()"],
    "10": ["NAND(a, a)", "~a", "!a", "¬a", "NOT a", "not(a)", "a'", "a’", "a'''", "a ^ 1"],
    "1110": ["a => ~b", "a nand b", "(a * b)'", "a → ¬b"],
    "01011101": ["(a -> b) -> c"],
    "11111101": ["a -> b -> c"],
    "0001": ["((a)) & (((b)))", "a && b", "a∧b", "a AnD(b)", "android & north", '"and" & "b c"'],
    "0111": ["a | b", "a || b", "a + b", "a ∨ b", "a OR b", "é | 名", "fa.sum | or.x[1]"],
    "1000": ["a nor b"],
    "1001": ["a <-> b", "a <=> b", "a == b", "a ⇔ b · true | FALSE", "a ↔ b"],
    "00010111": ["MAJ(a, b, c)", "a & b | a & c | b & c"],
    "00011110": ["a ^ b & c"],
    "01101111": ["a | b ^ c"],
    "00110101": ["mux(a, b, c)"],
    "01011001": ["a -> b <-> c"],
}


@pytest.mark.parametrize(("text", "bits"), [(t, bits) for bits in CASES for t in CASES[bits]])
def test_known_answers(text, bits):
    assert column(text) == bits


def join(parts):
    return st.builds("{} {} {}".format, parts, st.sampled_from("&|^"), parts)


@given(
    st.recursive(
        st.sampled_from(["a", "b", "c", "0", "1"]),
        lambda parts: join(parts) | parts.map("~{}".format) | parts.map("({})".format),
    )
)
def test_precedence_is_that_of_python(text):
    expected = "".join(str(eval(text, dict(zip("abc", r, strict=True))) & 1) for r in all_rows(3))
    assert column(load(f"0 | {text}", inputs=["a", "b", "c"])) == expected


@given(st.text("ab01 ()[]:,.~'\"&|^-<=>", max_size=12))
def test_any_text_is_a_circuit_or_a_clear_error(text):
    try:
        assert load(text).outputs == ["out"]
    except CircuitError as error:
        assert ":" in str(error) or ";" in str(error)


def test_order_of_inputs():
    assert load("x10 & x2 | b").inputs == ["b", "x2", "x10"]
    assert column(load("a & ~b", inputs=["b", "a"])) == "0100"
    assert load("a & b", inputs="b, a").inputs == ["b", "a"]
    assert column("out & ~y") == "0010"
    with pytest.raises(CircuitError, match="also uses b"):
        load("a & b", inputs=["a"])


@pytest.mark.slow
def test_long_expressions():
    wide = Network(load(" | ".join(f"x{i}" for i in range(5000))))
    assert wide.bits([[0] * 5000, [0] * 4999 + [1]]).tolist() == [[0], [1]]
    assert column("~" * 5000 + "a") == "01"
    assert column("(" * 5000 + "a" + " & b)" * 5000) == "0001"


def test_an_error_points_at_its_place():
    with pytest.raises(CircuitError) as caught:
        load("long_name | | y")
    message, text, pointer = str(caught.value).split("\n")
    assert "column 13" in message
    assert pointer.index("^") == text.rindex("|")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x | | y", "column 5: '|' stands where a name should be"),
        ("a nand b nand c", "ambiguous"),
        ("a nor b nor c", "ambiguous"),
        ("a & b nand c", "ambiguous"),
        ("a nor b | c", "ambiguous"),
        ("(a & b", "ends early"),
        ("a & b)", "belongs to no call"),
        ("a 1 + c", "operator, such as &, is missing before '1'"),
        ("neg(b + c)", "to mean AND"),
        ("MAJOR(a, b)", "did you mean 'MAJ'"),
        ("MUX(a, b)", "MUX takes 3 inputs, not 2"),
        ("a[1:0] & b", "whole bus"),
        ("a & 2", "column 5"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(CircuitError) as caught:
        load(text)
    assert message in str(caught.value)
