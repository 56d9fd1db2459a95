"""The commands, run in this process. What needs a process of its own is in test_cli_process.py."""

import csv
import io
import json
import math
import re
import shlex
import shutil
from collections import Counter, defaultdict
from dataclasses import fields
from pathlib import Path

import click
import duckdb
import pytest
from click.testing import CliRunner

from nbsql.cli import flags, main
from nbsql.planning import FitOptions
from nbsql.scoring import Decision
from nbsql.scoring.prediction import Outputs
from nbsql.sources import File

ROOT = Path(__file__).parents[2]

# With alpha 1: P(sun | yes) = 4/6 and P(sun | no) = 1/4, under priors of 4/6 and 2/6.
WEATHER = "sky,play\nsun,yes\nsun,yes\nsun,yes\nrain,yes\nrain,no\nrain,no\n"
YES_IF_SUN, YES_IF_RAIN = 16 / 19, 8 / 17
CLASSIC = "-t play --method classic"


def run(line, code=0, stdin=None):
    result = CliRunner().invoke(main, shlex.split(line), input=stdin, catch_exceptions=False)
    assert result.exit_code == code, result.output
    assert "Unexpected" not in result.stderr
    return result


def rows(line, **options):
    return list(csv.DictReader(io.StringIO(run(line, **options).stdout)))


def document(line):
    return json.loads(run(f"{line} --format json").stdout, parse_constant=pytest.fail)


def query(sql, file="models.duckdb"):
    with duckdb.connect(file) as con:
        return con.execute(sql).fetchall()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NBSQL_DB", raising=False)
    monkeypatch.setenv("COLUMNS", "100")
    Path("train.csv").write_text(WEATHER)
    Path("new.csv").write_text("code,price,sky\n007,1.50,sun\n008,2.00,rain\n")


@pytest.fixture
def fitted():
    run(f"fit train.csv {CLASSIC}")


def test_classify_passes_text_through_and_stores_nothing():
    first, second = rows(f"classify train.csv new.csv {CLASSIC}")
    assert (first["code"], first["price"], first["prediction"]) == ("007", "1.50", "yes")
    assert float(first["probability"]) == pytest.approx(YES_IF_SUN)
    assert float(second["probability"]) == pytest.approx(1 - YES_IF_RAIN)
    assert sorted(path.name for path in Path().iterdir()) == ["new.csv", "train.csv"]


def test_classify_fills_in_the_rows_without_a_label():
    gaps = WEATHER + "sun,\nrain,\n"
    filled = rows(f"classify - {CLASSIC}", stdin=gaps)
    assert [(row["sky"], row["play"]) for row in filled] == [("sun", "yes"), ("rain", "no")]
    whole = rows(f"classify - {CLASSIC} --all-rows --all-classes", stdin=gaps)
    assert [row["play"] for row in whole] == ["yes"] * 4 + ["no", "no", "yes", "no"]
    assert [bool(row["probability_no"]) for row in whole] == [False] * 6 + [True] * 2
    assert "--missing" in run(f"classify train.csv {CLASSIC}", 1).stderr
    marked = rows(f"classify - {CLASSIC} --missing ?", stdin=WEATHER + "sun,?\n")
    assert [row["play"] for row in marked] == ["yes"]


def test_filled_labels_keep_their_type():
    Path("n.csv").write_text(WEATHER.replace("yes", "1").replace("no", "0") + "sun,\n")
    assert [row["play"] for row in document(f"classify n.csv {CLASSIC}")] == [1]
    assert [row["play"] for row in rows(f"classify n.csv {CLASSIC}")] == ["1"]


def test_sources_and_results_in_the_database():
    query("CREATE TABLE days AS FROM read_csv('train.csv', all_varchar = true)")
    assert len(rows(f"classify days 'FROM models.days LIMIT 2' {CLASSIC}")) == 2
    assert document(f"cross-validate days {CLASSIC} --folds 2")["mean"]["baseline"] == 2 / 3
    run(f"classify days new.csv {CLASSIC} --into scored --all-classes")
    assert query("SELECT price, probabilities['yes'] FROM scored")[0] == (
        1.5,
        pytest.approx(YES_IF_SUN),
    )
    assert document("models") == []
    assert "--overwrite" in run(f"classify days new.csv {CLASSIC} --into scored", 1).stderr


def test_fit_summary():
    lines = [f"R{n},{n % 2},k,{'ab'[n % 2]}" for n in range(60)]
    Path("t.csv").write_text("\n".join(["id,leak,same,y", *lines, "R99,1,k,"]))
    result = run("fit t.csv -t y --method classic --kind leak=categorical")
    assert result.stdout == ""
    for part in ("60 used; 1 without a label", "1 categorical: leak", "same (", "100.0%", "50.0%"):
        assert part in result.stderr
    assert result.stderr.count("gives the label away") == 1
    assert "--replace" in run("fit t.csv -t y --method classic", 1).stderr
    assert run(f"fit train.csv {CLASSIC} -q").stderr == ""


