"""A private PostgreSQL on loopback, in a temporary folder.

As a program, it runs its arguments as a command with the server's URL in SKALD_TEST_POSTGRES.
"""

import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

PASSWORD = "not-for-the-log"


def program(name: str) -> str:
    """Debian keeps the server's programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), key=lambda path: float(path.parts[-3]))
    found = str(debian[-1]) if debian else shutil.which(name)
    if not found:
        raise RuntimeError(f"PostgreSQL's {name} is not installed; `tools/dev test` installs it")
    return found


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Postgres:
    """A context manager. Settings are PostgreSQL's defaults, fsync included, but for those given.

    With a `primary`, it is a standby of that server.
    """

    def __init__(self, primary: "Postgres | None" = None, **settings: object) -> None:
        self.primary, self.settings = primary, settings
        self.port = free_port()
        self.process: subprocess.Popen[bytes] | None = None
        self.numbers = itertools.count(1)
        self.folder = Path(tempfile.mkdtemp(prefix="skald-postgres-"))
        self.account: dict[str, Any] = {"cwd": self.folder}
        if os.geteuid() == 0:  # which the server refuses to run as
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self.account |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def __enter__(self) -> "Postgres":
        try:
            (self.folder / "password").write_text(PASSWORD)
            (self.folder / "password").chmod(0o644)
            options = ["--username=skald", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8"]
            command = [program("initdb"), *options, "--no-locale", "--no-sync", "data"]
            if self.primary:
                options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--pgdata=data"]
                command = [program("pg_basebackup"), "--dbname", self.primary.url(), *options]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **self.account)
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        settings = {"listen_addresses": "127.0.0.1", "port": self.port, "unix_socket_directories": ""} | self.settings
        options = [f"--{name}={value}" for name, value in settings.items()]
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen([program("postgres"), "-D", "data", *options], stderr=log, **self.account)
        ready = [program("pg_isready"), "--quiet", "--dbname", self.url()]
        while subprocess.run(ready).returncode != 0:
            if self.process.poll() is not None:
                raise RuntimeError("PostgreSQL did not start:\n" + self.log())
            time.sleep(0.05)

    def stop(self, how: int = signal.SIGINT) -> None:
        if self.process:
            self.process.send_signal(how)
            self.process.wait()
            self.process = None

    def crash(self) -> None:
        """Stops with no checkpoint, so that the next start has to recover from the log."""
        self.stop(signal.SIGQUIT)

    def log(self) -> str:
        return (self.folder / "log").read_text()

    def url(self, database: str = "postgres", port: int | None = None) -> str:
        return f"postgresql://skald:{PASSWORD}@127.0.0.1:{port or self.port}/{database}"

    def sql(self, statement: str, database: str = "postgres") -> str:
        """A line for each row, with `|` between columns."""
        command = [program("psql"), "-XqAt", "--set=ON_ERROR_STOP=1", "--dbname", self.url(database), "-c", statement]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode != 0:
            raise RuntimeError(result.stderr)
        return result.stdout.strip()

    def new_database(self) -> str:
        """Its name."""
        name = f"test{next(self.numbers)}"
        self.sql(f"CREATE DATABASE {name}")
        return name


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with Postgres() as server:
        sys.exit(subprocess.run(sys.argv[1:], env=os.environ | {"SKALD_TEST_POSTGRES": server.url()}).returncode)
