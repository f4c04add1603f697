"""The real server, and cheap clients: under load they only format and search bytes, and parse no JSON."""

import contextlib
import http.client
import json
import re
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
WORK_ID = re.compile(rb'"id":"([0-9a-f-]{36})","type"')


class Failure(Exception):
    """The product did not do what a benchmark asked, so there is no figure."""


def expect(holds: bool, what: object) -> None:
    if not holds:
        raise Failure(str(what)[:300])


def scattered(number: int) -> str:
    """A key or id that falls anywhere in an index, as a UUID does."""
    return f"{(number + 1) * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128:032x}"


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(len(values) * share))]


def timed(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


class Client:
    """One connection, for one thread."""

    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=600)

    def ask(self, target: str, body: bytes | None = None) -> bytes:
        self.connection.request("GET" if body is None else "POST", target, body)
        response = self.connection.getresponse()
        answer = response.read()
        expect(response.status == 200, f"{target}: {response.status} {answer[:200]!r}")
        return answer

    def get(self, target: str) -> Any:
        return json.loads(self.ask(target))

    def send(self, messages: Sequence[str], outcome: str = "applied", wait: bool = False) -> bytes:
        target = "/v1/messages?wait=final&timeout=10m" if wait else "/v1/messages"
        answer = self.ask(target, f"[{','.join(messages)}]".encode())
        expect(answer.count(f'"outcome":"{outcome}"'.encode()) >= len(messages), answer[:300])
        expect(not wait or answer.count(b'"status":"running"') == 0, answer[:300])
        return answer


@dataclass
class Cost:
    seconds: float = 0
    processor: float = 0  # the server's seconds


class Server:
    """`skald run` with its default settings, as a context manager."""

    def __init__(self, skald: Path, source: Path, data: Path, *options: str) -> None:
        command = [str(skald), "run", str(source), "--data", str(data), "--listen", "127.0.0.1:0", *options]
        data.parent.mkdir(parents=True, exist_ok=True)
        log = data.with_name(data.name + ".log")
        with log.open("w") as errors:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
        assert self.process.stdout
        greeting = self.process.stdout.readline()
        expect(greeting.startswith("Listening"), log.read_text())
        self.url = greeting.split()[-1]
        self.port = int(self.url.rsplit(":", 1)[1])
        self.client = Client(self.port)

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.communicate()

    def processor_seconds(self) -> float:
        return time.clock_gettime(~self.process.pid << 3 | 2)  # Linux's CPU clock of another process

    def peak_mebibytes(self) -> float:
        return int(Path(f"/proc/{self.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024

    @contextlib.contextmanager
    def measuring(self) -> Iterator[Cost]:
        cost = Cost(time.perf_counter(), self.processor_seconds())
        yield cost
        cost.seconds = time.perf_counter() - cost.seconds
        cost.processor = self.processor_seconds() - cost.processor

    def pour(
        self, messages: Iterable[str], outcome: str = "applied", wait: bool = False, batch: int = 1000, clients: int = 4
    ) -> None:
        """Each client sends its next batch when its last is answered."""
        rest, turn = iter(messages), threading.Lock()

        def send_batches() -> None:
            client = Client(self.port)
            while True:
                with turn:
                    some = list(islice(rest, batch))
                if not some:
                    return
                client.send(some, outcome, wait)

        with ThreadPoolExecutor(clients) as pool:
            for sender in [pool.submit(send_batches) for _ in range(clients)]:
                sender.result()

    @contextlib.contextmanager
    def repeating(self, action: Callable[[Client], None], clients: int = 1) -> Iterator[None]:
        """Runs the action again and again in the background."""
        stopping = threading.Event()

        def repeat() -> None:
            client = Client(self.port)
            action(client)
            while not stopping.is_set():
                action(client)

        with ThreadPoolExecutor(clients) as pool:
            loops = [pool.submit(repeat) for _ in range(clients)]
            try:
                yield
            finally:
                stopping.set()
            for loop in loops:
                loop.result()

    def working(self, service: str, most: int = 512) -> contextlib.AbstractContextManager[None]:
        """Two workers acknowledge each command."""
        taken: dict[Client, list[bytes]] = {}
        poll = f'{{"services":["{service}"],"max":{most},"wait":"100ms","lease":"10m","results":['.encode()

        def work(client: Client) -> None:
            results = b",".join(b'{"id":"%s"}' % call for call in taken.get(client, []))
            taken[client] = WORK_ID.findall(client.ask("/v1/work", poll + results + b"]}"))

        return self.repeating(work, clients=2)

    @contextlib.contextmanager
    def probing(self, message: Callable[[str], str]) -> Iterator[list[float]]:
        """Gives the seconds for which each of a trickle of new messages waited. One that is due while an earlier one
        waits counts from then, so a stall weighs as long as it lasts."""
        waits: list[float] = []
        pause = 0.01

        def probe(client: Client) -> None:
            waited = timed(lambda: client.send([message(f"probe-{scattered(len(waits))}")]))
            waits.extend(waited - missed * pause for missed in range(int(waited / pause) + 1))
            time.sleep(pause)

        with self.repeating(probe):
            yield waits

    def await_finished(self, saga: str) -> None:
        while self.client.get(f"/v1/versions?saga={saga}")["items"][0]["unfinished"] > 0:
            time.sleep(0.02)


def event(name: str, key: str, more: str = "") -> str:
    return f'{{"type":"{name}","data":{{"id":"{key}"{more}}}}}'
