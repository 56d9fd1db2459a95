"""Amounts, dates and times as people write them, and what training settles in scoring."""

from datetime import date, datetime, time

import openpyxl
import pytest

from nbsql.errors import DataError
from tests.sources.test_files import column


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["$1,489.66", "($154.26)", "-$5", "$(2.50)", "$ -"], [1489.66, -154.26, -5.0, -2.5, 0.0]),
        (["$1,490.5 ", " $766"], [1490.5, 766.0]),
        (["1 490", "-154", "2\u202f550"], [1490, -154, 2550]),
        (["1.489,66 €", "−154,26 €", "5,00- €"], [1489.66, -154.26, -5.0]),
        (["EUR 12,5", "3,25 EUR"], [12.5, 3.25]),
        (["KES 1,500.00", "KES 20"], [1500.0, 20.0]),
        (["R$ 1.234,56", "R$ 7"], [1234.56, 7.0]),
        (["1'234.50", "₹12,34,567.00"], [1234.5, 1234567.0]),
        (["12.50 CR", "3.00 DR"], [12.5, -3.0]),
        (["12.50 CR", "3.00"], [-12.5, 3.0]),
        (["21.88%", "-7 %", "n/a"], [21.88, -7.0, None]),
        (["\t-154.26", "\u00a05.5\u00a0", "\t?"], [-154.26, 5.5, None]),
        (["INV 1234", "INV 1235"], ["INV 1234", "INV 1235"]),
        (["Rp 1.200.000", "Rp 500"], [1200000, 500]),
        (["RM12.50", "RM3"], [12.5, 3.0]),
        (["R 1 200.50", "-R 5.00"], [1200.5, -5.0]),
        (["RMB 12.50"], [12.5]),
        (["RM 101", "RM 102"], ["RM 101", "RM 102"]),
        (["R 1", "R 2"], ["R 1", "R 2"]),
        (["R1.2", "R1.3"], ["R1.2", "R1.3"]),
        (["+49 151 234 567"], ["+49 151 234 567"]),
        (["$5", "€6"], ["$5", "€6"]),
        (["3,10,12", "1 2 34"], ["3,10,12", "1 2 34"]),
        (["1.2.3", "1.2.10", "2024_01"], ["1.2.3", "1.2.10", "2024_01"]),
        (["18:05:05", "8:53", "1:05 PM"], [time(18, 5, 5), time(8, 53), time(13, 5)]),
        (["6:05\u202fPM", "18h05", "18:05 Uhr", "18:05:00Z"], [time(18, 5)] * 4),
        (["Jan 5, 2024 6:05\u202fPM"], [datetime(2024, 1, 5, 18, 5)]),
        (["2024-01-15 18:05:05,123"], [datetime(2024, 1, 15, 18, 5, 5, 123000)]),
        (["18:05 15/01/2024", "15/01/2024 - 18:05"], [datetime(2024, 1, 15, 18, 5)] * 2),
        (["2024. 01. 15."], [date(2024, 1, 15)]),
        (
            ["Mon Jan 15 2024 18:05:05 GMT+0100 (Central European Standard Time)"],
            [datetime(2024, 1, 15, 17, 5, 5)],
        ),
        (["23-Nov-99", "14-Oct-49"], [date(1999, 11, 23), date(1949, 10, 14)]),
        (["20240201T101500Z"], [datetime(2024, 2, 1, 10, 15)]),
        (["01/01/2024"], [date(2024, 1, 1)]),
        (["Thu, 01 Feb 2024 10:00:00 +0200"], [datetime(2024, 2, 1, 8)]),
        (["2024-02-01 10:00 PM"], [datetime(2024, 2, 1, 22)]),
        (["2024-02-01", "2024-02-01T10:00:00Z"], [datetime(2024, 2, 1), datetime(2024, 2, 1, 10)]),
        (["ham ", "\tham", " "], ["ham", "ham", None]),
        (["ham"] * 60_000 + [" ham"], ["ham"] * 60_001),
        (["New\u00a0York", "New York"], ["New York"] * 2),
        (["a b"] * 60_000 + ["a\u00a0b"], ["a b"] * 60_001),
        (["1.5"] * 60_000 + ["(2.5)"], [1.5] * 60_000 + [-2.5]),
    ],
    ids=lambda cells: str(cells[-1]),
)
def test_spellings(read, cells, values):
    found = read(column(*cells))["x"]
    assert (found, list(map(type, found))) == (values, list(map(type, values)))


