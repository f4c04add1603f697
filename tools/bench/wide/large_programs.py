"""The compiler, the test runner and the verifier on generated programs."""

import resource
import subprocess
import time
from collections.abc import Callable
from functools import partial

from load import Cost, expect
from session import Session


def chain(states: int, name: str = "", everywhere: int = 0) -> str:
    """A saga whose states each make a call with an undo. It has `everywhere` handlers that cover all of them."""
    lines = [f"event Began{name} {{ id: string }}", f"service steps{name} {{"]
    for step in range(states):
        tag = f"{name}x{step}"
        lines += [f"  command Do{tag} {{ id: string }} returns Did{tag} {{}} rejects Not{tag} {{}}"]
        lines += [f"  command Undo{tag} {{ id: string }}"]
    lines += ["}", *(f"event Aside{name}x{other} {{ id: string }}" for other in range(everywhere))]
    lines += [f"saga Chain{name} {{", "  key id: string", "  data { seen: int = 0 }"]
    lines += [f"  start on Began{name} {{ goto S0 }}"]
    lines += [f"  on Aside{name}x{other} {{ seen += 1 }}" for other in range(everywhere)]
    for step in range(states):
        lines += [
            f"  state S{step} {{",
            f"    call Do{name}x{step} {{ id }} undo Undo{name}x{step} {{ id }}",
            f"    on Did{name}x{step} {{ goto S{step + 1} }}",
            f"    on Not{name}x{step} {{ compensate to Failed }}",
            "    after 5m { compensate to Failed }",
            "  }",
        ]
    return "\n".join([*lines, f"  success S{states}", "  failure Failed", "}", ""])


def many_sagas(count: int) -> str:
    return "".join(chain(10, f"N{number}") for number in range(count))


def many_handlers(states: int) -> str:
    return chain(states, everywhere=states // 10)


def walk(states: int, name: str = "") -> str:
    replies = "".join(f"  given Did{name}x{step} {{}}\n" for step in range(states))
    return f'  given Began{name} {{ id: "a" }}\n{replies}  expect Chain{name}("a") in S{states}\n'


def many_tests(count: int) -> str:
    return chain(10) + "".join(f'test "number {number}" {{\n{walk(10)}}}\n' for number in range(count))


def long_test(states: int) -> str:
    return f'{chain(states)}test "to the end" {{\n{walk(states)}}}\n'


def run_on(session: Session, command: str, write: Callable[[int], str], size: int) -> Cost:
    def processor_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    with session.folder() as folder:
        (folder / "large.saga").write_text(write(size))
        began, spent = time.perf_counter(), processor_seconds()
        result = subprocess.run([str(session.skald), *command.split(), "large.saga"], cwd=folder, capture_output=True)
        expect(result.returncode == 0, result.stdout + result.stderr)
        return Cost(time.perf_counter() - began, processor_seconds() - spent)


def programs(session: Session) -> None:
    """`check`, `compile`, `test` and `verify`; a state takes 8 lines"""
    for what, largest, command, write in [
        ("check: one saga of {} states", 5000, "check", chain),
        ("check: {} sagas of 10 states", 500, "check", many_sagas),
        ("check: {} states, a tenth as many shared handlers", 2000, "check", many_handlers),
        ("compile: one saga of {} states", 5000, "compile --target bytecode -o large.out", chain),
        ("test: {} tests of 10 steps", 2000, "test", many_tests),
        ("test: one of {} steps", 2000, "test", long_test),
        ("verify: {} sagas of 10 states", 100, "verify", many_sagas),
        ("verify: one saga of {} states", 100, "verify", chain),
    ]:
        session.growth(what, largest, partial(run_on, session, command, write))
