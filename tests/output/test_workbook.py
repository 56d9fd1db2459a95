"""Results as a workbook, read back by another library."""

from datetime import datetime, time

import openpyxl
import pytest

from nbsql.errors import OutputError
from nbsql.output import write_file
from nbsql.sql import Session, Sql, literal

TEXTS = ["=1+1", "{=A1}", "007", "https://example.com", "2024-02-01", " é ", "<r><t>&</t></r>"]


def written(con, tmp_path, query):
    write_file(Session(con), Sql(query), tmp_path / "result.xlsx")
    return list(openpyxl.load_workbook(tmp_path / "result.xlsx").active.iter_rows())


def test_text_stays_text(con, tmp_path):
    rows = written(con, tmp_path, f'SELECT unnest({literal(TEXTS)}) AS "=name"')
    assert [(cell.value, cell.data_type, cell.hyperlink) for [cell] in rows] == [
        (text, "s", None) for text in ["=name", *TEXTS]
    ]


def test_values_keep_their_types_where_a_spreadsheet_can_hold_them(con, tmp_path):
    con.execute("SET TimeZone = 'Asia/Tokyo'")
    values = {
        "5": 5,
        "0.25": 0.25,
        "'nan'::DOUBLE": None,
        "true": True,
        "1234567890123456789": "1234567890123456789",
        "DATE '2024-02-01'": datetime(2024, 2, 1),
        "DATE '1850-02-01'": "1850-02-01",
        "TIMESTAMPTZ '2024-02-01 10:00:00+02'": datetime(2024, 2, 1, 8),
        "TIME '18:05'": time(18, 5),
        "[1, 2]": "[1, 2]",
    }
    _, row = written(con, tmp_path, f"SELECT {', '.join(values)}")
    assert [cell.value for cell in row] == list(values.values())


@pytest.mark.parametrize(
    ("query", "limit"),
    [("FROM range(1048576)", "rows"), ("SELECT repeat('x', 32768)", "characters")],
)
def test_what_does_not_fit_is_refused_and_not_cut(con, tmp_path, query, limit):
    with pytest.raises(OutputError, match=f"at most .* {limit}"):
        written(con, tmp_path, query)
    assert list(tmp_path.iterdir()) == []
