"""A store of millions of instances: its throughput, memory, start-up and reads."""

import itertools
import time
from collections.abc import Iterator
from pathlib import Path

from load import HERE, Cost, Server, event, expect, scattered, timed
from session import Session

SHOP = HERE / "shop.saga"
GIVEN_TRACE = "0af7651916cd43dd8448eb211c80319c"


def order(key: str, plan: str, number: int) -> str:
    return event("OrderPlaced", key, f',"plan":"{plan}","buyer":"buyer-{number % 1000}","cents":4990')


def stored_key(number: int, count: int) -> str:
    """In rising order, which fills quickly, and spread over all that `scattered` gives, so new keys fall among them."""
    return f"{number * (2**128 // count):032x}"


def stored_messages(count: int) -> Iterator[str]:
    """A fifth of the instances wait. One in 1,000 has failed, and one in 50,000 is manual work."""
    for number in range(count):
        key = stored_key(number, count)
        if number % 5 == 0:
            yield order(key, "Wait", number)
        elif number % 100 == 1:
            yield event("ClaimFiled", key, f',"customer":"c-{number // 1000:07}"')
        else:
            yield order(key, "Lose" if number % 1000 == 2 else "Review" if number % 50_000 == 3 else "Finish", number)


def fill(skald: Path, data: Path, count: int) -> Cost:
    with Server(skald, SHOP, data) as server, server.measuring() as cost:
        server.pour(stored_messages(count))
    return cost


def sagas_a_second(server: Server, count: int, first: int = 0) -> tuple[float, float]:
    """Of three calls each, with 512 in flight; and the server's processor seconds for one."""
    orders = (order(scattered(number), "Run", number) for number in range(first, first + count))
    with server.working("depot"), server.measuring() as cost:
        server.pour(orders, wait=True, batch=64, clients=8)
    return count / cost.seconds, cost.processor / count


def time_reads(session: Session, server: Server, count: int) -> None:
    key = stored_key(count // 10 * 5, count)
    traced = order("traced", "Finish", 0)[:-1] + f',"traceparent":"00-{GIVEN_TRACE}-b7ad6b7169203331-01"}}'
    server.client.send([traced])
    history = f"/v1/sagas/Order/instances/{key}/history"
    own_trace = server.client.get(history)["items"][0]["traceId"]
    for what, target, finds in [
        ("the newest instances", "/v1/instances?order=newest", True),
        ("one saga's, 1 in 100", "/v1/instances?saga=Claim&order=newest", True),
        ("in a state, 1 in 5", "/v1/instances?saga=Order&state=AwaitingPickup&order=newest", True),
        ("with a status, 1 in 1,000", "/v1/instances?status=failed&order=newest", True),
        ("in a state, 1 in 50,000", "/v1/instances?saga=Order&state=InReview", True),
        ("in a state that none is in", "/v1/instances?saga=Order&state=Expired", False),
        ("on a version that none is on", "/v1/instances?version=2", False),
        ("manual work", "/v1/manual-work", True),
        ("by key", f"/v1/instances?key={key}", True),
        ("by an indexed field", "/v1/instances?saga=Claim&customer=c-0000000", True),
        ("by a trace that Skald began", f"/v1/instances?trace={own_trace}", True),
        ("by a caller's trace", f"/v1/instances?trace={GIVEN_TRACE}", True),
        ("a history", history, True),
        ("the counts of each version", "/v1/versions", True),
    ]:
        began = time.perf_counter()
        items = server.client.get(target)["items"]
        session.time_row(f"reading {what}", time.perf_counter() - began, 0.2)
        expect(bool(items) == finds, f"{target} gave {len(items)} items")


def nudge_waiting(session: Session, server: Server, count: int) -> None:
    nudges, waiting = session.size(50_000), count // 5
    numbers = (number * 5 % (waiting * 5) for number in itertools.count(0, 2_654_435_761))
    with server.measuring() as cost:
        server.pour(event("OrderNudged", stored_key(number, count)) for number in itertools.islice(numbers, nudges))
    session.row("messages to waiting instances, at random", f"{nudges / cost.seconds:,.0f}/s")


def measure_store(session: Session, count: int, sagas: int, empty: float) -> None:
    with session.folder() as folder:
        cost = fill(session.skald, folder / "data", count)
        size = sum(file.stat().st_size for file in (folder / "data").iterdir())
        session.row(f"storing {count:,} instances", f"{count / cost.seconds:,.0f}/s, {size / count:,.0f} bytes each")
        began = time.perf_counter()
        with Server(session.skald, SHOP, folder / "data") as server:
            greeted = time.perf_counter() - began
            first = timed(lambda: server.client.send([order("first", "Finish", 0)]))
            session.time_row("start-up, until a message is answered", greeted + first, 0.2)
            rate, processor = sagas_a_second(server, sagas)
            result = f"{rate:,.0f} sagas/s, CPU {processor * 1e6:.0f} µs each, {rate / empty:.0%} of empty"
            session.row("throughput", result, "70% at least", rate >= 0.7 * empty)
            nudge_waiting(session, server, count)
            time_reads(session, server, count)
            memory = server.peak_mebibytes()
            session.row("peak memory", f"{memory:.0f} MiB", "under 200 MiB", memory < 200)


def store(session: Session) -> None:
    """5 million stored instances, a million of them waiting"""
    sagas = session.size(150_000)
    with session.server(SHOP.name) as server:
        empty, processor = sagas_a_second(server, sagas)
    session.row("throughput on an empty store", f"{empty:,.0f} sagas/s, CPU {processor * 1e6:.0f} µs each")
    for count in (100_000, 5_000_000):
        measure_store(session, max(10, session.size(count)), sagas, empty)
