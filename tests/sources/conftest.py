import duckdb
import pytest

from nbsql.sources import File, open_source
from nbsql.sql import Column, Session, Sql


@pytest.fixture
def read(tmp_path):
    """Open some content, and give the values that a model would see, by column."""
    con = duckdb.connect()

    def read(content, name="data.csv", expected=(), labels=(), **options):
        path = name if name == "-" else tmp_path / name
        if content is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        if isinstance(expected, dict):
            expected = [Column(*pair) for pair in expected.items()]
        with Session(con) as session:
            source = open_source(session, File(path, **options), expected, labels=labels)
            values = ", ".join(map(source.value, source.columns))
            relation = session.relation(Sql(f"SELECT {values} FROM {source.relation}"))
        rows = relation.fetchall()
        assert con.sql("SHOW TABLES").fetchall() == []
        read.written = con.sql(f"FROM {source.relation}").fetchall()
        read.source, read.columns = source, source.columns
        return {column.name: [row[n] for row in rows] for n, column in enumerate(source.columns)}

    read.con = con
    yield read
    con.close()
