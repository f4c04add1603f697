"""The dashboard in Chromium, on a large store."""

import json
import statistics
import subprocess
from datetime import UTC, datetime

from large_store import SHOP, fill, sagas_a_second, stored_key
from load import HERE, Server, event, expect
from session import Session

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


def time_pages(session: Session, server: Server, pages: dict[str, str]) -> None:
    command = ["node", str(TIMER), server.url, *pages.values()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as browser:
        assert browser.stdin and browser.stdout
        for name in pages:
            times = [float(each) for each in browser.stdout.readline().split()]
            expect(len(times) == 2, f"the browser could not show {name}")
            session.row(name, f"{times[0]:.0f} ms by link, {times[1]:.0f} ms on reload", "under 200 ms", max(times) < 200)

        sagas = session.size(40_000)
        rounds: dict[str, list[tuple[float, float]]] = {"close": [], "open": []}
        for turn, tabs in enumerate(["close", "open", "open", "close"]):
            print(tabs, file=browser.stdin, flush=True)
            expect(browser.stdout.readline() == "done\n", "the browser has gone")
            rounds[tabs].append(sagas_a_second(server, sagas, first=turn * sagas))
    for tabs, what in (("close", "with no page open"), ("open", f"with all {len(pages)} open, on this machine")):
        rate, processor = (statistics.fmean(figures) for figures in zip(*rounds[tabs]))
        session.row(f"throughput {what}", f"{rate:,.0f} sagas/s, CPU {processor * 1e6:.0f} µs each")


def dashboard(session: Session) -> None:
    """Each page in Chromium with a million instances, and the engine meanwhile"""
    count = max(100, session.size(1_000_000))
    with session.folder() as folder:
        fill(session.skald, folder / "data", count)
        with Server(session.skald, SHOP, folder / "data", str(RETURNS)) as server:
            add_letters_and_runs(server, count)
            time_pages(session, server, pages_of(server, count))
