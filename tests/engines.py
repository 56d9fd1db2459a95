"""A private PostgreSQL server and a SQLite file, each with a way to fill it from DuckDB."""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from nbsql.sql import identifier


def postgres_programs():
    """The folder of a server's programs, if there is one."""
    found = [*Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), shutil.which("pg_ctl")]
    return Path(found[0]).parent if os.name == "posix" and found[0] else None


class Postgres:
    dialect = "postgres"

    def __init__(self, folder, database="postgres"):
        self.folder, self.address = folder, f"host={folder} user=tester dbname={database}"

    @classmethod
    @contextmanager
    def started(cls):
        """A server that listens on a socket in a private folder, and on no port."""
        user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        with tempfile.TemporaryDirectory() as folder:
            if user:
                shutil.chown(folder, user)

            def control(*arguments):
                command = [postgres_programs() / "pg_ctl", "-D", f"{folder}/data", "-s", *arguments]
                subprocess.run(command, user=user, cwd=folder, check=True)

            control("init", "-o", "--auth=trust --username=tester --no-sync -E UTF8 --locale=C")
            settings = f"-k {folder} -c listen_addresses= -c fsync=off"
            control("start", "-l", f"{folder}/log", "-o", settings)
            try:
                yield cls(folder)
            finally:
                control("stop", "-m", "immediate")

    def shell(self, script, *options):
        """As a person would run it: psql carries on after an error."""
        command = [postgres_programs() / "psql", "-XqAt", *options, self.address]
        environment = os.environ | {"PGCLIENTENCODING": "UTF8"}
        return subprocess.run(
            command, input=script, capture_output=True, encoding="utf-8", env=environment
        )

    def run(self, script):
        done = self.shell(script, "-v", "ON_ERROR_STOP=1")
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    def rows(self, query, settings=""):
        found = self.run(f"{settings} SELECT coalesce(json_agg(q), '[]') FROM ({query}) AS q")
        return json.loads(found)

    def load(self, name, relation):
        types = {"DOUBLE": "float8", "FLOAT": "real", "TINYINT": "smallint"}
        columns, cells = [], []
        for column, type_ in zip(relation.columns, map(str, relation.types), strict=True):
            quoted, is_map = identifier(column), type_.startswith("MAP")
            columns.append(f"{quoted} {'jsonb' if is_map else types.get(type_, type_)}")
            cells.append(f"to_json({quoted})" if is_map else quoted)
            if type_.endswith("]"):
                cells[-1] = f"'{{' || to_json({quoted})::VARCHAR[2:-2] || '}}'".replace(
                    f"to_json({quoted})::VARCHAR", f"(to_json({quoted})::VARCHAR)"
                )
        path = f"{self.folder}/rows.csv"
        relation.select(", ".join(cells)).write_csv(path, header=False)
        self.run(
            f"DROP TABLE IF EXISTS {name} CASCADE; CREATE TABLE {name} ({', '.join(columns)});\n"
            f"\\copy {name} FROM '{path}' CSV\nANALYZE {name};"
        )


class Sqlite:
    dialect = "sqlite"

    def __init__(self, path):
        self.path = path

    def shell(self, script):
        return subprocess.run(
            ["sqlite3", self.path], input=script, capture_output=True, encoding="utf-8"
        )

    def run(self, script):
        with closing(sqlite3.connect(self.path)) as con:
            con.executescript(script)

    def rows(self, query):
        with closing(sqlite3.connect(self.path)) as con:
            con.row_factory = sqlite3.Row
            return list(map(dict, con.execute(query)))

    def load(self, name, relation):
        columns, cells = list(map(identifier, relation.columns)), []
        for column, type_ in zip(columns, map(str, relation.types), strict=True):
            if type_.startswith("MAP") or type_.endswith("]"):
                cells.append(f"to_json({column})")
            else:
                cells.append(f"{column}::VARCHAR" if type_[:4] in ("DATE", "TIME") else column)
        self.run(f"DROP TABLE IF EXISTS {name}; CREATE TABLE {name} ({', '.join(columns)})")
        with closing(sqlite3.connect(self.path)) as con, con:
            insert = f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})"
            con.executemany(insert, relation.select(", ".join(cells)).fetchall())