def test_a_warning_shows_once():
    Path("titled.csv").write_text("Weather\n\n" + WEATHER + "sun,\n")
    assert run(f"classify titled.csv {CLASSIC}").stderr.count("Warning: Skipped") == 1


@pytest.mark.parametrize("slip", ["CAFÉ", "café.", "cafe\u0301", "ｃafé"])
def test_a_label_typed_two_ways_is_pointed_out(slip):
    Path("t.csv").write_text(f"x,y\na,café\na,café\nb,tea\nb,{slip}\n", encoding="utf-8")
    assert "look alike" in run("fit t.csv -t y --method classic").stderr


def test_kinds_take_settings():
    Path("h.csv").write_text("height,note,y\n60,a b,s\n64,a b,s\n70,c d,t\n71,c d,t\n")
    binned = "height=binned(edges=[64,71], closed=[right,left], labels=[short,medium,tall])"
    run(f"fit h.csv -t y --method classic --kind '{binned}' --kind 'note=text(ngrams=2)'")
    shares = {(s["value"], s["label"]): s["n"] for s in document("describe")["conditionals"]}
    assert (shares["short", "s"], shares["tall", "t"], shares["a b", "s"]) == (2, 1, 2)


def test_nested_outputs_are_flat_in_csv_and_nested_in_json(fitted):
    line = "predict new.csv --all-classes --top-k 5 --log-joint --log-odds --reasons 1 --prefix p_"
    row = rows(line)[0]
    assert float(row["p_probability_no"]) == pytest.approx(1 - YES_IF_SUN)
    assert (row["p_top1_class"], row["p_top2_class"]) == ("yes", "no")
    assert float(row["p_log_joint_yes"]) == pytest.approx(math.log(4 / 9))
    assert float(row["p_log_odds"]) == pytest.approx(math.log(16 / 3))
    assert row["p_reasons"] == f"sky=sun ({math.log(8 / 3):+.2f})"
    assert document(line)[0]["p_probabilities"]["yes"] == pytest.approx(YES_IF_SUN)


def test_class_columns_never_clash():
    Path("t.csv").write_text("x,y\na,Spam\na,Spam\nb,spam\n")
    [row] = rows("classify t.csv \"SELECT 'a' AS x\" -t y --method classic --all-classes")
    assert float(row["probability_Spam"]) > float(row["probability_spam_2"])
    clashing = "classify t.csv \"SELECT 'a' AS x, 1 AS probability_spam\" -t y --method classic"
    assert "--prefix" in run(f"{clashing} --all-classes", 1).stderr


def test_json_has_no_infinity():
    run(f"fit train.csv {CLASSIC} --alpha 0")
    source = "\"SELECT 'sun' AS sky, [{'a': ['nan'::DOUBLE, 1]}] AS own\""
    [row] = document(f"predict {source} --log-joint --log-odds --reasons 1")
    assert row["log_joint"] == {"no": None, "yes": pytest.approx(math.log(0.5))}
    assert (row["log_odds"], row["reasons"][0]["evidence"]) == (None, None)
    assert row["own"] == [{"a": [None, 1]}]


def test_decisions(fitted):
    def decided(options):
        return [row["prediction"] for row in rows(f"predict new.csv {options}")]

    assert decided("--min-probability 0.6") == decided("--min-margin 0.1") == ["yes", ""]
    assert decided("--cost yes:no=5") == ["yes", "yes"]
    assert decided("--priors yes=0.1,no=0.9") == ["no", "no"]
    assert document("predict new.csv --positive yes")[1]["probability"] == pytest.approx(8 / 17)


def test_set_scores_one_row(fitted):
    assert float(rows("predict --set SKY=sun")[0]["probability"]) == pytest.approx(YES_IF_SUN)
    assert float(rows("predict --set sky=")[0]["probability"]) == pytest.approx(2 / 3)
    assert "Did you mean 'sky'" in run("predict --set ski=sun", 1).stderr


def test_set_tells_an_absent_column_from_a_gap():
    Path("gaps.csv").write_text("note,z,y\n" + ",1,a\nseen,1,b\n,2,a\nseen,2,b\n" * 15)
    run("fit gaps.csv -t y")
    assert float(rows("predict --set z=1")[0]["probability"]) == pytest.approx(0.5)
    assert float(rows("predict --set note= --positive a")[0]["probability"]) > 0.9


def test_explain(fitted):
    scores = defaultdict(float)
    for line in rows("explain new.csv --keep code --rows 1"):
        scores[line["code"], line["class"]] += float(line["contribution"])
    assert scores == pytest.approx({("007", "yes"): math.log(4 / 9), ("007", "no"): -math.log(12)})
    shown = run("explain --set sky=sun --format table").stdout
    assert "Row 1: yes 84.2%" in shown
    assert re.search(r"for +sky = sun +\+0\.98 █+\n.*\(prior\) +\+0\.69 █+", shown)


