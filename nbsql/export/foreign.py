"""A script for another database: the model's tables, and views that score one of its own."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

from nbsql.cells.parsing import MARKERS
from nbsql.errors import ColumnError, LimitError, OptionError
from nbsql.export.alphabet import Alphabet, Spelling, alphabet, spelling
from nbsql.export.engine import Engine
from nbsql.export.postgres import POSTGRES
from nbsql.export.row import ForeignRow, Names
from nbsql.export.sqlite import SQLITE
from nbsql.export.sums import Sums
from nbsql.scoring import read_scorer
from nbsql.sources.database import looks_like_query, table_identifier
from nbsql.sql import Sql, identifier
from nbsql.storage import StoredModel

ENGINES = {"postgres": POSTGRES, "sqlite": SQLITE}

# A row of PostgreSQL's fits in 8 kB.
_MOST_CLASSES = 500
_NOT_FINITE = ("inf", "+inf", "-inf", "infinity", "+infinity", "-infinity", "-nan")
_REFERENCE = re.compile(r'(?=\br\.("(?:[^"]|"")+"))')


class Step(NamedTuple):
    label: str
    carried: Sequence[Sql]
    defined: dict[Sql, Sql]
    joins: Sequence[Sql]


@dataclass(frozen=True)
class Script:
    """What an engine's template is given."""

    model: str
    name: Callable[[str], Sql]
    source: Sql
    columns: Sequence[str]
    text: Callable[[str], Sql]

    labels: Sequence[Sql]
    classes: Sequence[tuple[Sql, float, float]]
    sums: Sums
    spellings: Sequence[tuple[Sql, Sql, bool, int]]
    spelling: Spelling
    alphabet: Alphabet | None

    steps: Sequence[Step]
    outputs: Sequence[tuple[str, Sql]]
    """The name of each class's column in label order, and its unnormalised probability."""
    markers: Sequence[str] = (*MARKERS, *_NOT_FINITE)


def write_foreign_script(stored: StoredModel, file: IO[bytes], engine: Engine, source: Any) -> None:
    if not isinstance(source, str) or not source or "\0" in source or looks_like_query(source):
        raise OptionError(
            f"source (--source) must name the table or view to score in {engine.title}."
        )
    model = stored.schema.model

    def name(part: str) -> Sql:
        if len((whole := f"nb_{model}_{part}").encode()) > engine.longest_name:
            raise LimitError(f"{engine.title} would cut {whole!r} short. Use a shorter model name.")
        return identifier(whole)

    with stored.session() as session, session.transaction():
        held = stored.scorer(session)
        classes, columns = held.classes, [column.name for column in held.columns]
        _check(engine, len(classes), columns)
        scorer = read_scorer(session, held.features, classes, held.tables, whole=True)
        row = ForeignRow(engine, name, held.levels)
        sums = Sums(scorer, held.large, row)
        respelling = (
            spelling(session, row.plain_letters) if row.plain_letters else Spelling(" ", [])
        )
        letters = set().union(*sums.vocabulary, *row.stop_words)
        words = alphabet(session, letters) if row.reads_words else None
    labels = [engine.label(text, classes.stored_type) for text in classes.texts]
    names = Names(engine.longest_name)
    outputs = [
        (names.new(f"probability_{classes.names[index - 1]}"), sums.unnormalised[index - 1])
        for index in classes.in_label_order
    ]
    script = Script(
        model=model,
        name=name,
        source=table_identifier(source),
        columns=columns,
        text=engine.text,
        labels=labels,
        classes=list(zip(labels, classes.sizes, classes.priors, strict=True)),
        sums=sums,
        spellings=row.spellings,
        spelling=respelling,
        alphabet=words,
        steps=list(_steps(row, sums))[::-1],
        outputs=outputs,
    )
    file.write(engine.script(script).encode() + b"\n")


def _check(engine: Engine, classes: int, columns: Sequence[str]) -> None:
    if classes > _MOST_CLASSES:
        raise LimitError(
            f"Each class takes a column in {engine.title}, so the limit is {_MOST_CLASSES}; "
            f"the model has {classes:,}."
        )
    seen: dict[bytes, str] = {}
    for column in columns:
        if (other := seen.setdefault(column.encode()[: engine.longest_name], column)) != column:
            raise ColumnError(f"{engine.title} would cut {other!r} and {column!r} to one name.")


def _steps(row: ForeignRow, sums: Sums) -> Iterator[Step]:
    """From the last to the first. Each hands on only what a later one reads."""
    needed = set(_REFERENCE.findall(" ".join(sums.unnormalised)))
    labels = [
        "read",
        "derived",
        "found",
        "combined",
        "compared",
        *sums.joins,
        "top",
        "exponentiated",
    ]
    for number, label in reversed(list(enumerate(labels))):
        if own := {name: each for each, name in row.steps.get(label, {}).items() if name in needed}:
            earlier = (
                name for step in labels[:number] for name in row.steps.get(step, {}).values()
            )
            carried, joins = [name for name in earlier if name in needed], sums.joins.get(label, [])
            if len(carried) + len(own) > row.engine.most_columns:
                raise LimitError(
                    f"Scoring takes {len(carried) + len(own):,} working columns, and "
                    f"{row.engine.title} allows {row.engine.most_columns:,}. Fit on fewer columns."
                )
            yield Step(label, carried, own, joins)
            needed = {*carried, *_REFERENCE.findall(" ".join([*own.values(), *joins]))}
