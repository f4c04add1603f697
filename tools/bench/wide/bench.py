"""Times the real binary on small and large jobs, and prints each figure beside its target.

Stores are made under TMPDIR, which must be on a real disk with 8 GB free. The exit status is 1 if a job failed.
"""

import argparse
import subprocess
import sys
import textwrap
import time
from collections.abc import Callable
from pathlib import Path

import dashboard
import growth
import large_programs
import large_store
import timers
import traffic
import webhooks
from load import HERE, Failure, expect
from session import Session


def relay(*command: str | Path) -> None:
    result = subprocess.run(command, capture_output=True, text=True)
    print(textwrap.indent(result.stdout, "  "), end="", flush=True)
    expect(result.returncode == 0, result.stderr[-300:])


def rabbitmq(session: Session) -> None:
    """Sagas through a broker"""
    relay(sys.executable, HERE.parent / "rabbitmq.py", session.skald)


def postgres(session: Session) -> None:
    """Sagas on PostgreSQL"""
    relay(sys.executable, HERE.parent / "postgres.py", session.skald)


def choreographies(session: Session) -> None:
    """Observations, and lists of runs"""
    relay(sys.executable, HERE.parent / "choreographies.py", session.skald)


def editor(session: Session) -> None:
    """The language server on a file of 2,000 lines"""
    relay(sys.executable, HERE.parent / "language_server.py", session.skald)


def embedded(session: Session) -> None:
    """The C++ API, from the `skald-bench` beside the binary"""
    relay(session.skald.with_name("skald-bench"), "--benchmark_filter=embedded")


ITEMS: dict[str, Callable[[Session], None]] = {
    item.__name__.replace("_", "-"): item
    for item in [
        large_store.store,
        timers.timers,
        growth.fan_out,
        growth.one_instance,
        growth.broadcast,
        growth.deferred,
        traffic.large_messages,
        traffic.send_file,
        webhooks.webhooks,
        traffic.children,
        traffic.callers,
        traffic.feed,
        traffic.replay,
        traffic.flood,
        large_programs.programs,
        dashboard.dashboard,
        editor,
        rabbitmq,
        postgres,
        choreographies,
        embedded,
    ]
}


def parse_arguments() -> argparse.Namespace:
    listing = "items:\n" + "\n".join(f"  {name:<16}{item.__doc__}" for name, item in ITEMS.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=listing, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("skald", type=Path, help="the binary")
    parser.add_argument("items", nargs="*", metavar="item", help="all by default")
    parser.add_argument("--scale", type=float, default=1, help="multiplies each size")
    parser.add_argument("--fill", nargs=2, metavar=("FOLDER", "COUNT"), help="only make a data folder for shop.saga")
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.items if name not in ITEMS]:
        parser.error(f"there is no item {unknown[0]}; there are: {', '.join(ITEMS)}")
    if arguments.fill and (Path(arguments.fill[0]).exists() or not arguments.fill[1].isdecimal()):
        parser.error("--fill takes a folder that does not exist yet, and a whole number")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    session = Session(arguments.skald.resolve(), arguments.scale)
    if arguments.fill:
        cost = large_store.fill(session.skald, Path(arguments.fill[0]), int(arguments.fill[1]))
        print(f"Filled in {cost.seconds:.1f} s. Serve it with: skald run {large_store.SHOP} --data {arguments.fill[0]}")
        return 0
    began, failures = time.monotonic(), 0
    for name in arguments.items or ITEMS:
        print(f"{name}: {ITEMS[name].__doc__}", flush=True)
        try:
            ITEMS[name](session)
        except (Failure, OSError) as failure:
            failures += 1
            print(f"  FAILED: {failure}", flush=True)
    print(f"{session.misses} targets missed and {failures} items failed, in {time.monotonic() - began:.0f} s")
    return 1 if failures else 0


sys.exit(main())
