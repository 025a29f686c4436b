"""SQLite, DuckDB and PostgreSQL, each holding a frame in the types that it would usually have there."""

import contextlib
import datetime
import os
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow

TYPES = {
    "floating": "DOUBLE PRECISION",
    "integer": "BIGINT",
    "boolean": "BOOLEAN",
    "string": "TEXT",
    "date": "DATE",
    "datetime": "TIMESTAMP",
    "timedelta": "INTERVAL",
    "time": "TIME",
}


class Database:
    def __init__(self, connection, placeholder="?"):
        self.connection, self.placeholder = connection, placeholder

    def answers(self, expression, X, types=None, query="SELECT {} FROM t ORDER BY position"):
        """The value of `expression` for each row of `X`. `types` replaces some columns' types."""
        columns = {name: [self.cell(value) for value in X[name].astype(object)] for name in X}
        types = {name: type_of(X[name]) for name in X} | (types or {})
        declared = ", ".join('"{}" {}'.format(name.replace('"', '""'), types[name]) for name in X)
        self.connection.execute("DROP TABLE IF EXISTS t")
        self.connection.execute(f"CREATE TABLE t (position INTEGER, {declared})")
        self.insert(list(zip(range(len(X)), *columns.values(), strict=True)))
        return [row[0] for row in self.connection.execute(query.format(expression)).fetchall()]

    def insert(self, rows):
        marks = ", ".join([self.placeholder] * len(rows[0]))
        self.connection.cursor().executemany(f"INSERT INTO t VALUES ({marks})", rows)

    def cell(self, value):
        return None if pd.isna(value) else value


class SQLite(Database):
    def cell(self, value):
        if isinstance(value, datetime.timedelta):
            return value.total_seconds()
        value = super().cell(value)
        return str(value) if isinstance(value, datetime.date | datetime.time) else value


class DuckDB(Database):
    def insert(self, rows):
        columns = {str(index): list(cells) for index, cells in enumerate(zip(*rows, strict=True))}
        self.connection.from_arrow(pyarrow.table(columns)).insert_into("t")


def type_of(column):
    if column.dtype == "float32":
        return "REAL"
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return "TIMESTAMPTZ"
    return TYPES[pd.api.types.infer_dtype(column.dropna().astype(object).tolist())]


@contextlib.contextmanager
def sqlite():
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        yield SQLite(connection)


@contextlib.contextmanager
def duck():
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'Asia/Kolkata'")
        yield DuckDB(connection)


@contextlib.contextmanager
def postgres():
    """A new cluster, which listens only on a socket in its own temporary folder."""
    import psycopg

    programs = Path(shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))).parent
    # The server refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "--pgdata", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True)

        run("initdb", "--auth=trust", "--username=test", "--encoding=UTF8", "--no-locale", "--no-sync")
        options = (
            f"-k '{folder}' -p 5432 -c listen_addresses='' -c fsync=off -c jit=off -c timezone=Asia/Kolkata"
        )
        run("pg_ctl", "--log", f"{folder}/log", "--options", options, "--wait", "start")
        try:
            with psycopg.connect(
                host=folder, port=5432, user="test", dbname="postgres", autocommit=True
            ) as connection:
                yield Database(connection, "%s")
        finally:
            run("pg_ctl", "--mode=immediate", "--wait", "stop")
