"""What each item is given: the binary, scratch space, the sizes and the table of results."""

import contextlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from load import HERE, Cost, Server

MOST_GROWTH = 12
SHORT_SECONDS = 1  # one stall would decide a shorter job, so it is repeated and the median counts
REPEATS = 4


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


class Session:
    def __init__(self, skald: Path, scale: float) -> None:
        self.skald, self.scale = skald, scale
        self.misses = 0

    def size(self, full: int) -> int:
        return max(1, round(full * self.scale))

    @contextlib.contextmanager
    def folder(self) -> Iterator[Path]:
        path = Path(tempfile.mkdtemp(prefix="skald-bench-"))
        try:
            yield path
        finally:
            shutil.rmtree(path)

    @contextlib.contextmanager
    def server(self, source: str, *options: str) -> Iterator[Server]:
        """On an empty store."""
        with self.folder() as folder, Server(self.skald, HERE / source, folder / "data", *options) as server:
            yield server

    def row(self, what: str, result: str, target: str = "", met: bool = True) -> None:
        self.misses += not met
        verdict = ("met" if met else "MISSED") if target else ""
        print(f"  {what:<52} {result:<50} {target:<16} {verdict}".rstrip(), flush=True)

    def time_row(self, what: str, seconds: float, most: float | None = None) -> None:
        self.row(what, duration(seconds), f"under {duration(most)}" if most else "", not most or seconds < most)

    def growth(
        self, what: str, largest: int, measure: Callable[[int], Cost], steps: int = 2, bound: bool = False
    ) -> None:
        """Measures sizes that are ten times apart. With `bound`, the time must grow by `MOST_GROWTH` at most."""
        before: Cost | None = None
        for size in sorted({self.size(largest // 10**step) for step in range(steps)}):
            costs = [measure(size)]
            if costs[0].seconds < SHORT_SECONDS:
                costs += [measure(size) for _ in range(REPEATS)]
            cost = sorted(costs, key=lambda one: one.seconds)[len(costs) // 2]
            result = f"{duration(cost.seconds)}, {size / cost.seconds:,.0f}/s, CPU {duration(cost.processor)}"
            factor = cost.seconds / before.seconds if before else 0
            target = f"x{MOST_GROWTH} at most" if before and bound else ""
            self.row(
                what.format(f"{size:,}"),
                result + (f", x{factor:.1f}" if before else ""),
                target,
                not target or factor <= MOST_GROWTH,
            )
            before = cost
