"""A throwaway PostgreSQL server on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support import free_ports, missing

_CARELESS = (
    " -c fsync=off -c autovacuum=off -c full_page_writes=off -c wal_level=minimal"
    " -c max_wal_senders=0"
)


def _programs():
    candidates = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    initdb = shutil.which("initdb") or next(iter(candidates), None)
    if initdb is None:
        missing("PostgreSQL")
    return Path(initdb).resolve().parent


class Cluster:
    def __init__(self, folder, *, durable):
        self._folder = folder
        self._programs = _programs()
        self._user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL won't run as root
        if self._user:
            shutil.chown(folder, self._user)
        [port] = free_ports(1)
        self.url = f"postgresql://texsense@127.0.0.1:{port}"
        self.log = Path(folder, "log")
        self._options = f"-p {port} -h 127.0.0.1 -k {folder} -c max_connections=300"
        self._options += "" if durable else _CARELESS
        setup = ("-U", "texsense", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        self._run("initdb", *setup)

    def start(self):
        self._run("pg_ctl", "-o", self._options, "-l", self.log, "-w", "start")

    def crash(self, *, check=True):
        """With no checkpoint, so the next start has to recover from the write-ahead log."""
        self._run("pg_ctl", "-m", "immediate", "stop", check=check)

    def _run(self, program, *args, check=True):
        command = [self._programs / program, "-D", f"{self._folder}/data", *args]
        subprocess.run(command, user=self._user, cwd=self._folder, check=check, capture_output=True)


@contextmanager
def running_cluster(*, durable=False):
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(folder, durable=durable)
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.crash(check=False)


@contextmanager
def running_postgres():
    with running_cluster() as cluster:
        yield cluster.url


def create_database(server, name, template="template1"):
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    return f"{server}/{name}"
