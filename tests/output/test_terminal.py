"""Tables for a person: aligned, harmless, and no wider than the terminal."""

import io

import pytest

from nbsql.output import write_stream
from nbsql.output.terminal import bar
from nbsql.sql import Session, Sql, literal


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def printed(con, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    def lines(query, stream=None):
        stream = stream or Terminal()
        with Session(con) as session:
            write_stream(session, Sql(query), stream, "table")
        stream.seek(0)
        return stream.read().splitlines()

    return lines


def test_a_table_is_aligned_and_harmless(printed):
    query = """FROM (VALUES
        ('日本', 0.123456::DOUBLE, MAP {'a': 0.5::DOUBLE}), (chr(27) || '[2J', 12, NULL)
    ) v(name, p, ps)"""
    assert printed(query) == [
        "name           p  ps",
        "-------  -------  ---------",
        "日本      0.1235  a: 0.5000",
        r"\x1b[2J  12.0000",
    ]


@pytest.mark.parametrize("text", ["[bold]a[/bold]", "[/]", ":smile:", "a\\[b]", " a  b"])
def test_markup_stays_text(printed, text):
    assert printed(f'SELECT {literal(text)} AS "{text}"') == [text, "-" * len(text), text]


def test_a_large_table_is_cut_to_the_terminal(printed):
    fill = ", ".join(f"repeat('x ', 25) AS c{n}" for n in range(9))
    query = f"SELECT range AS id, {fill}, 'yes' AS prediction, 1 AS probability FROM range(1000)"
    lines = printed(query)
    assert max(map(len, lines)) <= 80
    assert lines[0].split() == ["id", "c7", "c8", "prediction", "probability"]
    assert lines[102:] == [
        "Showing the first 100 rows and 5 of 12 columns. For all, give --format csv."
    ]


def test_a_pipe_gets_every_column(printed):
    cells = ", ".join(f"repeat('x', 50) AS c{n}" for n in range(9))
    assert printed(f"SELECT {cells}", io.StringIO())[2].split() == ["x" * 50] * 9


def test_wide_characters_are_cut_by_their_width(printed):
    assert printed("SELECT repeat('日', 99) AS a, 1 AS n")[2] == "日" * 38 + "…  1"


def test_what_cannot_be_encoded_is_replaced(printed):
    assert printed("SELECT 'café' AS a", io.TextIOWrapper(io.BytesIO(), "ascii"))[2] == "caf?"


def test_bars():
    amounts = (0, 1, -4, 8, float("inf"))
    assert [bar(amount, 8, 4) for amount in amounts] == ["", "▌", "██", "████", "████"]
