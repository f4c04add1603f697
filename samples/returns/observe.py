#!/usr/bin/env python3
"""Posts what the services of returns.saga would report about a few returns."""

import argparse
import json
import os
import random
import time
import urllib.error
import urllib.request
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

Observation = dict[str, object]
SECOND = timedelta(seconds=1)


@dataclass
class Message:
    id: str
    type: str
    sent: datetime

    def fields(self) -> Observation:
        return {"messageId": self.id, "messageType": self.type, "sentAt": self.sent.isoformat()}


class Return:
    """The observations of one return. The same key and start give the same ones."""

    def __init__(self, key: str, started: datetime) -> None:
        self.random = random.Random(f"{key} {started}")
        self.context: Observation = {"key": key, "traceId": self.random.randbytes(16).hex()}
        self.observations: list[Observation] = []
        self.request = self.send("shop", "ReturnRequested", started)

    def message(self, type: str, sent: datetime) -> Message:
        return Message(str(uuid.UUID(bytes=self.random.randbytes(16), version=4)), type, sent)

    def report(self, outcome: str, application: str, message: Message, **more: object) -> None:
        self.observations.append({"outcome": outcome, "application": application} | message.fields() | self.context | more)

    def send(self, application: str, type: str, at: datetime, cause: Message | None = None) -> Message:
        message = self.message(type, at)
        self.report("sent", application, message, causeId=cause.id if cause else None)
        return message

    def handle(self, application: str, message: Message, emits: str = "", retries: int = 0, error: str = "") -> Message:
        """Gives what the handler emitted, or else the message itself."""
        began = message.sent + self.random.uniform(0.002, 0.03) * SECOND
        for attempt in range(1, retries + 2):
            ended = began + self.random.uniform(0.005, 0.25) * SECOND
            outcome = "retrying" if attempt <= retries else "failed" if error else "handled"
            emitted = [self.message(emits, ended)] if emits and outcome == "handled" else []
            failure = {"type": "GatewayException", "message": error or "the gateway timed out"}
            self.report(
                outcome,
                application,
                message,
                consumer=f"{message.type}Consumer",
                attempt=attempt,
                startedAt=began.isoformat(),
                endedAt=ended.isoformat(),
                error=None if outcome == "handled" else failure,
                emitted=[one.fields() for one in emitted],
            )
            began = ended + 2 * attempt * SECOND
        return emitted[0] if emitted else message

    def parcel(self, after: timedelta) -> Message:
        """The warehouse keeps the request's id until the parcel is scanned."""
        self.handle("warehouse", self.request)
        return self.send("warehouse", "ParcelReceived", self.request.sent + after, cause=self.request)

    def refund(self, parcel: Message, retries: int = 0, analytics: bool = True) -> None:
        refund = self.handle("billing", parcel, emits="RefundIssued", retries=retries)
        self.handle("inventory", self.handle("warehouse", refund, emits="RestockItems"))
        self.handle("mailer", refund)
        if analytics:
            self.handle("analytics", refund)


def undeclared(run: Return) -> None:
    parcel = run.parcel(timedelta(hours=20))
    run.handle("loyalty", parcel, emits="PointsRevoked")
    run.refund(parcel)


def lost_report(run: Return) -> None:
    """Nothing from the warehouse arrives, so only the key ties the parcel to its request."""
    parcel = run.message("ParcelReceived", run.request.sent + timedelta(hours=9))
    run.handle("mailer", run.handle("billing", parcel, emits="RefundRefused"))


def examples(now: datetime) -> list[Return]:
    day = timedelta(days=1)
    stories: list[tuple[str, float, Callable[[Return], object]]] = [
        ("r-complete", 3.1, lambda run: run.refund(run.parcel(2 * day))),
        ("r-retried", 2.4, lambda run: run.refund(run.parcel(day), retries=2, analytics=False)),
        ("r-refused", 5, lambda run: run.handle("mailer", run.handle("billing", run.parcel(day), "RefundRefused"))),
        ("r-failed", 1.6, lambda run: run.handle("billing", run.parcel(day), retries=3, error="the card has expired")),
        ("r-overdue", 1.2, lambda run: run.parcel(day)),
        ("r-undeclared", 1, undeclared),
        ("r-unreported", 0.6, lost_report),
        ("r-waiting", 0.1, lambda run: run.handle("warehouse", run.request)),
    ]
    runs = []
    for key, age, story in stories:
        runs.append(Return(key, now - age * day))
        story(runs[-1])
    return runs


def post(server: str, observations: list[Observation]) -> None:
    request = urllib.request.Request(f"{server}/v1/observations", json.dumps(observations).encode())
    request.add_header("Content-Type", "application/json")
    if token := os.environ.get("SKALD_TOKEN"):
        request.add_header("Authorization", f"Bearer {token}")
    try:
        with urllib.request.urlopen(request) as response:
            refused = json.load(response)["refused"]
    except urllib.error.HTTPError as error:
        raise SystemExit(f"the server refused the request: {error.read().decode()}") from None
    except OSError as error:
        raise SystemExit(f"no answer from {server}: {error}") from None
    if refused:
        raise SystemExit(f"refused: {refused}")


def keep_going(server: str) -> None:
    while True:
        run = Return(f"r-{int(time.time())}", datetime.now(UTC))
        run.refund(run.parcel(2 * SECOND), retries=random.choice([0, 0, 1]), analytics=random.random() < 0.7)
        for observation in run.observations:
            post(server, [observation])
            time.sleep(1.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", nargs="?", default=os.environ.get("SKALD_SERVER", "http://127.0.0.1:7420"))
    parser.add_argument("--live", action="store_true", help="then go on with new returns, a step at a time")
    options = parser.parse_args()
    runs = examples(datetime.now(UTC))
    post(options.server, [observation for run in runs for observation in run.observations])
    print(f"Posted {len(runs)} returns.", flush=True)
    if options.live:
        keep_going(options.server)


if __name__ == "__main__":
    main()
