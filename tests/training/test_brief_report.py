"""What `retrain` prints by default, and what it keeps for --verbose."""

import html
import json
from pathlib import Path

import pytest

from thetagate.training import retrain

JOBS = {  # each with what the brief report must not hold back
    "xnor": "-30 + 20 x1 + 20 x2",
    "xor --hidden 0": "no straight line parts the 1s",
    "xor --hidden 2 --rate 0.1 --rate 0.2": "rate 0.2 |",
    "full_adder": "h2.carry | AND",
    "adder:4 --sample 40": "not in the sample",
    "majority:5 --hidden 0 --hidden 4 --holdout 0.25": "never saw the 8 rows held out",
    "xor --tolerance 0": "none counts as solved",
    "toggle --ticks 4": "a test and not a proof",
}


def first_table(text):
    """Return each line of the first table, as a dict."""
    head, _, *lines = next(part for part in text.split("\n\n") if "-+-" in part).splitlines()
    names = [name.strip() for name in head.partition("|")[2].split("  ") if name.strip()]
    return [dict(zip(names, line.partition("|")[2].split(), strict=True)) for line in lines]


@pytest.mark.slow
@pytest.mark.parametrize(("job", "caveat"), JOBS.items())
def test_the_brief_report_is_short_and_agrees_with_the_json(cli, job, caveat):
    command = f"retrain {job} --runs 12 --epochs 300"
    text, record = cli(command), json.loads(cli(command + " --format json"))
    assert caveat in " ".join(text.split())
    assert len(text.splitlines()) <= (24 if job == "xnor" else 36)
    assert max(map(len, text.splitlines())) <= 100
    for line, result in zip(first_table(text), record["results"], strict=True):
        wanted = {"runs": "12", "solved": str(result["solved"])}
        if "--tolerance 0" in job:
            wanted = {"runs": "12"}
            assert "solved" not in line
            assert "within 0" not in text
        elif "--holdout" in job:
            wanted["on held out"] = f"{result['holdout']['accuracy']:.1%}"
        elif result["solved"]:
            wanted["median epochs"] = f"{result['median_epochs']:.0f}"
        if "--ticks" in job:
            wanted["stay right"] = str(result["stayed_right"])
        assert wanted.items() <= line.items()


@pytest.mark.parametrize(
    ("options", "learned"),
    [
        ({}, "solved majority:3 in"),
        ({"sample": 8}, "solved majority:3 in"),
        ({"sample": 5}, "solved a sample of 5 rows of majority:3 in"),
        ({"sample": 5, "epochs": 1}, "never solved a sample of 5 rows of majority:3,"),
        ({"sample": 5, "tolerance": 0}, "of a sample of 5 rows of majority:3 right"),
        ({"target": "F(A,B,C) = m(1) + d(3)"}, "solved the 7 training rows of F"),
        ({"target": ([[0, 0, 0.5], [1, 1, 0.5]], [0, 1]), "sample": 1}, "the 1 training row of"),
    ],
)
def test_the_headline_claims_only_the_rows_that_were_learned(options, learned):
    comparison = retrain("majority:3", **{"hidden": 4, "runs": 2, "epochs": 300, **options})
    assert learned in " ".join(str(comparison).partition("\n\n")[0].split())


@pytest.mark.slow
def test_verbose_and_the_saved_report_have_the_details(cli):
    command = "retrain xnor --runs 30"
    brief, full = cli(command + " --report r.html"), cli(command + " --verbose")
    page = html.unescape(Path("r.html").read_text("utf-8"))
    for detail in "95% interval", "What did the solved runs find?", "get stuck?", "0.999955":
        assert (detail in brief, detail in full, detail in page) == (False, True, True)
    assert ("--verbose" in brief, "--verbose" in full, "--verbose" in page) == (True, False, False)


def test_python_gives_the_same_two_forms(cli):
    comparison = retrain("xnor", runs=30)
    assert comparison.text(verbose=True) + "\n" == cli("retrain xnor --runs 30 -v")
    assert f"{comparison}\n\nAdd --verbose for the details.\n" == cli("retrain xnor --runs 30")
    assert "95% interval" not in comparison._repr_html_()
