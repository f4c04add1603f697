"""Signed webhook deliveries. The time includes taking the messages that start the sagas, and storing both steps."""

import asyncio
import re

from load import Cost, event
from session import Session

RESPONSE = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"
LENGTH = re.compile(rb"Content-Length: (\d+)\r\n\r\n")


class Receiver(asyncio.Protocol):
    unread = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.unread += data
        head = LENGTH.search(self.unread)
        if head and len(self.unread) == head.end() + int(head[1]):
            self.unread = b""
            self.transport.write(RESPONSE)


async def deliver(session: Session, count: int) -> Cost:
    async with await asyncio.get_running_loop().create_server(Receiver, "127.0.0.1", 0) as receiver:
        url = f"http://127.0.0.1:{receiver.sockets[0].getsockname()[1]}"
        uploads = (event("Uploaded", str(number), ',"text":"hello"') for number in range(count))
        with session.folder() as folder:
            (folder / "skald.toml").write_text(f'[services.archive]\nwebhook = "{url}"\nsecret = "{"k" * 32}"')
            with session.server("traffic.saga", "--config", str(folder / "skald.toml")) as server:
                with server.measuring() as cost:
                    await asyncio.to_thread(server.pour, uploads, wait=True)
    return cost


def webhooks(session: Session) -> None:
    """Each saga makes one call to a receiver on loopback, whose response ends it"""
    session.growth("{} deliveries", 50_000, lambda count: asyncio.run(deliver(session, count)))
