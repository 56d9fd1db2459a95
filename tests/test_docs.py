"""The manual's examples run, in order within each page, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import nbsql

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"(<!-- not run -->\n)?^```(python|sql|console)\n(.*?)^```", re.M | re.S)


def examples(page):
    return [(kind, code) for skip, kind, code in BLOCK.findall(page.read_text()) if not skip]


def run_commands(block):
    """The output of each `$ ` line, which must succeed."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command in re.findall(r"^\$ (?:uv run (?:--no-dev )?)?((?:.*\\\n)*.*)", block, re.M):
        done = subprocess.run(
            command, shell=True, capture_output=True, text=True, env=os.environ | {"PATH": path}
        )
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        yield done.stdout


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    """An example fails by raising an error, or by its exit status."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"con": duckdb.connect()}
    for kind, code in examples(page):
        if kind == "python":
            exec(compile(code, page.name, "exec"), names)
        elif kind == "sql":
            code = re.sub(r"^\.read (.*)", lambda m: (ROOT / m[1]).read_text(), code, flags=re.M)
            for statement in duckdb.extract_statements(code):
                names["con"].execute(statement).fetchall()
        else:
            assert list(run_commands(code)), "A console example has no command."


def test_the_readme_shows_real_output(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    _, block = examples(ROOT / "README.md")[0]
    [printed] = run_commands(block)
    shown = re.findall(r"^(C\d+) .* (yes|no) +([\d.]+)$", block, re.M)
    found = re.findall(r"^(C\d+),.*,(yes|no),([\d.]+)$", printed, re.M)
    assert [row[:2] for row in shown] == [row[:2] for row in found] != []
    assert [float(row[2]) for row in shown] == pytest.approx(
        [float(row[2]) for row in found], abs=0.05
    )


def test_the_recipe_for_a_large_attached_model_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    messages = "SELECT ['hello', 'prize'][i % 2 + 1] || ' w' || i AS text, i % 2 AS spam"
    with duckdb.connect("shop.duckdb") as shop:
        rows = f"{messages} FROM range(6000) AS t(i)"
        nbsql.fit(shop, "spam", rows, "spam", method="classic", kinds={"text": "text"})
        assert shop.sql("SELECT unnest(weight_tables) FROM nb_spam.model").fetchall()
    blocks = BLOCK.findall((ROOT / "docs/sql.md").read_text())
    [recipe] = [code for *_, code in blocks if "search_path" in code]
    with duckdb.connect() as con:
        con.execute("CREATE TABLE inbox AS SELECT unnest(['hello', 'prize']) AS text")
        assert [row[:2] for row in con.execute(recipe).fetchall()] == [("hello", 0), ("prize", 1)]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_linked_headings_exist(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", page.read_text())
    pairs = [(page.parent / (file or page.name), anchor) for file, anchor in links]
    assert [(file, anchor) for file, anchor in pairs if anchor not in anchors(file)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_templates_exist(page):
    text = page.read_text()
    links = [page.parent / link for link in re.findall(r"\]\((?!http)([^)#]+)", text)]
    templates = [ROOT / "sql_templates" / name for name in re.findall(r"`(\w+/\w+\.sql)`", text)]
    assert [path for path in links + templates if not path.exists()] == []
