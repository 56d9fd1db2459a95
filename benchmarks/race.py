"""One input, from Parquet to result, by nbsql and by its peer."""

from collections.abc import Callable
from typing import Any, NamedTuple

import duckdb

import nbsql
from benchmarks import peers
from benchmarks.harness import answers, best_of, check_agreement, seconds, versus

LIKE_SKLEARN = {"method": "classic", "variance": "population"}
HEADER = ("scikit-learn fit", "nbsql fit", "scikit-learn predict", "nbsql predict")


class PeerTimes(NamedTuple):
    fit: float
    predict: float
    answers: Any


def time_peer(make_peer: Callable[[], Any], path: str, test_path: str | None = None) -> PeerTimes:
    fit, peer = best_of(lambda: make_peer().fit(peers.read(path)))
    return PeerTimes(fit, *best_of(lambda: peer.predict(peers.read(test_path or path))))


def time_nbsql(
    source: Any, test_source: Any = None, con: Any = None, target: str = "label", **options: Any
) -> tuple[float, float, Any]:
    """Each prediction starts from the stored model, with nothing cached in Python."""
    con = con or connect()
    scored = source if test_source is None else test_source
    fit, _ = best_of(lambda: nbsql.fit(con, "m", source, target, replace=True, **options))
    return fit, *best_of(lambda: answers(nbsql.load(con, "m").predict(scored)))


def race(path: str, make_peer: Callable[[], Any], check: bool = True, **options: Any) -> list[str]:
    """The cells under `HEADER`."""
    peer = time_peer(make_peer, path)
    fit, predict, ours = time_nbsql(path, **(LIKE_SKLEARN | options))
    if check:
        check_agreement(ours, peer.answers)
    return [
        seconds(peer.fit),
        versus(fit, peer.fit),
        seconds(peer.predict),
        versus(predict, peer.predict),
    ]


def connect(database: str = ":memory:") -> Any:
    """Without DuckDB's own file cache, so that every run reads its input as the peer does."""
    con = duckdb.connect(database, config={"enable_external_file_cache": False})
    con.execute("SET enable_progress_bar = false")
    return con
