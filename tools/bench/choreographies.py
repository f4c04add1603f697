#!/usr/bin/env python3
"""Observations a second, the time of lists on the full store, and what a flood of observations costs the engine."""

import argparse
import itertools
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE / "wide"))
from load import Client, Server, expect, scattered, timed  # noqa: E402

RETURNS = HERE.parents[1] / "samples" / "returns" / "returns.saga"
SAGA = "event Ping { id: string } saga Pinged { key id: string start on Ping { goto Done } success Done }"
MESSAGES_IN_RUN = 3
OBSERVATIONS_IN_RUN = 4
RUNS_IN_BATCH = 250


def refusal_of_return(number: int, now: str) -> str:
    request, parcel, refusal, trace = (scattered(4 * number + part) for part in range(4))
    context = f'"key":"r-{number}","traceId":"{trace}","sentAt":"{now}"'

    def handled(application: str, id: str, type: str, emitted: str = "") -> str:
        return (
            f'{{"outcome":"handled","application":"{application}","consumer":"Consumer","messageId":"{id}",'
            f'"messageType":"{type}",{context},"startedAt":"{now}","endedAt":"{now}","emitted":[{emitted}]}}'
        )

    parts = [
        f'{{"outcome":"sent","application":"shop","messageId":"{request}","messageType":"ReturnRequested",{context}}}',
        handled("warehouse", request, "ReturnRequested", f'{{"messageId":"{parcel}","messageType":"ParcelReceived"}}'),
        handled("billing", parcel, "ParcelReceived", f'{{"messageId":"{refusal}","messageType":"RefundRefused"}}'),
        handled("stranger" if number % 50_000 == 9_999 else "mailer", refusal, "RefundRefused"),
    ]
    return ",".join(parts)


def flood(server: Server, batches: Iterator[int], until: float) -> float:
    """Gives observations a second."""

    def post(_: int) -> int:
        client, posted = Client(server.port), 0
        while time.monotonic() < until and (batch := next(batches, None)) is not None:
            now = datetime.now(UTC).isoformat()
            runs = (refusal_of_return(batch * RUNS_IN_BATCH + index, now) for index in range(RUNS_IN_BATCH))
            answer = client.ask("/v1/observations", f"[{','.join(runs)}]".encode())
            expect(b'"refused":[]' in answer, answer)
            posted += RUNS_IN_BATCH * OBSERVATIONS_IN_RUN
        return posted

    with server.measuring() as cost, ThreadPoolExecutor(4) as pool:
        total = sum(pool.map(post, range(4)))
    return total / cost.seconds


def step_milliseconds(server: Server, numbers: Iterator[int]) -> float:
    def step() -> None:
        server.client.send([f'{{"type":"Ping","data":{{"id":"{next(numbers)}"}}}}'])

    return 1000 * statistics.median(timed(step) for _ in range(300))


def measure(server: Server, messages: int, seconds: float) -> None:
    batches, pings = itertools.count(), itertools.count()
    print(f"a saga's step alone: {step_milliseconds(server, pings):.2f} ms")
    needed = messages // (MESSAGES_IN_RUN * RUNS_IN_BATCH) + 1
    rate = flood(server, itertools.islice(batches, needed), time.monotonic() + seconds)
    runs = server.client.get("/v1/choreographies/Returns")["runs"]["total"]
    print(f"filling: {rate:,.0f} observations/s, to {runs:,} runs of {runs * MESSAGES_IN_RUN:,} messages")
    newest = server.client.get("/v1/choreography-runs?limit=1")["items"][0]
    queries = ["", "status=completed", "finding=undeclared_reaction", f"q={newest['key']}", f"q={newest['traceId']}"]
    targets = [f"choreography-runs?{query}" for query in queries]
    for target in ["choreographies", *targets, f"choreographies/Returns/runs/{newest['id']}"]:
        slowest = max(timed(lambda: server.client.ask(f"/v1/{target}")) for _ in range(3))
        print(f"{1000 * slowest:7.1f} ms  /v1/{target[:50]}")
    with ThreadPoolExecutor(1) as pool:
        flooding = pool.submit(flood, server, batches, time.monotonic() + 5)
        print(f"a saga's step in a flood: {step_milliseconds(server, pings):.2f} ms")
        print(f"after that: {flooding.result():,.0f} observations/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("skald", type=Path)
    parser.add_argument("--messages", type=int, default=500_000, help="the store's limit, which it tries to fill")
    parser.add_argument("--seconds", type=float, default=40, help="the longest time for filling it")
    parser.add_argument("--store", help="the URL of an empty PostgreSQL database")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        store = f'store = "{options.store}"\n' if options.store else ""
        (folder / "skald.toml").write_text(f"{store}[choreographies]\nmax_messages = {options.messages}\n")
        (folder / "both.saga").write_text(RETURNS.read_text() + SAGA)
        with Server(options.skald, folder / "both.saga", folder / "data", "--config", f"{name}/skald.toml") as server:
            measure(server, options.messages, options.seconds)


if __name__ == "__main__":
    main()
