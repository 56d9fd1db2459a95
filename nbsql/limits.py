"""The largest jobs nbsql takes on. Past a limit it refuses at once, rather than crawl."""

from nbsql.errors import LimitError

LIMITS = {
    "feature columns": 10_000,
    "classes": 20_000,
    "bins": 1_000,
    "words in an n-gram": 8,
    "folds": 1_000,
    "columns with a covariance": 100,
    "columns of a sparse matrix": 100_000_000,
    "numeric columns times classes": 5_000_000,
}


def check_limit(what: str, amount: int, advice: str = "") -> None:
    """Refuse an amount past the limit of that name."""
    if amount > LIMITS[what]:
        raise LimitError(
            f"Too many {what}: {amount:,}, and the limit is {LIMITS[what]:,}. {advice}".strip()
        )
