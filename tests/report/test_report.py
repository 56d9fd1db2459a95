"""The report's figures, against explain, predict_proba and scikit-learn."""

import math
import re
import shutil
import subprocess
import sys
from datetime import date

import duckdb
import pytest
from markupsafe import escape

import nbsql
from nbsql.report import write_report
from nbsql.report.page import _contents
from nbsql.sources import open_source
from nbsql.storage import stored_model
from tests.conftest import ROOT

pytest.importorskip("matplotlib")

CUSTOMERS = str(ROOT / "examples" / "customers.csv")


def contents(model, holdout=None, min_rows=5, **decision):
    stored = stored_model(model)
    with stored.session() as session:
        rows = holdout and open_source(session, holdout)
        return _contents(session, stored, rows, min_rows, **decision)


def marks(nomogram):
    return {axis.name: dict(axis.marks) for axis in nomogram.axes}


def written(model, tmp_path, holdout=None, **options):
    write_report(model, tmp_path / "report.html", holdout, **options)
    return " ".join((tmp_path / "report.html").read_text(encoding="utf-8").split())


@pytest.fixture
def mixed(con):
    con.execute("""
        CREATE TABLE mixed AS
        SELECT
            i % 3 AS three, i % 3 = 0 AS two,
            ['a', 'b', 'c', 'd'][1 + (i % 3 + i % 7 // 4)] AS level,
            (i % 3) * 2 + 3 * sin(i) AS x, (i % 3 + i % 5) AS n, (i % 3 * (i % 4)) AS m,
            DATE '2024-01-01' + (i % 3 * 40 + i % 101)::INTEGER AS day,
            ['red', 'green', 'blue'][1 + i % 3] || ' thing ' || ['red', 'old'][1 + i % 2] AS words,
            string_split(words, ' ') AS tags, MAP([level], [2]) AS amounts
        FROM range(600) AS t(i)
    """)
    return con


def test_points_are_the_textbook_log_odds(con):
    con.execute("""CREATE TABLE t AS FROM (VALUES ('a', 'no'), ('a', 'no'), ('b', 'no'),
                   ('a', 'yes'), ('b', 'yes')) AS t(x, y)""")
    [nomogram] = contents(nbsql.fit(con, "m", "t", target="y", method="classic"), min_rows=1)[
        "nomograms"
    ]
    assert (nomogram.label, nomogram.start) == ("yes", pytest.approx(100 * math.log(2 / 3)))
    expected = {"a": 100 * math.log(0.5 / 0.6), "b": 100 * math.log(0.5 / 0.4)}
    assert marks(nomogram) == {"x": pytest.approx(expected)}


@pytest.mark.parametrize(
    ("column", "kind", "cell"),
    [
        ("level", "categorical", str),
        ("x", "gaussian", float),
        ("x", "kde", float),
        ("x", nbsql.Binned([1, 3], labels=["0", "2", "4"]), float),
        ("n", "poisson", float),
        ("m", "bernoulli", lambda label: int(label == "present")),
        ("day", "gaussian", str),
        (
            "day",
            nbsql.Binned([2], part="month"),
            lambda m: date(2024, 1 + (m != "January to February") * 5, 1),
        ),
        ("words", nbsql.Text(), str),
        ("words", nbsql.Text(model="bernoulli"), lambda label: label.replace("(any value)", "")),
        ("tags", "multinomial", lambda label: [label]),
        ("amounts", "complement", lambda label: {label: 1}),
    ],
)
def test_points_add_up_to_the_models_probability(mixed, tmp_path, column, kind, cell):
    model = nbsql.fit(
        mixed, "m", "mixed", target="two", features=[column], kinds={column: kind}, method="classic"
    )
    [nomogram] = contents(model, min_rows=1)["nomograms"]
    points = marks(nomogram)[column]
    assert len(points) > 1
    start = nomogram.start + points.pop("(any value)", 0)
    for label, own in points.items():
        expected = model.predict_one({column: cell(label)}).probabilities[True]
        assert 1 / (1 + math.exp(-(start + own) / 100)) == pytest.approx(expected)
    assert written(model, tmp_path, min_rows=1).count("<svg") == 3


