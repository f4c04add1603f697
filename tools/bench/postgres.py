"""Sagas on a private PostgreSQL with its default settings, fsync included.

    postgres.py SKALD                  measures one node, then two
    postgres.py SKALD -- COMMAND...    runs the command on an empty database; `{config}` stands for the file that names it
"""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE / "wide"), str(HERE.parents[1] / "tests" / "support")]

from load import Client, Server, event, scattered  # noqa: E402
from postgres_server import Postgres  # noqa: E402

SECONDS = 10
IN_FLIGHT = 512
CLIENTS = 4


def processor_seconds(postgres: Postgres) -> float:
    """Of the server's processes, living and ended."""
    assert postgres.process
    parent = postgres.process.pid
    ticks = 0
    for pid in [parent, *Path(f"/proc/{parent}/task/{parent}/children").read_text().split()]:
        with contextlib.suppress(OSError):
            ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def write_config(postgres: Postgres, folder: Path) -> Path:
    config = folder / "skald.toml"
    config.write_text(f'store = "{postgres.url(postgres.new_database())}"\n')
    return config


def measure(skald: Path, postgres: Postgres, folder: Path, count: int) -> None:
    options = ("--config", str(write_config(postgres, folder)))
    with contextlib.ExitStack() as stack:
        nodes = [stack.enter_context(Server(skald, HERE / "errand.saga", folder / str(n), *options)) for n in range(count)]
        for node in nodes:
            stack.enter_context(node.working("runners"))
        batch = IN_FLIGHT // CLIENTS

        def send(number: int) -> int:
            client, sent = Client(nodes[number % count].port), 0
            while time.perf_counter() < began + SECONDS:
                keys = [scattered((sent + index) * CLIENTS + number) for index in range(batch)]
                client.send([event("Asked", key, f',"text":"{"x" * 150}"') for key in keys], wait=True)
                sent += batch
            return sent

        def spent() -> tuple[float, float]:
            return sum(node.processor_seconds() for node in nodes), processor_seconds(postgres)

        before, began = spent(), time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            sagas = sum(pool.map(send, range(CLIENTS)))
        seconds = time.perf_counter() - began
        ours, theirs = ((after - earlier) / sagas * 1000 for after, earlier in zip(spent(), before))
        print(
            f"{count} node(s), {IN_FLIGHT} sagas of three calls in flight: {sagas / seconds:,.0f} sagas/s; "
            f"CPU for each: Skald {ours:.3f} ms, PostgreSQL {theirs:.3f} ms"
        )


def main() -> int:
    if len(sys.argv) != 2 and (len(sys.argv) < 4 or sys.argv[2] != "--"):
        print(__doc__, file=sys.stderr)
        return 2
    with Postgres() as postgres, tempfile.TemporaryDirectory() as folder:
        if len(sys.argv) == 2:
            for count in (1, 2):
                measure(Path(sys.argv[1]).resolve(), postgres, Path(folder), count)
            return 0
        config = write_config(postgres, Path(folder))
        before = processor_seconds(postgres)
        status = subprocess.run([word.replace("{config}", str(config)) for word in sys.argv[3:]]).returncode
        seconds = processor_seconds(postgres) - before
        database = config.read_text().rsplit("/", 1)[1].strip('"\n')
        if status == 0 and (sagas := int(postgres.sql("SELECT count(*) FROM skald.instances", database))):
            print(f"PostgreSQL: {seconds / sagas * 1000:.3f} ms of CPU for each of {sagas:,} sagas")
        return status


if __name__ == "__main__":
    sys.exit(main())
