"""A throwaway PostgreSQL server on loopback, and databases in it."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

MISSING = "needs PostgreSQL's initdb and pg_ctl, on the PATH or where Debian puts them"
USER, PASSWORD = "deskmate", "test-password"


def programs():
    """The folder that has them, or None."""
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].resolve().parent if found else None


class PostgresServer:
    """Deskmate's user owns its databases and has no other right, as on a university's server."""

    def __init__(self, *, durable=False):
        self._options = "" if durable else "-c fsync=off -c synchronous_commit=off -c full_page_writes=off"
        # PostgreSQL refuses to run as root.
        self._owner = "nobody" if os.geteuid() == 0 else None
        self._serial = itertools.count()

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="deskmate-postgres-"))
        if self._owner:
            shutil.chown(self._folder, self._owner)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        rules = "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 password\n"
        (self._folder / "data" / "pg_hba.conf").write_text(rules)
        self.start()
        self.execute(f"CREATE USER {USER} PASSWORD '{PASSWORD}'")
        return self

    def __exit__(self, *_failure):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' {self._options}"
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log", "--options", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode", "fast")

    def new_database(self, like=None):
        """Returns its URL. It is empty, or a copy of the database at another."""
        name = f"course_{next(self._serial)}"
        self.execute(f"CREATE DATABASE {name} OWNER {USER} TEMPLATE {name_in(like) if like else 'template0'}")
        return f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def drop(self, url):
        self.execute(f"DROP DATABASE {name_in(url)} WITH (FORCE)")

    def end_connections(self, url):
        self.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name_in(url)}'")

    def files(self, url):
        self.execute("CHECKPOINT")
        [(number,)] = self.execute(f"SELECT oid FROM pg_database WHERE datname = '{name_in(url)}'")
        return (self._folder / "data" / "base" / str(number)).iterdir()

    def execute(self, statement):
        with psycopg.connect(host="127.0.0.1", port=self.port, user="postgres", autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def _run(self, program, *arguments):
        command = [programs() / program, "--pgdata", self._folder / "data", *arguments]
        subprocess.run(command, user=self._owner, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)


def name_in(url):
    return url.rpartition("/")[2]