def test_evaluate(fitted):
    assert document("evaluate train.csv")["accuracy"] == pytest.approx(5 / 6)
    found = {
        (r["metric"], r["class"], r["predicted"]): r["value"] for r in rows("evaluate train.csv")
    }
    assert (found["confusion", "yes", "no"], found["class_recall", "yes", ""]) == ("1", "0.75")
    shown = run("evaluate train.csv --format table").stdout
    assert re.search(r"Accuracy +83\.3% +baseline 66\.7%", shown)
    assert "Coverage" not in shown
    shown = run("evaluate train.csv --format table --min-probability 0.6").stdout
    assert re.search(r"Coverage +50\.0%", shown)
    assert "(undetermined)" in shown


def test_many_classes_and_words_stay_readable():
    lines = [f"w{n % 80} common x{n % 7},c{n % 40}" for n in range(400)]
    Path("t.csv").write_text("\n".join(["words,y", *lines]))
    run("fit t.csv -t y --method classic --kind words=text")
    for command in ("describe", "evaluate t.csv --priors uniform --min-margin 0.9"):
        shown = run(f"{command} --format table").stdout.splitlines()
        assert len(shown) < 90
        assert max(map(len, shown)) <= 100


def test_describe_agrees_with_the_rows():
    shutil.copy(ROOT / "examples/customers.csv", "c.csv")
    run("fit c.csv -t churned --method classic")
    data = list(csv.DictReader(io.StringIO(Path("c.csv").read_text())))
    gone = [row for row in data if row["churned"] == "yes"]
    found = {tuple(row.values())[:4]: row["result"] for row in rows("describe")}
    plans = Counter(row["plan"] for row in gone)
    assert float(found["prior", "", "", "yes"]) == pytest.approx(len(gone) / len(data))
    assert float(found["probability", "plan", "pro", "yes"]) == plans["pro"] / len(gone)
    mean = sum(int(row["months"]) for row in gone) / len(gone)
    assert float(found["mean", "months", "", "yes"]) == pytest.approx(mean)
    assert found["left_out", "id", "", ""] == "identifier"
    assert f"{mean:.6g}" in run("describe --format table --features months").stdout


def test_the_summary_and_describe_speak_of_columns_and_list_rules():
    lines = [f"{n // 4},{n % 2},{n // 2 % 3},{n % 2 != (n // 2 % 3 > 0)}" for n in range(480)]
    Path("t.csv").write_text("\n".join(["shop,a,b,y", *lines]))
    told = " ".join(run("fit t.csv -t y --group shop").stderr.split())
    assert re.search(r"Strongest (a, b|b, a) ", told)
    assert "grouped by shop;" in told
    assert "rules 1" not in told + run("describe --format table").stdout
    assert "Strongest rules" in run("describe --format table").stdout
    assert "rules" in {each["kind"] for each in document("describe --detail")["features"]}
    assert {"group", "rule_rows"} <= {row["item"] for row in rows("describe")}


def test_the_report_quotes_rare_values_only_on_request(fitted):
    pytest.importorskip("matplotlib")
    run("report -o few.html")
    run("report -o all.html --min-rows 1")
    assert [
        "rain" in Path(f"{name}.html").read_text().replace("train", "") for name in ("few", "all")
    ] == [False, True]


def test_labels_stay_text():
    Path("t.csv").write_text("x,y\n" + "a,=1+1\n" * 300 + "b,\x1b[2Jb\n")
    assert "\x1b" not in run("fit t.csv -t y --method classic").stderr
    assert rows("predict --set x=a")[0]["prediction"] == "'=1+1"
    assert "'=1+1" in {row["class"] for row in rows("describe")}
    for command in ("describe", "evaluate t.csv", "explain t.csv"):
        assert "\\x1b[2Jb" in run(f"{command} --format table").stdout


def test_update_forget_and_merge(fitted):
    assert "now holds 12 rows" in run("update train.csv --batch a").stderr
    assert "skipped" in run("update train.csv --batch a").stderr
    assert document("describe")["rows_since_fit"] == 6
    assert "now holds 6 rows" in run("forget train.csv").stderr
    run("fit train.csv --like play --model second")
    assert "--model" in run("predict new.csv", 1).stderr
    run("merge second")
    run("fit train.csv --db other.duckdb --like play --from models.duckdb")
    run("merge play --from other.duckdb --model play")
    run("drop second")
    assert [(row["model"], row["rows"]) for row in rows("models")] == [("play", "18")]


