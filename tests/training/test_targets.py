"""Learning from CSV files and arrays."""

import json

import numpy as np
import pytest
from support import by_hand, column

from thetagate.logic import CircuitError
from thetagate.training import retrain

POINTS = [[0.5, -1.25], [0.25, 2], [-3, 0.125]]
LABELS = [[1], [0], [1]]


def examples(write, text, circuit="xor", **options):
    found = retrain(circuit, target=write(text, "t.csv"), hidden=0, runs=1, epochs=0, **options)
    return found.examples.rows.tolist(), found.examples.targets.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "x1,x2,h\n0.5,-1.25,1\n0.25,2,0\n-3,0.125,1\n",
        "h,weight,X2,x1\n1,7,-1.25,0.5\n0,8,2,0.25\n1,2,0.125,-3",
        "x1,x2,weight,label\n0.5,-1.25,7,1\n0.25,2,8,0\n-3,0.125,2,1\n",
        "u,v,class\n0.5,-1.25,1.0\n0.25,2,0.0\n-3,0.125,1.0\n",
        "ok,u,v\nTRUE,0.5,-1.25\nFALSE,0.25,2\nTRUE,-3,0.125\n",
        ",u,v,class\n17,0.5,-1.25,1\n4,0.25,2,0\n9,-3,0.125,1\n",
        "id,who,u,v,class\n1,Ann,0.5,-1.25,1\n2,Bo,0.25,2,0\n3,Cy,-3,0.125,1\n",
        "\ufeffMy points;;\r\n;;\r\nu;v;class\r\n0,5;-1,25;1\r\n0,25;2;0\r\n-3;0,125;1\r\n;;\r\n",
        "Points,2024\nu,v,class\n0.5,-1.25,1\n0.25,2,0\n-3,0.125,1\n",
        "u\tv\tclass\n0.5\t-1.25\t1\n0.25\t2\t0\n-3\t0.125\t1\n",
        "5.0e-01,-1.25e+00,1.0e+00\n2.5e-01,2.0e+00,0.0e+00\n-3.0e+00,1.25e-01,1.0e+00\n",
        "0,1,2\n0.5,-1.25,1\n0.25,2,0\n-3,0.125,1\n",
    ],
)
def test_real_inputs_as_people_save_them(write, text):
    assert examples(write, text) == (POINTS, LABELS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x1,x2,h\n0.5,1,1\n0.2,1,2\n", "line 3: the label for h is 2"),
        ("u,v,w\n0.5,1,1\n0.2,1,-1\n", "line 3: the label for h is -1"),
        ("x1,x2,h\n0.5,1,yes\n0.2,1,no\n", "line 2, column 'h': 'yes' is not a number"),
        ("u,v,w\n0.5,1,yes\n0.2,1,no\n", "numbers under u, v; .* labels as 0 and 1"),
        ("x1,x2,h\n0.5,,1\n0.2,1,0\n", "line 2, column 'x2': the value is missing"),
        ("x1,x2,h\n,,1\n0.2,1,0\n", "line 2, column 'x1': the value is missing"),
        ("u,v,w\n?,?,1\n0.2,1,0\n0.3,1,0\n", "line 2, column 'x1': '.' is not a number"),
        ("x1,x2,h\n0.5,nan,1\n", "line 2, column 'x2': nan is out of range"),
        ("x1,x2,h\n0,5,0,5,1\n0,2,1,5,0\n", "line 2 has 5 cells"),
        ("x1,x2,h\n", "no table is found"),
        ("x1,v,h\n0.5,2,1\n", "no value for x2"),
        ("u,v,w,h\n0.5,2,3,1\n", "2 inputs and 1 output, .* under u, v, w, h; name"),
        ("x1,x2,p,q\n0.5,2,0,1\n", "name the right columns h,"),
    ],
)
def test_mistakes_name_their_place(write, text, message):
    with pytest.raises(CircuitError, match="t.csv: .*" + message):
        examples(write, text)


