"""The dashboard in Chromium, on a large store."""

import contextlib
import json
import statistics
import subprocess
import time
from datetime import UTC, datetime

from large_store import SHOP, fill, sagas_a_second, stored_key
from load import HERE, Client, Server, event, expect, timed
from session import Session

REFRESH_SECONDS = 2
ROOT = HERE.parents[2]
TIMER = ROOT / "tests" / "dashboard" / "time_pages.mjs"
RETURNS = ROOT / "samples" / "returns" / "returns.saga"


def add_letters_and_runs(server: Server, count: int) -> None:
    finished = (stored_key(number, count) for number in range(4, count, 100))
    server.pour((event("OrderNudged", key) for key in finished), outcome="rejected")
    sent = {"outcome": "sent", "application": "shop", "messageType": "ReturnRequested"}
    sent["sentAt"] = datetime.now(UTC).isoformat()
    observations = [sent | {"messageId": f"m-{number}", "key": f"r-{number}"} for number in range(1000)]
    server.client.ask("/v1/observations", json.dumps(observations).encode())


def pages_of(server: Server, count: int) -> dict[str, str]:
    key = stored_key(count // 10 * 5, count)
    trace = server.client.get(f"/v1/sagas/Order/instances/{key}/history")["items"][0]["traceId"]
    letter = server.client.get("/v1/dead-letters?limit=1")["items"][0]["id"]
    return {
        "workflows": "",
        "runs": "runs",
        "runs that failed": "runs?status=failed",
        "search by indexed value": "runs?q=c-0000000",
        "search by trace": f"runs?q={trace}",
        "a saga": "sagas/Order",
        "a saga, with a state chosen": "sagas/Order?state=AwaitingPickup",
        "its transition table": "sagas/Order?view=table",
        "its versions": "sagas/Order?view=versions",
        "an instance": f"sagas/Order/instances/{key}",
        "a choreography": "choreographies/Returns",
        "its run": "choreographies/Returns/runs/m-1",
        "stuck instances": "attention",
        "manual work": "attention?view=manual",
        "dead letters": "dead-letters",
        "a dead letter": f"dead-letters/{letter}",
        "metrics": "metrics",
    }


def ask_all(client: Client, targets: list[str]) -> None:
    for target in targets:
        client.ask(target)


def time_pages(session: Session, server: Server, pages: dict[str, str]) -> list[str]:
    """Gives the requests of all the pages. The target leaves out a reload, which also starts the script afresh."""
    browser = subprocess.run(["node", str(TIMER), server.url, *pages.values()], capture_output=True, text=True)
    expect(browser.returncode == 0, browser.stderr)
    requests: list[str] = []
    for name, page in zip(pages, map(json.loads, browser.stdout.splitlines()), strict=True):
        answers = 1000 * timed(lambda: ask_all(Client(server.port), page["requests"]))
        result = f"answers {answers:.0f} ms; drawn {page['link']:.0f} ms, on reload {page['reload']:.0f} ms"
        session.row(name, result, "under 200 ms", max(answers, page["link"]) < 200)
        requests += [target for target in page["requests"] if target != "/"]
    return requests


def time_engine(session: Session, server: Server, requests: list[str]) -> None:
    """A script stands in for the browsers, which would otherwise take this machine's cores from the server."""

    def refresh(client: Client) -> None:
        for target in requests:
            time.sleep(max(0, REFRESH_SECONDS / len(requests) - timed(lambda: client.ask(target))))

    sagas = session.size(60_000)
    rounds: dict[bool, list[tuple[float, float]]] = {False: [], True: []}
    for turn, is_watched in enumerate([False, True, True, False]):
        with server.repeating(refresh) if is_watched else contextlib.nullcontext():
            rounds[is_watched].append(sagas_a_second(server, sagas, first=turn * sagas))
    for is_watched, what in ((False, "with no page open"), (True, "with every page open")):
        rate, processor = (statistics.fmean(figures) for figures in zip(*rounds[is_watched]))
        session.row(f"throughput {what}", f"{rate:,.0f} sagas/s, CPU {processor * 1e6:.0f} µs each")


def dashboard(session: Session) -> None:
    """Each page in Chromium with a million instances, and the engine meanwhile"""
    count = max(100, session.size(1_000_000))
    with session.folder() as folder:
        fill(session.skald, folder / "data", count)
        with Server(session.skald, SHOP, folder / "data", str(RETURNS)) as server:
            add_letters_and_runs(server, count)
            time_engine(session, server, time_pages(session, server, pages_of(server, count)))