def test_totals_of_many_classes_give_their_probabilities(mixed):
    model = nbsql.fit(
        mixed, "m", "mixed", target="three", features=["level", "x"], method="classic"
    )
    nomograms = contents(model)["nomograms"]
    row = {name: next(iter(points)) for name, points in marks(nomograms[0]).items()}
    odds = {
        each.label: math.exp((each.start + sum(marks(each)[n][v] for n, v in row.items())) / 100)
        for each in nomograms
    }
    shares = {label: own / sum(odds.values()) for label, own in odds.items()}
    assert shares == pytest.approx(model.predict_one(row).probabilities)


def test_a_columns_bins_and_trend_share_one_line(con):
    model = nbsql.fit(con, "m", CUSTOMERS, target="churned", features=["weekly_logins"])
    assert any(each.kind.name == "gaussian" and each.weight for each in model.record.plan.features)
    [nomogram] = contents(model)["nomograms"]
    [axis] = nomogram.axes
    for label, points in axis.marks:
        row = {"weekly_logins": None if label == "(missing)" else label}
        expected = model.predict_one(row).probabilities["yes"]
        assert 1 / (1 + math.exp(-(nomogram.start + points) / 100)) == pytest.approx(expected)


@pytest.mark.parametrize("target", ["two", "three"])
def test_without_interactions_the_nomogram_is_exact(con, tmp_path, target):
    con.execute("""
        CREATE TABLE t AS
        SELECT
            ['a', 'b', 'c', NULL][1 + i % 4] AS level, i * 7 % 61 AS n, round(3 * sin(i), 2) AS x,
            i % 4 / 2 + n / 30 + x * x / 4 + 2 * sin(i * i) AS z, z > 3 AS two,
            (z > 2)::INT + (z > 4)::INT AS three
        FROM range(1500) AS t(i)
    """)
    model = nbsql.fit(con, "m", "t", target, features=["level", "n", "x"], interactions=False)
    nomograms = contents(model, positive=True)["nomograms"]
    axes = marks(nomograms[0])
    assert set(axes) == {"level", "n", "x"}

    def cell(label):
        """A bin's name ends in a number that is in it, but for `over 3`."""
        if label == "(missing)" or label.isalpha():
            return None if label == "(missing)" else label
        return float(re.findall(r"-?[\d.]+", label)[-1]) + label.startswith("over")

    for step in range(12):
        row = {name: list(points)[step % len(points)] for name, points in axes.items()}
        odds = {False: 1.0} if target == "two" else {}
        for each in nomograms:
            total = each.start + sum(marks(each)[name][label] for name, label in row.items())
            odds[each.label] = math.exp(total / 100)
        [(expected,)] = (
            model.predict_proba({name: cell(label) for name, label in row.items()})
            .select("probabilities")
            .fetchall()
        )
        assert {k: own / sum(odds.values()) for k, own in odds.items()} == pytest.approx(expected)
    assert "leave out what columns say together" not in written(model, tmp_path)


def test_rules_are_listed_and_the_nomogram_says_that_it_omits_them(con, tmp_path):
    con.execute("""CREATE TABLE t AS SELECT ['p', 'q'][1 + i % 2] AS a, sin(i) AS b, i % 7 AS c,
                   ((a = 'p') <> (b > 0)) OR c = 0 AS y FROM range(900) AS t(i)""")
    model = nbsql.fit(con, "m", "t", target="y")
    page = written(model, tmp_path)
    assert str(escape(model.describe().rules[0].conditions)) in page
    assert "leave out what columns say together" in page
    assert "rules 1" not in page


@pytest.mark.parametrize("name", ["every_kind", "auto", "many_classes"])
def test_models_of_format_1_are_reported(tmp_path, name):
    copy = shutil.copy(ROOT / "tests/fixtures/format-1/models.duckdb", tmp_path)
    with duckdb.connect(copy) as con:
        model = nbsql.load(con, name)
        page = written(model, tmp_path, f"{name}_rows", min_rows=1)
        assert model.describe().features[0].name in page
        assert ("(joint)" in page) == (name == "auto")


