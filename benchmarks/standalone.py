"""The macros of nbsql.sql, beside the classic model."""

from collections.abc import Iterator
from statistics import fmean

import duckdb

import nbsql
from benchmarks.harness import answers, best_of, check_agreement, print_table, public_sets, seconds
from nbsql.standalone import macro_script


def training_in_sql() -> None:
    """nb_fit and nb_predict: test error on the public sets, and time on flights"""
    con = duckdb.connect()
    con.execute(macro_script())
    for kind in ("tabular", "text"):
        if sets := public_sets(kind):
            errors = {name: _error(con, *rest) for name, *rest in sets}
            errors["**Mean**"] = fmean(errors.values())
            rows = ((name, f"{error:.2%}") for name, error in errors.items())
            print_table(f"Test error of nb_fit, {kind} sets", ("", "Error"), rows)
    for name, target, train, _ in public_sets("tabular"):
        if name == "flights":
            header = ("", "`classic`", "Macro", "Ratio")
            print_table("Flights, from Parquet", header, _times(con, target, train))


def _error(con: duckdb.DuckDBPyConnection, target: str, train: str, test: str) -> float:
    con.execute(f"CREATE OR REPLACE TABLE m AS FROM nb_fit('{train}', '{target}')")
    return con.sql(f"SELECT 1 - accuracy FROM nb_evaluate('m', '{test}')").fetchall()[0][0]


def _times(con: duckdb.DuckDBPyConnection, target: str, train: str) -> Iterator[list[str]]:
    def row(job: str, classic: float, macro: float) -> list[str]:
        return [job, seconds(classic), seconds(macro), f"{macro / classic:.1f}"]

    fit = f"CREATE OR REPLACE TABLE m AS FROM nb_fit('{train}', '{target}')"
    options = {"method": "classic", "replace": True}
    classic, model = best_of(lambda: nbsql.fit(con, "classic", train, target, **options))
    yield row("Fit", classic, best_of(lambda: con.execute(fit))[0])
    classic, _ = best_of(lambda: answers(model.predict(train)))
    macro, found = best_of(lambda: answers(con.sql(f"FROM nb_predict('m', '{train}')")))
    check_agreement(found, answers(nbsql.import_model(con, "m").predict(train)), 1e-9)
    yield row("Predict", classic, macro)
