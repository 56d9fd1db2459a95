"""Starting Spark, sending work to its executors, and bringing their errors back."""

import pickle
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from py4j.protocol import Py4JJavaError  # type: ignore[import-untyped]
from pyspark.errors import PySparkException, PySparkRuntimeError
from pyspark.sql import SparkSession

from nbsql import errors

Task = Callable[[Iterator[Any]], Iterator[Any]]
"""Turns one partition's Arrow batches into others."""

_INSTALL_ON_EXECUTORS = (
    "Install this version of nbsql[spark] for the Python that the executors use "
    "(PYSPARK_PYTHON), or send them an environment with spark-submit --archives."
)
_OUR_ERROR = re.compile(r"^nbsql\.errors\.(\w+): (.*?)\s*(?=^\tat |\Z)", re.MULTILINE | re.DOTALL)
_MISSING_PACKAGE = re.compile(r"No module named '(nbsql|duckdb|jinja2|pyarrow|pandas|numpy)\b")


def session(config: Mapping[str, Any] | None = None) -> SparkSession:
    """The running Spark session, or else a new one with these settings."""
    try:
        return SparkSession.builder.config(map=dict(config or {})).getOrCreate()
    except PySparkRuntimeError as error:
        if error.getCondition() != "JAVA_GATEWAY_EXITED":
            raise
        raise errors.DependencyError(
            "Spark could not start Java. Install Java 17 or later (on Debian or Ubuntu: apt "
            "install default-jre-headless), and point JAVA_HOME at it."
        ) from error


def shipped(task: Task) -> Task:
    """The task as a closure, which an executor can load even if it lacks nbsql, and say so.

    Spark broadcasts a closure: each executor fetches it once, however many tasks it runs.
    """
    parcel = pickle.dumps(task)

    def run(batches: Iterator[Any]) -> Iterator[Any]:
        try:
            from nbsql.spark.worker import unpacked
        except ImportError as error:
            raise ImportError(f"{error} on a Spark executor. {_INSTALL_ON_EXECUTORS}") from None
        loaded: Task = unpacked(parcel)
        return loaded(batches)

    return run


@contextmanager
def translated_errors() -> Iterator[None]:
    """Raise on the driver the error that an executor met."""
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        raise _translate(str(error)) from error


def _translate(report: str) -> errors.NbsqlError:
    if missing := _MISSING_PACKAGE.search(report):
        return errors.DependencyError(
            f"The Spark executors lack {missing[1]}. {_INSTALL_ON_EXECUTORS}"
        )
    if ours := _OUR_ERROR.search(report):
        error: errors.NbsqlError = getattr(errors, ours[1], errors.NbsqlError)(ours[2])
        return error
    reason = report.partition("\n\tat ")[0].strip()
    return errors.SourceError(f"The Spark job failed, so nothing was stored. {reason}")
