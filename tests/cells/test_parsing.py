"""A cell means the same in a typed column, in text and in a macro, under any settings."""

from datetime import datetime

import duckdb
import pytest

import nbsql
from nbsql.cells import as_number, as_time
from nbsql.cells.notation import Notation
from nbsql.sql import Column, Sql, literal

SETTINGS = "SET TimeZone = 'Asia/Tokyo'; SET default_collation = 'nocase'; SET integer_division = 1"


@pytest.fixture(scope="module")
def meaning():
    """What a table's cell and a macro's argument both come to."""
    con = duckdb.connect()
    con.execute(SETTINGS)

    def meaning(cell, trained_type, **notation):
        trained = Column("x", trained_type, str(Notation(**notation)))
        read = as_time if trained.family == "time" else as_number
        con.execute(f"CREATE OR REPLACE TABLE t AS SELECT {literal(cell)} AS x")
        con.execute(f"CREATE OR REPLACE MACRO m(x) AS {read(Sql('x'), trained, None)}")
        given = Column("x", str(con.table("t").types[0]))
        [(typed, in_macro)] = con.sql(
            f"SELECT {read(Sql('x'), trained, given)}, m(x) FROM t"
        ).fetchall()
        assert typed == in_macro
        return typed

    return meaning


@pytest.mark.parametrize("trained", ["DOUBLE", "TIMESTAMP", "TIME"])
@pytest.mark.parametrize(
    "marker", ["", "n/a", " N/A\t", "NULL", "None", "?", "-", r"\N", "#DIV/0!"]
)
def test_markers_are_missing(meaning, trained, marker):
    assert meaning(marker, trained) is None


@pytest.mark.parametrize("trained", ["TIMESTAMP", "TIMESTAMPTZ", "DATE"])
@pytest.mark.parametrize(
    "cell",
    [
        Sql("TIMESTAMP '2024-02-01 08:00:00'"),
        Sql("TIMESTAMP_NS '2024-02-01 08:00:00'"),
        Sql("TIMESTAMPTZ '2024-02-01 10:00:00+02'"),
        "2024-02-01 08:00",
        "2024-02-01T08:00:00Z",
        "2024-02-01 08:00:00 UTC",
        "2024-02-01T10:00+02:00",
        "2024-02-01 03:00:00 -0500",
        "2024-02-01 09:00:00 Europe/Paris",
    ],
)
def test_times_are_read_in_utc(meaning, trained, cell):
    assert meaning(cell, trained) == datetime(2024, 2, 1, 8)


@pytest.mark.parametrize(
    ("cell", "notation", "value"),
    [
        ("($1,489.66)", {"unit": "$"}, -1489.66),
        ("-USD 5", {"unit": "$"}, -5),
        (" $ -   ", {"unit": "$"}, 0),
        ("IDR 5000", {}, 5000),
        ("12,34,567.5", {}, 1234567.5),
        ("1'234.50-", {}, -1234.5),
        ("CHF 12.-", {}, 12),
        ("5.25 DR", {}, -5.25),
        ("5.25 CR", {"minus": "CR"}, -5.25),
        ("21.5 %", {"unit": "%"}, 21.5),
        ("−1 234,5 €", {"decimal": ",", "unit": "€"}, -1234.5),
        ("1,5E-03", {"decimal": ","}, 0.0015),
        ("1.234", {"decimal": ","}, 1234),
        ("1.5", {"decimal": ","}, 1.5),
        (1.234, {"decimal": ","}, 1.234),
    ],
)
def test_text_is_read_as_training_spelt_it(meaning, cell, notation, value):
    assert meaning(cell, "DOUBLE", plain=False, **notation) == value


@pytest.mark.parametrize(
    ("cell", "notation", "value"),
    [
        ("01/02/2024", {"order": "dmy"}, "2024-02-01"),
        ("1-2-24 1:05 p.m.", {"order": "mdy"}, "2024-01-02 13:05"),
        ("01.02.2024, 10:00", {"order": "mdy"}, "2024-02-01 10:00"),
        ("14-Oct-49", {}, "1949-10-14"),
        ("29 Feb 00", {}, "2000-02-29"),
        ("Tuesday, Sept. 3rd, 2024 at 9am", {}, "2024-09-03 09:00"),
        ("01JAN2024:10:00:00", {}, "2024-01-01 10:00"),
        ("Mon Apr 06 22:19:45 PDT 2009", {}, "2009-04-07 05:19:45"),
        ("10/Oct/2000:13:55:36 -0730", {}, "2000-10-10 21:25:36"),
        ("Thu, 1 Feb 2024 10:00:00 GMT+2", {}, "2024-02-01 08:00"),
        ("2024.02.01 10:00 PM", {}, "2024-02-01 22:00"),
        ("2024年2月1日", {}, "2024-02-01"),
        ("490201", {"format": "%y%m%d"}, "1949-02-01"),
        ("2024 10 +02", {"format": "%Y %H %z"}, "2024-01-01 08:00"),
    ],
)
def test_written_dates(meaning, cell, notation, value):
    found = meaning(cell, "TIMESTAMP", plain=False, last_year=2037, **notation)
    assert found == datetime.fromisoformat(value)


@pytest.mark.parametrize(
    "cell", ["18:05", "6:05 PM", "6:05\u202fPM", "18:05:00.000000000", Sql("TIME '18:05'")]
)
def test_times_of_day(meaning, cell):
    assert meaning(cell, "TIME") == datetime(1970, 1, 1, 18, 5)


@pytest.mark.parametrize(
    ("cell", "trained", "notation"),
    [
        ("tall", "DOUBLE", {}),
        ("1,234", "DOUBLE", {}),
        ("5 €", "DOUBLE", {"plain": False, "unit": "$"}),
        ("5%", "DOUBLE", {"plain": False}),
        ("01/02/03", "DATE", {}),
        ("2024-02-01 10:00:00 PM", "DATE", {}),
        ("2024-02-01 10:00:00 No/Where", "DATE", {}),
        ("01/02/2024", "DATE", {"plain": False}),
        ("02/13/2024", "DATE", {"plain": False, "order": "dmy"}),
        ("13/02/2024 25:00", "DATE", {"plain": False, "order": "dmy"}),
    ],
)
def test_what_cannot_be_read_is_named(meaning, cell, trained, notation):
    with pytest.raises(duckdb.Error, match=f"Column 'x' must hold .*, not '{cell}'"):
        meaning(cell, trained, **notation)


@pytest.mark.parametrize(
    "notation",
    ["x", "[]", '{"unit": "\'); --"}', '{"last_year": "1"}', '{"sql": 1}', '{"order": null}'],
)
def test_a_strange_notation_is_refused(notation):
    with pytest.raises(nbsql.ModelError, match="notation"):
        as_number(Sql("x"), Column("x", "DOUBLE", notation), None)


def test_a_marker_is_missing_in_every_interface(con):
    con.execute("CREATE TABLE t AS FROM (VALUES (1.5, 'a'), (2, 'a'), (3, 'a'), (9, 'b')) v(x, y)")
    model = nbsql.fit(con, "m", "t", "y", method="classic")
    con.execute("CREATE TABLE new AS SELECT 'n/a' AS x")
    assert model.predict_one({"x": "n/a"}).probability == pytest.approx(0.75)
    for scored in (model.predict("new"), con.sql("FROM nb_m.predict('new')")):
        assert scored["probability"].fetchall() == [(pytest.approx(0.75),)]