def test_a_currency_shows_that_a_comma_groups(read):
    assert read(column("$1,490", "$766"))["x"] == [1490, 766]


def test_each_column_goes_by_its_own_evidence(read):
    assert read('a,b\n"-5,14",2024.0042\n') == {"a": [-5.14], "b": [2024.0042]}


def test_a_doubtful_century_is_announced_and_can_be_chosen(read, caplog):
    read(column("14-Oct-99"))
    assert caplog.text == ""
    read(column("14-Oct-67"))
    assert "--last-year" in caplog.text
    assert read(column("14-Oct-67"), last_year=2080)["x"] == [date(2067, 10, 14)]


@pytest.mark.parametrize(
    ("training", "option", "new", "values"),
    [
        (["13/02/2024"], {}, ["02/10/2024"], [date(2024, 10, 2)]),
        (["13/02/2024"], {}, ["02/10/2024", "02/13/2024"], [date(2024, 2, 10), date(2024, 2, 13)]),
        (["01/02/2024"], {"date_format": "%m/%d/%Y"}, ["3/4/24"], [date(2024, 3, 4)]),
        (
            ["01/02/2024"],
            {"date_format": "%m/%d/%Y"},
            ["3/4/24", "13/4/24"],
            [date(2024, 4, 3), date(2024, 4, 13)],
        ),
        (["20240201"], {"date_format": "%Y%m%d"}, ["20240304"], [date(2024, 3, 4)]),
        (["1-Jan-70"], {"last_year": 2000}, ["1-Jan-05"], [date(1905, 1, 1)]),
        (["1,5"], {}, ["1.234"], [1234]),
        (["1,5"], {}, ["1.234", "1.5"], [1.234, 1.5]),
        (["1.5"], {}, ["1,234"], [1234]),
        (["$1.50"], {}, ["2 USD", "3"], [2, 3]),
        (["1.50 DR", "2.00 CR"], {}, ["3.00 CR"], [3]),
    ],
)
def test_training_settles_what_a_new_file_leaves_open(read, training, option, new, values):
    read(column(*training), **option)
    assert read(column(*new), expected=read.columns)["x"] == values


def test_a_file_in_another_locale_is_read_in_its_own(read):
    read("a,b\n1.5,2.5\n")
    assert read("a;b\n1,5;1.234\n", expected=read.columns) == {"a": [1.5], "b": [1234]}


def test_a_workbooks_own_numbers_are_never_in_doubt(read, tmp_path):
    read("x;y\n1,5;2,5\n")
    book = openpyxl.Workbook()
    for row in [["x", "y"], [1.234, "1.234"]]:
        book.active.append(row)
    book.save(tmp_path / "b.xlsx")
    assert read(None, "b.xlsx", expected=read.columns) == {"x": [1.234], "y": [1234]}


@pytest.mark.parametrize(("training", "new"), [("$1.50", "€2"), ("0.25", "25%"), ("25%", "$3")])
def test_another_unit_is_refused(read, training, new):
    read(column(training))
    with pytest.raises(DataError, match="but was learnt"):
        read(column(new), expected=read.columns)


def test_the_connections_settings_change_nothing(read):
    content = "land,n,at\nna,1,2024-02-01 10:00+02\nNA,NA,2024-02-01 10:00\nNá,3,1 Feb 49\n"
    plain = read(content)
    assert plain["land"] == ["na", None, "Ná"]
    for setting in (
        "TimeZone = 'Asia/Tokyo'",
        "default_collation = 'nocase.noaccent'",
        "integer_division = true",
        "default_null_order = 'nulls_first'",
    ):
        read.con.execute(f"SET GLOBAL {setting}")
    assert read(content) == plain
