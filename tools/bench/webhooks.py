"""Usage: webhooks.py SKALD [SAGAS]

Measures signed webhook deliveries a second: each saga makes one call to a receiver on loopback, whose response ends it.
The server's CPU time includes taking the messages that start the sagas, and storing both steps.
"""

import asyncio
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

SOURCE = """
event Placed { id: int }
service payments { command Charge { id: int } returns Charged { receipt: string } }
saga Order {
  key id: int
  start on Placed { goto Charging }
  state Charging {
    call Charge { id }
    on Charged { goto Paid }
    after 1h { goto Unpaid }
  }
  success Paid
  failure Unpaid
}
"""
REPLY = b'{"type": "Charged", "data": {"receipt": "r-1"}}'
RESPONSE = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(REPLY), REPLY)
LENGTH = re.compile(rb"Content-Length: (\d+)\r\n\r\n")
BATCH = 1000


class Receiver(asyncio.Protocol):
    def __init__(self, deliveries: asyncio.Semaphore) -> None:
        self.deliveries = deliveries
        self.unread = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.unread += data
        head = LENGTH.search(self.unread)
        if head and len(self.unread) == head.end() + int(head[1]):
            self.unread = b""
            self.transport.write(RESPONSE)
            self.deliveries.release()


def start_sagas(url: str, count: int) -> None:
    for first in range(0, count, BATCH):
        messages = [{"type": "Placed", "data": {"id": key}} for key in range(first, min(count, first + BATCH))]
        with urllib.request.urlopen(f"{url}/v1/messages", json.dumps(messages).encode()) as response:
            response.read()


async def measure(skald: str, count: int, folder: Path) -> float:
    deliveries = asyncio.Semaphore(0)
    receiver = await asyncio.get_running_loop().create_server(lambda: Receiver(deliveries), "127.0.0.1", 0)
    port = receiver.sockets[0].getsockname()[1]
    (folder / "order.saga").write_text(SOURCE)
    (folder / "skald.toml").write_text(f'[services.payments]\nwebhook = "http://127.0.0.1:{port}"\nsecret = "{"k" * 32}"')
    command = [skald, "run", "order.saga", "--config", "skald.toml", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().split()[-1]
            began = time.monotonic()
            await asyncio.to_thread(start_sagas, url, count)
            for _ in range(count):
                await deliveries.acquire()
            return time.monotonic() - began
        finally:
            server.terminate()


def main() -> None:
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 100_000
    with tempfile.TemporaryDirectory() as folder:
        seconds = asyncio.run(measure(str(Path(sys.argv[1]).resolve()), count, Path(folder)))
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = (usage.ru_utime + usage.ru_stime) / count * 1e6
    print(f"{count / seconds:,.0f} deliveries/s, {cpu:,.0f} µs of server CPU each, {usage.ru_maxrss // 1024} MiB at most")


main()
