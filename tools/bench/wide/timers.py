"""Timers, in a heap and alone."""

import time
from datetime import datetime, timezone

from load import Server, event, expect, percentile, scattered
from session import Session


def alarm(key: str, due: float) -> str:
    return event("AlarmSet", key, f',"due":"{datetime.fromtimestamp(due, timezone.utc).isoformat()}"')


def set_alarms(server: Server, count: int, due: float) -> None:
    before, after = alarm("KEY", due).split("KEY")
    server.pour(f"{before}{number:09}{after}" for number in range(count))


def seconds_to_set_one(session: Session) -> float:
    count = session.size(100_000)
    with session.server("traffic.saga") as server, server.measuring() as cost:
        set_alarms(server, count, time.time() + 3600)
    return cost.seconds / count


def timers(session: Session) -> None:
    """A million timers due together, and one on an idle server"""
    pace = seconds_to_set_one(session)
    for count in map(session.size, (100_000, 1_000_000)):
        with session.server("traffic.saga") as server:
            due = time.time() + 1 + 1.6 * pace * count
            set_alarms(server, count, due)
            expect(time.time() < due, "the timers fell due before all were set: the machine has slowed down")
            time.sleep(max(0, due - time.time()))
            with server.probing(lambda key: event("Locked", key)) as waits:
                server.await_finished("Alarm")
                rate = count / (time.time() - due)
        session.row(f"draining {count:,} timers", f"{rate:,.0f}/s", "30,000/s", rate >= 30_000)
        session.time_row("new messages meanwhile, p99", percentile(waits, 0.99), 0.1)
    lateness(session)


def lateness(session: Session) -> None:
    fired, heard = [], []
    with session.server("traffic.saga") as server:
        for key in map(scattered, range(max(3, session.size(100)))):
            due = time.time() + 0.03
            server.client.send([alarm(key, due)], wait=True)
            heard.append(time.time() - due)
            step = server.client.get(f"/v1/sagas/Alarm/instances/{key}/history")["items"][-1]
            fired.append(datetime.fromisoformat(step["time"]).timestamp() - due)
    session.time_row("an idle timer's lateness, p95", percentile(fired, 0.95), 0.005)
    session.time_row("until it is on disk and a caller has heard, p95", percentile(heard, 0.95))
