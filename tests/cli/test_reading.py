"""The flags for reading files, and what the shell leaves to the program."""

import os
from types import SimpleNamespace

import click
import openpyxl
import pytest
from click.testing import CliRunner

from nbsql.cli import main

ROWS = "".join(f"{n % 2 * 10 + n / 100},{'ab'[n % 2]}\n" for n in range(20))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_no_header_and_a_workbook_as_output(folder):
    (folder / "train.csv").write_text(ROWS)
    (folder / "new.csv").write_text("0.1\n10.1\n")
    command = ["classify", "train.csv", "new.csv", "-t", "column2", "--method", "classic"]
    assert "--no-header" in CliRunner().invoke(main, command).output
    assert CliRunner().invoke(main, [*command, "--no-header", "-o", "r.xlsx"]).exit_code == 0
    rows = [row[:2] for row in openpyxl.load_workbook("r.xlsx").active.values]
    assert rows == [("column1", "prediction"), (0.1, "a"), (10.1, "b")]


def test_a_quoted_glob_is_one_source_on_windows_too(folder, monkeypatch, capsys):
    (folder / "1.csv").write_text("x,y\n" + ROWS)
    (folder / "2.csv").write_text("x,y\n10.1,\n0.1,a\n")
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**{**vars(os), "name": "nt"}))
    monkeypatch.setattr("sys.argv", ["nbsql", "classify", "*.csv", "-t", "y", "-q"])
    main(standalone_mode=False)
    assert [line[:6] for line in capsys.readouterr().out.splitlines()[1:]] == ["10.1,b"]
