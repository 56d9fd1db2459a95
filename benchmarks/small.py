"""Small inputs, where the time to plan a query is all there is."""

from collections.abc import Iterator

import nbsql
from benchmarks import data
from benchmarks.harness import best_of, print_table, run_cli, seconds
from benchmarks.race import connect


def small() -> None:
    """Small inputs: 20 columns, 5 classes, in a warm process"""
    print_table(small.__doc__, ("", "Time", "Budget"), _rows())


def _rows() -> Iterator[tuple[str, str, str]]:
    con = connect()
    for name, rows in (("hundred", 100), ("thousand", 1_000)):
        con.read_parquet(data.table_file(rows, 5, levels=(2, 3, 5, 8, 12) * 2)).create(name)
    fit, model = best_of(
        lambda: nbsql.fit(con, "m", "hundred", "label", method="classic", replace=True), 10
    )
    yield "Classic fit, 100 rows", seconds(fit), "100 ms"
    yield (
        "Predict, 100 rows",
        seconds(best_of(lambda: model.predict("hundred").fetchall(), 10)[0]),
        "20 ms",
    )
    macro, _ = best_of(lambda: con.execute("FROM nb_m.predict('hundred')").fetchall(), 10)
    yield "SQL `predict`, 100 rows", seconds(macro), ""
    row = con.table("hundred").to_arrow_table().to_pylist()[0]
    yield "`predict_one`", seconds(best_of(lambda: model.predict_one(row), 20)[0]), "5 ms"
    fit, model = best_of(lambda: nbsql.fit(con, "m", "thousand", "label", replace=True))
    yield "Auto fit, 1,000 rows", seconds(fit), "1 s"
    yield (
        "Auto predict, 1,000 rows",
        seconds(best_of(lambda: model.predict("thousand").fetchall())[0]),
        "",
    )
    yield "Auto `predict_one`", seconds(best_of(lambda: model.predict_one(row), 20)[0]), "5 ms"
    yield "`nbsql --help`, a new process", seconds(best_of(lambda: run_cli("--help"))[0]), ""
