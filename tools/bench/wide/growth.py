"""Instances that grow large: ten times the work should take about ten times as long."""

from collections.abc import Iterable

from load import HERE, Cost, Server, event, expect, percentile, scattered, timed
from session import Session

GROWTH = "growth.saga"


def opened(key: str = "a") -> str:
    return event("Opened", key, ',"group":"g"')


def ping(key: str) -> str:
    return event("Pinged", key)


def with_ids(messages: Iterable[str]) -> Iterable[str]:
    return (f'{{"id":"{scattered(number)}",{message[1:]}' for number, message in enumerate(messages))


def field(server: Server, saga: str, name: str) -> object:
    return server.client.get(f"/v1/sagas/{saga}/instances/a")["data"][name]


def fan_out(session: Session) -> None:
    """One step makes many calls, which are all answered and then all undone"""
    waits: list[float] = []

    def measure(count: int) -> Cost:
        nonlocal waits
        with session.server(GROWTH) as server, server.working("workers"), server.probing(ping) as waits:
            with server.measuring() as cost:
                answer = server.client.send([event("Launched", "a", f',"count":{count}')], wait=True)
        expect(b'"RolledBack"' in answer, answer)
        return cost

    session.growth("{} calls and their undos", 100_000, measure, steps=3, bound=True)
    session.time_row("other messages meanwhile, p99", percentile(waits, 0.99))


def one_instance(session: Session) -> None:
    """One instance takes a million messages with scattered ids, and keeps a number from each"""
    memory = loading = 0.0

    def measure(count: int) -> Cost:
        nonlocal memory, loading
        with session.folder() as folder:
            with Server(session.skald, HERE / GROWTH, folder / "data") as server:
                server.client.send([opened()])
                with server.measuring() as cost:
                    server.pour(with_ids(event("Counted", "a", f',"number":{number}') for number in range(count)))
                memory = server.peak_mebibytes()
            with Server(session.skald, HERE / GROWTH, folder / "data") as server:
                repeat = list(with_ids([event("Counted", "a", ',"number":0')]))
                loading = timed(lambda: server.client.send(repeat, "duplicate"))
        return cost

    session.growth("{} messages", 1_000_000, measure, steps=3, bound=True)
    session.row("peak memory", f"{memory:.0f} MiB")
    session.time_row("its first message after a restart", loading)


def broadcast(session: Session) -> None:
    """One event reaches many instances"""
    waits: list[float] = []

    def measure(count: int) -> Cost:
        nonlocal waits
        with session.server(GROWTH) as server:
            server.pour(opened(scattered(number)) for number in range(count))
            with server.probing(ping) as waits, server.measuring() as cost:
                answer = server.client.send(['{"type":"GroupClosed","data":{"group":"g"}}'])
        expect(answer.count(b'"Closed"') == count, answer)
        return cost

    session.growth("{} instances", 100_000, measure, steps=3, bound=True)
    session.time_row("other messages meanwhile, p99", percentile(waits, 0.99))


def deferred(session: Session) -> None:
    """Messages that wait for a later state, or for their sequence number"""

    def for_a_state(count: int) -> Cost:
        with session.server(GROWTH) as server:
            server.client.send([opened()])
            with server.measuring() as cost:
                server.pour(with_ids(event("Parked", "a") for _ in range(count)), "deferred")
                server.client.send([event("Released", "a")])
            expect(field(server, "Tally", "parked") == count, "some were not taken")
        return cost

    def in_reverse(count: int) -> Cost:
        def numbered(sequence: int) -> str:
            return event("Numbered", "a", f',"sequence":{sequence}')

        with session.server(GROWTH) as server:
            server.client.send([numbered(-1)])
            with server.measuring() as cost:
                server.pour(map(numbered, range(count - 1, 0, -1)), "deferred", clients=1)
                server.client.send([numbered(0)])
            expect(field(server, "Sequencer", "next") == count, "some were not taken")
        return cost

    def one_by_one(count: int) -> Cost:
        with session.server(GROWTH) as server:
            server.client.send([event("Queued", "a")])
            with server.measuring() as cost:
                server.pour((event("Queued", "a") for _ in range(count - 1)), "deferred")
                server.pour(event("Served", "a") for _ in range(count))
            expect(field(server, "Counter", "served") == count, "some were not taken")
        return cost

    session.growth("{} deferred, then taken", 100_000, for_a_state, steps=3, bound=True)
    session.growth("{} taken one by one", 100_000, one_by_one, steps=3, bound=True)
    session.growth("{} in reverse order", 100_000, in_reverse, steps=3, bound=True)