def test_a_truth_table_may_leave_rows_out(write):
    assert examples(write, "h,x2,x1\n1,1,0\n0,x,1\n") == ([[0, 1], [1, 0], [1, 1]], [[1], [0], [0]])
    assert examples(write, "a,b,y\n0,1,1\n1,1,0\n0,0,0") == (
        [[0, 0], [0, 1], [1, 1]],
        [[0], [1], [0]],
    )
    numbered = "row,a,b,y\n0,0,0,0\n1,0,1,1\n2,1,0,x\n3,1,1,0\n"
    assert examples(write, numbered) == ([[0, 0], [0, 1], [1, 1]], [[0], [1], [0]])


@pytest.mark.parametrize("header", ["x1,x2,h", "u,v,label"])
def test_bits_with_a_conflicting_label_are_data(cli, write, header):
    text = f"{header}\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n1,1,0\n1,1,1\n"
    assert examples(write, text)[1] == [[0], [1], [1], [0], [0], [1]]
    (result,) = retrain("xor", target="t.csv", hidden=8, runs=4, epochs=200).results
    assert (result.solved, result.accuracy.max()) == (0, 5 / 6)
    report = " ".join(cli("retrain xor --target t.csv --runs 4 --epochs 200").split())
    assert "None can: the same inputs" in report
    assert "83.3%" in report


def test_buses_and_wide_tables(write):
    rows, targets = examples(write, "a,b,sum\n3,1,4\n0,2,2\n", "adder:2")
    assert (rows, targets) == ([[1, 1, 0, 1], [0, 0, 1, 0]], [[1, 0, 0], [0, 1, 0]])
    names, zeros = ",".join(f"x{k + 1}" for k in range(40)), "0," * 39
    rows, targets = examples(write, f"{names},out\n{zeros}1,1\n{zeros}0,0\n", "AND:40")
    assert (np.sum(rows, axis=1).tolist(), targets) == ([1, 0], [[1], [0]])


def test_a_network_learns_points_in_a_plane(cli, write):
    points = np.random.default_rng(0).uniform(0.2, 1, (80, 2)) * (
        [[1, 1], [1, -1], [-1, 1], [-1, -1]] * 20
    )
    lines = [f"{u},{v},{int(u * v > 0)}" for u, v in points]
    write("\n".join(["u,v,same", *lines]), "signs.csv")
    command = "retrain xor --target signs.csv --hidden 0 --hidden 8 --runs 8 --epochs 500"
    assert "mean accuracy" in cli(command)
    line, bent = json.loads(cli(command + " --holdout 0.25 --format json"))["results"]
    assert (line["solved"], bent["solved"] > 4, bent["census"]) == (0, True, None)
    assert line["holdout"]["accuracy"] < 0.75 < bent["holdout"]["accuracy"]
    learned = retrain("xor", target=(points, points.prod(axis=1) > 0), hidden=8, runs=8).learned
    assert all((by_hand(learned, (u, v))["h"] > 0.5) == (u * v > 0) for u, v in points)
    assert len(json.loads(cli(command + " --sample 9 --format json"))["rows"]) == 9
    assert "--target signs.csv --hidden 8" in cli("retrain signs.csv", status=2)
    assert "also uses that file" in cli(command + " --save signs.csv", status=2)


def test_arrays():
    assert (
        column(retrain("xor", target=([[0, 0], [0, 1], [1, 0], [1, 1]], [1, 0, 1, 1])).learned)
        == "1011"
    )
    for target in (
        ([[1, 2, 3]], [1]),
        ([[1, 2]], [2]),
        ([[1, 2]], [0, 1]),
        ([], []),
        ([["a", 2]], [1]),
    ):
        with pytest.raises(CircuitError, match="rows of 2 numbers each, and for each row 1 label"):
            retrain("xor", target=target)