def test_outputs_spare_inputs(fitted):
    run("predict new.csv -o out.parquet")
    assert query("SELECT prediction FROM 'out.parquet'") == [("yes",), ("no",)]
    assert "--overwrite" in run("predict new.csv -o out.parquet", 1).stderr
    assert (
        "input" in run(f"classify train.csv new.csv {CLASSIC} -o train.csv --overwrite", 1).stderr
    )
    assert Path("train.csv").read_text() == WEATHER


def test_show_sql(fitted):
    result = run("predict new.csv --show-sql")
    assert "read_csv" in result.stderr
    assert result.stdout == run("predict new.csv").stdout
    assert "\n-- Predicting\n" in result.stderr


def test_traced_sql_has_headings_and_runs_from_a_pipe():
    Path("t.csv").write_text('x,y\na,café\na,café\nb,"\x1b[1m\nb"\n', encoding="utf-8")
    traced = run("fit t.csv -t y --method classic --show-sql").stderr
    steps = ["Reading the rows", "Counting 3 rows", "Storing the model", "Summarising the model"]
    assert [line for line in re.findall(r"^-- (.*)", traced, re.M) if line in steps] == steps
    Path("models.duckdb").unlink()
    with duckdb.connect() as con:
        con.execute(traced).fetchall()
        scored = con.sql("SELECT nb_y.probability({'x': 'b'}, ?)", params=["\x1b[1m\nb"])
        assert scored.fetchall() == [(pytest.approx(4 / 7),)]  # 1/3 * 2/3 against 2/3 * 1/4.


@pytest.mark.parametrize(
    "line",
    [
        "predict new.csv",
        "describe",
        "models",
        "update train.csv",
        "drop play",
        "import absent.nbsql",
        "fit train.csv -t absent",
        "fit absent.csv -t play",
        "fit train.csv -t play --db new.csv",
        "fit train.csv -t play --db absent/m.duckdb",
    ],
)
def test_a_failure_creates_nothing(line):
    assert run(line, 1).stderr.startswith("Error: ")
    assert sorted(path.name for path in Path().iterdir()) == ["new.csv", "train.csv"]


@pytest.mark.parametrize("name", ["nb_play.duckdb", "memory.db", "it's [1].v2.duckdb"])
def test_any_file_name_serves(name, monkeypatch):
    monkeypatch.setenv("NBSQL_DB", name)
    run(f"fit train.csv {CLASSIC}")
    assert Path(name).exists()
    assert rows("predict --set sky=sun")[0]["prediction"] == "yes"


def test_an_error_while_fetching_prints_no_rows(fitted):
    result = run("predict \"SELECT 'sun' AS sky, (range || 'x')::INT AS n FROM range(3)\"", 1)
    assert (result.stdout, result.stderr[:7]) == ("", "Error: ")


@pytest.mark.parametrize(
    "line",
    [
        "fit train.csv",
        "fit train.csv -t play --kind sky",
        "fit train.csv -t play --kind sky=gausian",
        "fit train.csv -t play --kind 'sky=binned(bin=3)'",
        "fit train.csv -t play --kind 'sky=text(ngrams=open(1))'",
        "fit train.csv -t play --priors half",
        "fit train.csv -t play --alpha -1",
        "predict",
        "predict new.csv --set sky=sun",
        "predict new.csv --cost yes=1",
        "predict new.csv -o a.csv --into a",
        "predict new.csv -o a.csv --format json",
        "explain new.csv --reasons 2",
        "export",
    ],
)
def test_usage_errors(line):
    assert "Usage:" in run(line, 2).stderr


@pytest.mark.parametrize(
    ("options", "declared"),
    [
        (FitOptions, flags.FITTING),
        (Decision, flags.DECISION),
        (Outputs, flags.OUTPUTS),
        (File, flags.READING),
    ],
)
def test_every_option_has_a_flag(options, declared):
    names = {each.name for each in fields(options)} - {"path", "verbatim"}
    assert names == {flag.name for flag in declared}


def test_docs_name_every_command_and_flag():
    words = set(re.findall(r"nbsql [\w-]+|--?[a-z][\w-]*", (ROOT / "docs/cli.md").read_text()))
    wanted = {f"nbsql {name}" for name in main.commands}
    for command in main.commands.values():
        wanted |= {o for p in command.params if isinstance(p, click.Option) for o in p.opts}
    assert wanted - words == set()


def test_every_example_in_the_help_runs():
    shutil.copytree(ROOT / "examples", "examples")
    for name in sorted(main.commands, key=lambda name: name == "drop"):
        examples = re.findall(r"^ {4}nbsql (.*)", run(f"{name} --help").stdout, re.MULTILINE)
        assert examples[-1].startswith(name)
        for example in examples:
            run(example + " --method classic" * ("--target" in example or " -t " in example))
    assert Path("report.html").exists()
    assert [row["model"] for row in rows("models --db copy.duckdb")] == ["churned"]
