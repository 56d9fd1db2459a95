"""From a fit with a holdout to a threshold, through the commands."""

import re
import shutil
from pathlib import Path

import pytest

from tests.cli.test_cli import ROOT, document, folder, rows, run  # noqa: F401

FIT = "fit customers.csv -t churned --method classic"


@pytest.fixture(autouse=True)
def _customers(folder):  # noqa: F811
    shutil.copy(ROOT / "examples" / "customers.csv", ".")


def flagged_by(threshold, source="customers.csv"):
    scored = rows(f"predict {source} --positive yes --threshold {threshold}")
    return [row for row in scored if row["prediction"] == "yes"]


@pytest.mark.parametrize("goal", ["--precision 0.7", "--recall 0.9", "--flagged 25"])
def test_a_printed_threshold_flags_the_rows_that_it_promised(goal):
    run(FIT)
    [found] = rows(f"threshold customers.csv {goal}")
    flagged = flagged_by(found["threshold"])
    assert len(flagged) == int(found["flagged"])
    precision = sum(row["churned"] == "yes" for row in flagged) / len(flagged)
    assert precision == pytest.approx(float(found["precision"]))
    judged = document(f"evaluate customers.csv --positive yes --threshold {found['threshold']}")
    assert judged["per_class"][1]["recall"] == pytest.approx(float(found["recall"]))


def test_so_does_every_threshold_of_a_curve(monkeypatch):
    run(FIT)
    monkeypatch.setenv("COLUMNS", "40")
    shown = re.findall(
        r"^ +([\d.]+) +(\d+) ", run("curve customers.csv --format table").stdout, re.M
    )
    assert [int(flagged) for _, flagged in shown] == [6, 12, 30, 60, 120, 180, 300, 450, 600]
    exact = [(row["threshold"], row["flagged"]) for row in rows("curve customers.csv")[::150]]
    for threshold, flagged in (*shown[::2], *exact):
        assert len(flagged_by(threshold)) == int(flagged)


def test_a_holdout_is_judged_by_a_model_of_the_rest_and_then_learnt():
    """The rule turns round on the last days, which a model of all the rows would half know."""
    lines = [f"{day},{'pq'[day % 2]},{'ab'[(day + (day >= 80)) % 2]}" for day in range(100)]
    Path("days.csv").write_text("\n".join(["day,x,y", *lines]))
    found = document("fit days.csv -t y --features x --time day --holdout 0.2 --method classic")
    assert (found["rows"], found["accuracy"]) == (20, 0)
    assert found["log_loss"] == pytest.approx(3.7377, abs=1e-4)  # ln 42, by Laplace's rule
    assert rows("models")[0]["rows"] == "100"


def test_a_holdout_from_a_pipe_and_one_that_fails():
    text = Path("customers.csv").read_text()
    line = "fit - -t churned --method classic --holdout 0.25 --positive no --format table"
    assert re.search(r"150 held-out rows.* of no;", run(line, stdin=text).stdout, re.S)
    assert "too few" in run(f"{FIT} -m other --holdout 0.0001", 1).stderr
    assert [row["model"] for row in rows("models")] == ["churned"]


def test_compare_and_cross_predict():
    run(f"{FIT} -m small --features region")
    run(f"{FIT} -m full")
    found = {(r["model"], r["metric"]): r for r in rows("compare customers.csv small full")}
    assert found["full", "log_loss"]["verdict"] == "better"
    assert (
        float(found["full", "accuracy"]["value"])
        == document("evaluate customers.csv -m full")["accuracy"]
    )
    assert "Against small" in run("compare customers.csv small full --format table").stdout
    scored = rows("cross-predict customers.csv -t churned --method classic --folds 2 --all-classes")
    assert len(scored) == 600
    assert all(row["label_probability"] == row[f"probability_{row['churned']}"] for row in scored)


@pytest.mark.parametrize(
    "line",
    [
        "threshold customers.csv",
        "threshold customers.csv --recall 0.5 --flagged 3",
        "compare customers.csv one",
        f"{FIT} --holdout 20",
        f"{FIT} --positive yes",
        "fit customers.csv --like other --holdout 0.2",
    ],
)
def test_usage_errors(line):
    assert "Usage:" in run(line, 2).stderr