def test_points_lie_on_scikit_learns_curves(con):
    metrics = pytest.importorskip("sklearn.metrics")
    model = nbsql.fit(con, "m", CUSTOMERS, target="churned", method="classic")
    scored = model.predict(CUSTOMERS, positive="yes").select("churned = 'yes', probability")
    truth, probability = zip(*scored.fetchall(), strict=True)
    fpr, tpr, _ = metrics.roc_curve(truth, probability, drop_intermediate=False)
    holdout = contents(model, CUSTOMERS)["holdout"]
    [curve] = holdout.curves
    points = list(zip(curve.false_positives, curve.true_positives, strict=True))
    assert curve.area == pytest.approx(metrics.roc_auc_score(truth, probability))
    assert set(points) <= set(zip(fpr, tpr, strict=True))
    assert points[-1] == (1, 1)
    assert 50 < len(points) <= 200 < len(fpr)
    precision, recall, _ = metrics.precision_recall_curve(truth, probability)
    drawn = zip(curve.precisions, curve.true_positives, strict=True)
    assert set(drawn) <= set(zip(precision, recall, strict=True))
    expected = metrics.average_precision_score(truth, probability)
    assert curve.average_precision == pytest.approx(expected)
    ranked = [is_yes for _, is_yes in sorted(zip(probability, truth, strict=True), reverse=True)]
    gains = [sum(ranked[: round(share * len(truth))]) / sum(truth) for share in curve.flagged]
    assert curve.true_positives == pytest.approx(gains)
    prior = [sum(truth) / len(truth)] * len(truth)
    assert holdout.baseline.log_loss == pytest.approx(metrics.log_loss(truth, prior))


def test_the_positive_class_is_the_rarer_of_two_unless_named(con, tmp_path):
    rows = "SELECT i % 7 AS x, CASE WHEN i % 7 + i % 3 > 6 THEN 'bad' ELSE 'good' END AS y"
    rows += " FROM range(210) AS t(i)"
    model = nbsql.fit(con, "m", rows, "y", method="classic")
    for named, label in ((None, "bad"), ("good", "good")):
        shown = contents(model, rows, positive=named)
        assert [each.label for each in (*shown["holdout"].curves, *shown["nomograms"])] == [
            label
        ] * 2
    confusion = contents(model, rows, threshold=0)["holdout"].model.confusion
    assert confusion == {"bad": {"bad": 30}, "good": {"bad": 180}}
    with pytest.raises(nbsql.OptionError, match="not a class"):
        written(model, tmp_path, positive="ugly")
    page = written(model, tmp_path, rows, threshold=0)
    assert "catches <b>100.0%</b> of that class, and <b>14.3%</b> of the flags" in page


@pytest.mark.parametrize("options", [{}, {"weight": "n"}, {"features": ["x"]}])
def test_training_rows_are_not_called_a_holdout(mixed, tmp_path, options):
    """The halves have classes of the same sizes, so only their values tell them apart."""
    first, second = "FROM mixed WHERE rowid < 300", "FROM mixed WHERE rowid >= 300"
    options = {"features": ["level", "x"], "method": "classic", **options}
    model = nbsql.fit(mixed, "m", first, "two", **options)
    assert not contents(model, second)["holdout"].is_training
    page = written(model, tmp_path, f"{first} ORDER BY x")
    assert "the figures flatter it" in page
    assert "holdout" not in page


def test_drift_is_shown_for_rows_without_labels_too(con, tmp_path):
    model = nbsql.fit(con, "m", CUSTOMERS, "churned", method="classic", features=["plan", "age"])
    page = written(model, tmp_path, f"SELECT age, plan || '2' AS plan FROM '{CUSTOMERS}'")
    assert "have no labels" in page
    rows = re.findall(r"<tr>(.*?)</tr>", page[page.index('id="drift"') :])[1:3]
    assert [re.sub("<.*?>", " ", row).split()[::5] for row in rows] == [
        ["plan", "yes"],
        ["age", "no"],
    ]


def test_distributions_are_shares_of_each_class(mixed):
    kinds = {"x": nbsql.Binned(bins=100)}
    model = nbsql.fit(
        mixed, "m", "mixed", target="two", features=["level", "x"], kinds=kinds, method="classic"
    )
    shown = {
        each.topic.name: dict(each.drawn()) for each in contents(model, min_rows=1)["distributions"]
    }
    query = "SELECT level, count(*) / 200 FROM mixed WHERE two GROUP BY level"
    found = {level: shares[1] for level, shares in shown["level"].items()}
    assert found == {"c": 0, "d": 0, **dict(mixed.sql(query).fetchall())}
    assert len(shown["x"]) == 25
    assert [*map(sum, zip(*shown["x"].values(), strict=True))] == pytest.approx([1, 1])


