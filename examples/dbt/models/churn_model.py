"""Fits the model into the schema nb_churn. dbt stores what it returns: the columns, ranked."""

import nbsql


def model(dbt, session):
    dbt.config(materialized="table")
    fitted = nbsql.fit(session, "churn", dbt.ref("customers"), target="churned", replace=True)
    return fitted.importance()
