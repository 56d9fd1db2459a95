"""Planted names and salaries must reach neither the report nor the notebook view."""

import re

import pytest

import nbsql
from nbsql import Binned, Text
from nbsql.sql import Column
from tests.helpers import fit

pytest.importorskip("matplotlib")


@pytest.fixture
def staff(con):
    """400 people, each named in one row only. One was dismissed, and earned far the most."""
    con.execute("""
        CREATE TABLE staff AS
        SELECT
            'zq' || chr(97 + i % 20) || chr(97 + i // 20) AS name,
            CASE WHEN i = 7 THEN 'dismissed' WHEN i % 3 = 0 THEN 'left' ELSE 'stayed' END AS y,
            CASE WHEN i = 7 THEN 'zqoffice'
                WHEN i % 3 = 0 OR i % 10 = 1 THEN 'sales' ELSE 'depot' END AS team,
            CASE WHEN i = 7 THEN 987000
                ELSE 30000 + i * 37 % 400 * 10 - (i % 3 = 0)::INT * 2000 END AS salary,
            repeat(name || ' ', 1 + i % 8) || team AS note,
            string_split(note, ' ') AS tags, MAP([name], [500]) AS amounts,
            CASE WHEN i = 9 THEN 5000 ELSE 1 + i % 2 END AS w
        FROM range(400) AS t(i32), LATERAL (SELECT i32::INT AS i)
    """)
    return con


def shown(model, tmp_path, **options):
    """The text of the report and of the notebook view."""
    model.report(tmp_path / "r.html", overwrite=True, **options)
    pages = (tmp_path / "r.html").read_text("utf-8") + model.describe(**options)._repr_html_()
    return re.sub("<style.*?</style>|<[^>]*>", " ", pages, flags=re.S)


@pytest.mark.parametrize(
    ("column", "kind"),
    [
        ("name", "categorical"),
        ("note", Text()),
        ("note", Text(model="complement", ngrams=2)),
        ("note", Text(tfidf=True)),
        ("note", Text(model="bernoulli")),
        ("note", Text(model="balanced")),
        ("tags", "multinomial"),
        ("amounts", "multinomial"),
    ],
)
def test_nobody_is_named_unless_asked(staff, tmp_path, column, kind):
    model = fit(staff, "staff", features=[column, "team"], kinds={column: kind})
    page = shown(model, tmp_path)
    assert "zq" not in page
    assert "sales" in page
    assert "fewer than 5 training rows" in page
    assert re.search(r"zq[a-t]{2}\b", shown(model, tmp_path, min_rows=1))


def test_common_words_are_still_shown(staff, tmp_path):
    assert "depot" in shown(
        fit(staff, "staff", features=["note"], kinds={"note": "text"}), tmp_path
    )


def test_the_default_model_names_nobody(staff, tmp_path):
    model = nbsql.fit(staff, "m", "staff", "y", features=["name", "team", "salary", "note"])
    assert not re.search(r"zq|\d{6}", shown(model, tmp_path))


@pytest.mark.parametrize("kind", ["gaussian", "kde", "poisson", Binned(bins=4, strategy="width")])
def test_one_persons_salary_is_no_mean_or_edge(staff, tmp_path, kind):
    model = fit(staff, "staff", features=["salary"], kinds={"salary": kind})
    assert not re.search(r"\d{6}", shown(model, tmp_path))
    assert re.search(r"\d{6}", shown(model, tmp_path, min_rows=1))


def test_a_large_class_with_one_value_has_no_curve(con, tmp_path):
    table = """SELECT i % 2 AS y, CASE WHEN i = 1 THEN 987000 WHEN y = 0 THEN i END AS x
               FROM range(100) AS t(i)"""
    assert not re.search(r"\d{6}", shown(fit(con, table), tmp_path))


def test_beside_a_class_of_one_nothing_has_points(staff, tmp_path):
    model = fit(staff, "SELECT team, salary, y = 'dismissed' AS y FROM staff")
    page = shown(model, tmp_path)
    assert "Nomogram" not in page
    assert "×" not in page


def test_a_heavy_row_is_still_one_row(staff, tmp_path):
    options = {"features": ["name", "team"], "weight": "w"}
    assert "zq" not in shown(fit(staff, "staff", **options), tmp_path)
    page = shown(fit(staff, "FROM staff WHERE w < 5", **options), tmp_path)
    assert ("zq" in page, "sales" in page) == (False, True)


def test_warnings_name_nobody(con, tmp_path):
    table = "SELECT coalesce(['zq a', 'ZQ A'][i], 'other') AS x, i % 2 AS y FROM range(40) AS t(i)"
    model = fit(con, table)
    assert "zq a" in model.describe().warnings[0]
    assert "zq" not in shown(model, tmp_path)


def test_a_rule_lists_no_rare_level(con, tmp_path):
    con.execute("""CREATE TABLE t AS SELECT i, ['zq', 'b', 'c', 'd'][1 + i % 4] AS a, sin(i) AS x,
                   (a < 'd' AND a <> 'b') <> (x > 0) AS y FROM range(1200) AS t(i)""")
    model = nbsql.fit(
        con, "m", "SELECT * REPLACE (if(a = 'zq', 'c', a) AS a) FROM t", "y", exclude=["i"]
    )
    model.forget("SELECT * REPLACE ('c' AS a) FROM t WHERE a IN ('zq', 'c') AND i > 4")
    assert any("'c'" in rule.conditions for rule in model.describe().rules)
    assert "&#39;c&#39;" not in shown(model, tmp_path)


def test_a_rules_edge_needs_a_common_bin_on_each_side():
    kind, columns = Binned([10, 20, 30]), [Column("x", "DOUBLE")]
    common = ["(-inf, 10]", "(10, 20]"]
    assert [kind.vouches_for(columns, common, edge) for edge in (5, 10, 15, 25)] == [
        False,
        True,
        False,
        False,
    ]


def test_min_rows_is_checked(staff, tmp_path):
    with pytest.raises(nbsql.OptionError, match="min_rows"):
        fit(staff, "staff", features=["team"]).report(tmp_path / "r.html", min_rows=0)
    assert not list(tmp_path.iterdir())


def test_bins_that_are_drawn_together_name_no_edge_of_a_hidden_one():
    kind, column = Binned([1, 2, 3, 4, 5, 999]), Column("x", "DOUBLE")
    names = kind.spoken([column], kind.names(column)[:5], most=2)
    assert names == ["up to 3"] * 3 + ["3 to 5"] * 2