def test_a_big_model_is_cut_and_says_so(con, tmp_path):
    columns = ", ".join(f"(i % 120 + i % {n + 2}) % 3 AS c{n}" for n in range(24))
    con.execute(f"""CREATE TABLE t AS SELECT 'k' || i % 120 AS y, 'v' || i % 6000 AS code,
                    {columns} FROM range(12000) AS t(i)""")
    kinds = dict.fromkeys(["code", *(f"c{n}" for n in range(24))], "categorical")
    model = nbsql.fit(con, "m", "t", target="y", kinds=kinds, method="classic")
    page = written(model, tmp_path, "FROM t LIMIT 240", min_rows=1)
    for cut in (
        "20 of 25 columns",
        "6 largest of 120",
        "100 largest of 120",
        "10 commonest of 6,000",
    ):
        assert cut in page
    assert len(page) < 3_000_000


def test_without_a_holdout_it_says_how_to_get_metrics(con, tmp_path):
    model = nbsql.fit(con, "m", CUSTOMERS, target="churned")
    page = written(model, tmp_path)
    assert "No holdout was given" in page
    assert f"{model.record.plan.estimated_accuracy:.1%}" in page


def test_impossible_values_and_unknown_labels(con, tmp_path):
    con.execute("CREATE TABLE t AS FROM (VALUES ('a', 'c', 0), ('b', 'd', 1)) AS t(x, z, y)")
    model = nbsql.fit(con, "m", "t", target="y", method="classic", alpha=0, features=["x", "z"])
    page = written(
        model, tmp_path, "FROM (VALUES ('a', 'd', 0), ('a', 'c', 7)) AS t(x, z, y)", min_rows=1
    )
    for phrase in ("+∞", "(undetermined)", "training never saw", "A curve needs"):
        assert phrase in page


def test_files_are_not_lost(con, tmp_path):
    model = nbsql.fit(con, "m", CUSTOMERS, target="churned", method="classic", features=["plan"])
    path = tmp_path / "holdout.csv"
    path.write_text(rows := "plan,churned\npro,yes\n")
    with pytest.raises(nbsql.OutputError, match="exists already"):
        write_report(model, path)
    with pytest.raises(nbsql.OutputError, match="is an input"):
        write_report(model, path, path, overwrite=True)
    with pytest.raises(nbsql.ColumnError, match="plan"):
        write_report(model, path, "SELECT 'yes' AS churned", overwrite=True)
    assert [each.read_text() for each in tmp_path.iterdir()] == [rows]


def test_a_read_only_database_is_enough_and_is_left_clean(tmp_path):
    with duckdb.connect(tmp_path / "m.duckdb") as con:
        nbsql.fit(con, "m", CUSTOMERS, target="churned", method="classic", features=["plan"])
    with duckdb.connect(tmp_path / "m.duckdb", read_only=True) as con:
        assert "ROC curve" in written(nbsql.load(con, "m"), tmp_path, CUSTOMERS)
        assert not con.sql("FROM duckdb_tables() WHERE temporary").fetchall()


def test_without_matplotlib_only_the_report_is_refused(tmp_path):
    script = f"""
import sys; sys.modules["matplotlib"] = None
import duckdb, nbsql
model = nbsql.fit(duckdb.connect(), "m", {CUSTOMERS!r}, target="churned", method="classic")
print(model._repr_html_())
assert "nbsql.report" not in sys.modules
from nbsql.report import write_report
write_report(model, {str(tmp_path / "report.html")!r})
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT)
    assert "churned" in done.stdout
    assert "DependencyError" in done.stderr
    assert "`report` extra" in done.stderr


def test_the_notebook_summary_is_short(con):
    rows = "SELECT 'k' || i % 30 AS y, 'v' || i % 60 AS x FROM range(300) AS t(i)"
    summary = nbsql.fit(con, "m", rows, target="y", method="classic")._repr_html_()
    assert "and 22 more classes" in summary
    assert "gives the label away" in summary
