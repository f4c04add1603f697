"""Runs the samples with made-up traffic, so that the dashboard has something to show."""

import argparse
import contextlib
import itertools
import multiprocessing
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from services import Json, call, serve

SAMPLES = Path(__file__).resolve().parent.parent
SHOWN = ["order", "trip", "fulfilment", "payroll", "subscription", "returns"]


def message(type: str, **data: object) -> Json:
    return {"type": type, "data": data}


def order(key: str) -> Json:
    lines = [{"sku": random.choice(["tea", "kettle", "mug"]), "quantity": random.randint(1, 4)}]
    return message("OrderSubmitted", orderId=key, lines=lines, total=f"{random.uniform(5, 300):.2f}")


def trip(key: str, steps: int) -> list[Json]:
    return [
        message("TravelRequested", tripId=key, destination=random.choice(["Oslo", "Lisbon", "Kyoto"]), price="840.00"),
        message("OfferApproved", tripId=key),
        message("CardProvided", tripId=key, cardToken="tok-4242"),
    ][:steps]


def fulfilment(number: int) -> Json:
    customer = f"c-{number % 3 + 1}"
    return message("FulfilmentRequested", orderId=f"f-{number}", customerId=customer, address="1 Quay St", amount=64)


def subscription(key: str) -> list[Json]:
    return [
        message("SubscriptionRequested", customerId=key, netPrice="9.00", zone="Europe/Oslo"),
        message("EmailConfirmed", customerId=key),
        message("CardSaved", customerId=key, cardToken="tok-4242"),
    ]


def opening() -> list[Json]:
    fates = [""] * 60 + ["-declined"] * 6 + ["-slow"] * 5 + ["-sold-out", "-lost", "-flaky", "-stuck"] * 2
    random.Random(1).shuffle(fates)
    payees = [{"payeeId": f"e-{number}", "amount": 3200} for number in range(12)]
    return [
        *(each for number in range(12) for each in trip(f"t-{200 + number}", 1 + number % 3)),
        *trip("t-212-no-rooms", 3),
        *trip("t-213-no-rooms", 3),
        *(fulfilment(number) for number in range(300, 308)),
        *(each for number in range(1, 5) for each in subscription(f"c-{number}")),
        message("PayrollApproved", runId="march", payees=payees),
        *(order(f"o-{1000 + number}{fate}") for number, fate in enumerate(fates)),
    ]


def sequel() -> list[Json]:
    """These need the instances to have come some way. The last three become dead letters."""
    return [
        *(message("ParcelScanned", code=f"tra-f-{number}-1", kind="HandedOver") for number in range(300, 304)),
        message("ParcelScanned", code="tra-f-304-1", kind="AtDepot"),
        message("RefundRequested", customerId="c-1", ticket="ticket-81"),
        message("CaseClosed", orderId="f-306"),
        message("CaseClosed", orderId="f-307"),
        message("OrderSubmitted", orderId="o-999", lines=[], total="12,50"),
    ]


def await_instances(server: str, **wanted: int) -> None:
    """Until so many are in each of these states or have each of these statuses."""
    deadline = time.monotonic() + 60
    while True:
        counts: Counter[str] = Counter()
        for some in call(server, "/v1/totals")["instances"]:
            counts.update({some["state"]: some["count"], some["status"]: some["count"]})
        if Counter(wanted) <= counts:
            return
        if time.monotonic() > deadline:
            sys.exit(f"expected {wanted}, but the server has {dict(counts)}")
        time.sleep(0.1)


def keep_ordering(server: str) -> None:
    for number in itertools.count(2000, 10):
        fates = random.choices(["", "-declined", "-sold-out"], [20, 2, 1], k=random.randint(1, 4))
        call(server, "/v1/messages", [order(f"o-{number + index}{fate}") for index, fate in enumerate(fates)])
        time.sleep(random.uniform(0.5, 2))


def show(skald: str, stays: bool, stack: contextlib.ExitStack) -> None:
    def start(*command: str | Path) -> str:
        """Gives the first line of its output. In a session of its own, it ends with this script and not before."""
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True, start_new_session=True)
        stack.enter_context(process)
        stack.callback(process.terminate)
        assert process.stdout
        return process.stdout.readline() or sys.exit((scratch / "log").read_text())

    scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    log = stack.enter_context((scratch / "log").open("w"))
    sources = [SAMPLES / name / f"{name}.saga" for name in SHOWN]
    server = start(skald, "run", *sources, "--data", scratch / "data", "--listen", "127.0.0.1:0").split()[-1]
    interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    worker = multiprocessing.Process(target=serve, args=[server])
    worker.start()
    stack.callback(worker.kill)
    signal.signal(signal.SIGINT, interrupt)

    call(server, "/v1/messages", opening())
    await_instances(server, stuck=2, ClearingByHand=2, Delivering=8, Active=4, Completed=60)
    call(server, "/v1/messages", sequel())
    start(sys.executable, SAMPLES / "returns" / "observe.py", server, *(["--live"] if stays else []))
    if not stays:
        print("\nThe dashboard's demo works. Run this in a terminal, and it stays up for you to look at.")
        return
    print(f"\nThe dashboard is at {server}/ with stuck orders, manual work, dead letters and returns to look at.")
    print("Press Ctrl+C to stop it.", flush=True)
    keep_ordering(server)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("skald", nargs="?", default="skald", help="the path of the binary")
    parser.add_argument(
        "--stay",
        action=argparse.BooleanOptionalAction,
        default=sys.stdin.isatty() and sys.stdout.isatty(),
        help="keep running until interrupted; the default in a terminal",
    )
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        show(options.skald, options.stay, stack)


if __name__ == "__main__":
    main()
