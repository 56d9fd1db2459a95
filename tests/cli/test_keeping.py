"""The commands that watch a model and keep its versions."""

from pathlib import Path

import pytest

from tests.cli.test_cli import CLASSIC, WEATHER, document, rows, run


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NBSQL_DB", raising=False)
    Path("t.csv").write_text(WEATHER + WEATHER.partition("\n")[2] * 9)
    Path("fog.csv").write_text("sky\n" + "fog\n" * 20)
    run(f"fit t.csv {CLASSIC}")


def test_drift_has_a_status_of_its_own():
    assert [each["drifted"] for each in document("drift t.csv")] == [False]
    assert [(each["feature"], each["unseen"]) for each in rows("drift fog.csv", code=3)] == [
        ("sky", "1.0")
    ]
    assert "100.0%" in run("drift fog.csv --format table", 3).stdout
    assert "no rows" in run("""drift "FROM 't.csv' LIMIT 0" """, 1).stderr


def test_predict_warns_and_still_answers():
    done = run("predict - -q", stdin=Path("fog.csv").read_text())
    assert "'sky' is 100.0% values that the model never saw" in done.stderr
    assert len(done.stdout.splitlines()) == 21
    assert run("predict t.csv").stderr == ""


def test_copy_and_rename():
    run("copy before")
    run("update t.csv -m play")
    assert "--replace" in run("rename before play", 1).stderr
    run("rename before play --replace")
    assert [(each["model"], each["rows"]) for each in rows("models")] == [("play", "60")]
    run("rename", 2)
    run("copy a b -m c", 2)
