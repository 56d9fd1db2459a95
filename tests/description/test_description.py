"""What `describe` says, and that no setting of the connection changes it."""

import re
from dataclasses import replace

import duckdb
import pytest

import nbsql
from nbsql import Binned
from nbsql.sql import Column
from tests.helpers import fit

ROWS = """
    SELECT
        ['us', 'US', 'é', 'e', NULL][1 + i % 5] AS a, i * 7 % 50 AS n, sin(i) AS "é", cos(i) AS e,
        TIMESTAMPTZ '2024-01-01 00:00:00+00' + INTERVAL (i * 7919 % 9000) HOUR AS moment,
        ['Tea pot', 'tea', 'thé pot', 'the'][1 + i % 4] AS words, i % 3 AS events,
        ['Y', 'y', 'z'][1 + ((i % 5 < 2) <> (n > 20))::INT + (i * 7919 % 9000 % 24 < 6)::INT] AS y
    FROM range(600) AS t(i)
"""


@pytest.mark.parametrize(
    ("kind", "type_", "names"),
    [
        (Binned([30, 40]), "DOUBLE", ["(-inf, 30]", "(30, 40]", "(40, inf)"]),
        (Binned([1, 5], part="weekday"), "DATE", ["Mon", "Tue-Fri", "Sat-Sun"]),
        (Binned([30, 40], plain_names=True), "DOUBLE", ["up to 30", "30 to 40", "over 40"]),
        (Binned([30], "left", plain_names=True), "DOUBLE", ["under 30", "30 or more"]),
        (Binned([1, 2], plain_names=True), "BIGINT", ["up to 1", "2", "3 or more"]),
        (Binned([0, 9], plain_names=True, lone_values=[0, 99]), "BIGINT", ["0", "1 to 9", "99"]),
        (Binned([30600], plain_names=True), "TIME", ["up to 08:30", "over 08:30"]),
        (Binned([1], part="weekday", plain_names=True), "DATE", ["Monday", "Tuesday to Sunday"]),
    ],
)
def test_the_names_of_bins(kind, type_, names):
    assert kind.names(Column("x", type_)) == names


def test_bins_stored_as_intervals_are_shown_plainly(con):
    table = "SELECT i / 2 AS x, x > 30 AND x <= 40 AS y FROM range(200) AS t(i)"
    model = fit(con, table, kinds={"x": Binned([30, 40])})
    assert model.describe().classes[1].telling_values == [("x", "(30, 40]")]
    assert "30 to 40" in model._repr_html_()


def test_a_rules_figures_are_those_of_the_rows_that_meet_it(con):
    con.execute(f"CREATE TABLE t AS SELECT a, n, y FROM ({ROWS})")
    rules = nbsql.fit(con, "m", "t", "y").describe().rules
    assert len({rule.label for rule in rules}) > 1
    for conditions, rows, label, share in rules:
        where = re.sub(r"(\d+) < n <=", r"\1 < n AND n <=", conditions)
        query = f"SELECT count(*), avg((y = '{label}')::INT) FROM t WHERE {where}"
        assert con.sql(query).fetchall() == [(rows, pytest.approx(share))]


def test_it_says_what_was_held_out(con):
    table = """SELECT i // 4 AS customer_id, i AS day, sin(i) AS x, x + cos(i * i) > 1.4 AS y
               FROM range(800) AS t(i)"""
    model = nbsql.fit(con, "m", table, "y", features=["x"], group="customer_id", time="day")
    about = model.describe()
    assert (about.group, about.group_by_default, about.time) == ("customer_id", False, "day")
    assert "the latest rows by day, grouped by customer_id" in model._repr_html_()
    assert f"ROC AUC {model.record.plan.estimated_roc_auc:.3f}" in model._repr_html_()
    assert "by default" in replace(about, group_by_default=True).held_out


@pytest.mark.parametrize(
    "options",
    [
        {"kinds": {"words": nbsql.Text(lowercase=False)}},
        {"method": "classic", "kinds": {"words": "text", "n": "kde", "events": "poisson"}},
    ],
    ids=["auto", "classic"],
)
def test_no_setting_changes_what_is_shown(tmp_path, options):
    pytest.importorskip("matplotlib")
    path = tmp_path / "m.duckdb"
    with duckdb.connect(path) as con:
        con.execute(f"CREATE TABLE t AS {ROWS}")
        nbsql.fit(con, "m", "t", "y", **options)

    def shown(*settings):
        with duckdb.connect(path, read_only=True) as con:
            for setting in settings:
                con.execute(f"SET {setting}")
            model = nbsql.load(con, "m")
            model.report(tmp_path / "r.html", "t", overwrite=True)
            page = (tmp_path / "r.html").read_text(encoding="utf-8")
            relations = [model.conditionals(), model.telling_values(), model.importance(True)]
            relations += [model.importance(), model.importance(detail=True)]
            cells = [cell for each in relations for row in each.fetchall() for cell in row]
            return cells, model._repr_html_(), re.sub("<[^>]*>", "", page).splitlines()

    usual = shown("TimeZone = 'UTC'")
    odd = shown(
        "default_collation = 'nocase.noaccent'",
        "default_null_order = 'nulls_first'",
        "default_order = 'desc'",
        "integer_division = true",
        "TimeZone = 'Asia/Kathmandu'",
    )
    assert odd[0] == pytest.approx(usual[0], abs=1e-9)
    assert odd[1:] == usual[1:]
