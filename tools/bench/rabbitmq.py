"""Usage: rabbitmq.py SKALD [MESSAGES]

Compares Skald with a bare publisher and consumer on one private broker. All messages are persistent, confirmed,
acknowledged and of one size. Each side counts the messages that the broker takes in and hands out in a second.

  bare:   publisher -> queue -> consumer                     one message for each that is sent
  Skald:  publisher -> inbox -> Skald -> queue -> consumer   two, and a saga on disk between them
"""

import json
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

HERE = Path(__file__).resolve().parent
SUPPORT = runpy.run_path(str(HERE.parents[1] / "tests/support/rabbitmq_server.py"))
ROUNDS = 3


def body_of(size: int) -> str:
    def padded(length: int) -> str:
        envelope = {
            "messageId": "53320000-9474-5fc3-4557-############",
            "messageType": ["urn:message:Shop.Contracts:OrderPlaced"],
            "message": {"orderId": "o-############", "total": "129.90"},
            "host": {"operatingSystemVersion": "x" * length},
        }
        return json.dumps(envelope)

    return padded(size - len(padded(0)))


def compare(skald: str, broker: Any, folder: Path, queue_type: str, count: int) -> None:
    inbox, shipping, direct = (f"{name}-{queue_type}" for name in ("skald", "shipping", "direct"))

    def run(publish_to: str, consume_from: str, messages: int, size: int) -> tuple[float, int]:
        access = [str(broker.port), SUPPORT["USER"], SUPPORT["PASSWORD"], queue_type]
        command = [str(folder / "bare_pair"), *access, publish_to, consume_from, str(messages), body_of(size)]
        seconds, received_size = subprocess.check_output(command, text=True).split()
        return messages / float(seconds), int(received_size)

    config = folder / "skald.toml"
    config.write_text(
        f'[rabbitmq]\nurl = "{broker.url}"\ninbox = "{inbox}"\nnamespace = "Shop.Contracts"\n'
        f'queue_type = "{queue_type}"\n[services.shipping]\nqueue = "{shipping}"\n[log]\nlevel = "error"\n'
    )
    options = ["--data", str(folder / queue_type), "--config", str(config), "--listen", "127.0.0.1:0"]
    server = subprocess.Popen([skald, "run", str(HERE / "rabbitmq/relay.saga"), *options], stdout=subprocess.DEVNULL)
    try:
        _, size = run(inbox, shipping, 2000, 1000)
        run(direct, direct, 2000, size)
        rounds = [
            (run(direct, direct, count, size)[0], run(inbox, shipping, count // 2, size)[0]) for _ in range(ROUNDS)
        ]
    finally:
        server.terminate()
        server.wait()
    bare, sagas = (median(rates) for rates in zip(*rounds))
    print(
        f"{queue_type} queues, {size} bytes: bare {bare:,.0f} messages/s; Skald {2 * sagas:,.0f} messages/s "
        f"({sagas:,.0f} in and {sagas:,.0f} out), {2 * sagas / bare:.2f} of bare (target 0.5)",
        flush=True,
    )


def main(skald: str, count: str = "40000") -> None:
    with tempfile.TemporaryDirectory() as name, SUPPORT["RabbitMq"]() as broker:
        source, program = HERE / "rabbitmq/bare_pair.cpp", Path(name, "bare_pair")
        subprocess.run(["g++", "-std=c++20", "-O2", str(source), "-o", str(program), "-lrabbitmq"], check=True)
        for queue_type in ("classic", "quorum"):
            compare(skald, broker, Path(name), queue_type, int(count))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
