"""A nightly job: load the day's files, score the new customers, learn from the outcomes.

    python nightly.py shop.duckdb 2027-01-02 prospects.csv outcomes.csv

It is one transaction, so a failed run changes nothing; and a day that is done is skipped, so it
is always safe to run again. The first run fits the model.
"""

import argparse
import logging

import duckdb

import nbsql

log = logging.getLogger("nightly")


def run_night(con, day, prospects, outcomes):
    con.execute("CREATE TABLE IF NOT EXISTS nights (day DATE PRIMARY KEY)")
    if not con.execute("INSERT OR IGNORE INTO nights VALUES (?) RETURNING day", [day]).fetchall():
        log.info("%s is done already", day)
        return

    con.execute("CREATE OR REPLACE TABLE prospects AS FROM read_csv(?)", [prospects])

    first_night = "churn" not in nbsql.models(con)
    if first_night:
        nbsql.fit(con, "churn", outcomes, target="churned", exclude=["id"])

    con.execute("CREATE TABLE IF NOT EXISTS risks (day DATE, id VARCHAR, risk DOUBLE)")
    con.execute(
        "INSERT INTO risks SELECT ?, id, nb_churn.probability(p, 'yes') FROM prospects AS p", [day]
    )

    if not first_night:
        # The batch id also guards against the same day being learnt by hand.
        nbsql.load(con, "churn").update(outcomes, batch=day)


def main():
    parser = argparse.ArgumentParser(description="Score new customers and learn from outcomes.")
    for name in ("database", "day", "prospects", "outcomes"):
        parser.add_argument(name)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(name)s: %(message)s")

    try:
        with duckdb.connect(arguments.database) as con:
            con.begin()
            run_night(con, arguments.day, arguments.prospects, arguments.outcomes)
            con.commit()
    except (nbsql.NbsqlError, duckdb.Error) as error:
        raise SystemExit(f"Nothing was changed. {error}") from error


if __name__ == "__main__":
    main()
