"""The ways in and out of the server, each under much of its own kind of traffic."""

import contextlib
import json
import os
import pty
import re
import resource
import socket
import subprocess
import time

from load import WORK_ID, Cost, event, expect, percentile, scattered, timed
from session import Session

TRAFFIC = "traffic.saga"
NEXT = re.compile(rb'"next":(?:"([^"]*)"|null)}\s*$')


def cursor_after(page: bytes) -> str:
    found = NEXT.search(page[-200:])
    assert found
    return (found[1] or b"").decode()


def large_messages(session: Session) -> None:
    """Sagas that take a megabyte, store it and pass it to a worker"""
    text = f',"text":"{"0123456789 " * 90_909}"'

    def measure(count: int) -> Cost:
        with session.server(TRAFFIC) as server, server.working("archive", most=4), server.measuring() as cost:
            server.pour((event("Uploaded", str(number), text) for number in range(count)), wait=True, batch=1)
        return cost

    session.growth("{} messages of 1 MB", 300, measure)


def send_file(session: Session) -> None:
    """`skald send --file` on a terminal"""

    def measure(count: int) -> Cost:
        with session.folder() as folder, session.server(TRAFFIC) as server:
            with (folder / "lines").open("w") as lines:
                lines.writelines(event("Locked", f"door-{number}") + "\n" for number in range(count))
            screen, terminal = pty.openpty()
            command = [str(session.skald), "send", "--file", str(folder / "lines"), "--server", server.url]
            shown = b""
            with server.measuring() as cost, subprocess.Popen(command, stdout=terminal, stderr=terminal):
                os.close(terminal)
                with contextlib.suppress(OSError), open(screen, "rb", buffering=0) as output:
                    while more := output.read(65536):
                        shown += more
        expect(b"100%" in shown and f"{count} applied".encode() in shown, shown[-200:])
        return cost

    session.growth("{} lines, with a progress bar", 1_000_000, measure)


def children(session: Session) -> None:
    """Each saga calls a child saga, and ends with its reply"""

    def measure(count: int) -> Cost:
        with session.server(TRAFFIC) as server, server.measuring() as cost:
            server.pour((event("Asked", scattered(number)) for number in range(count)), wait=True, batch=256)
        return cost

    session.growth("{} parents with a child each", 100_000, measure)


def callers(session: Session) -> None:
    """Callers that each wait on a connection of their own, until all are answered at once"""
    head = "POST /v1/messages?wait=final&timeout=5m HTTP/1.1\r\nHost: localhost\r\n"
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    for count in map(session.size, (500, 5000)):
        with session.server(TRAFFIC) as server, contextlib.ExitStack() as stack:
            connections = []
            for number in range(count):
                body = event("Locked", str(number))
                connections.append(stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 60)))
                connections[-1].sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
            while server.client.get("/v1/versions?saga=Door")["items"][0]["unfinished"] < count:
                time.sleep(0.01)
            with server.probing(lambda key: event("Noted", key)) as waits:
                time.sleep(0.3)
            with server.measuring() as cost:
                server.pour(event("Left", str(number)) for number in range(count))
                for connection in connections:
                    expect(connection.recv(4096).startswith(b"HTTP/1.1 200"), "a caller was refused")
            session.time_row(f"answering {count:,} callers", cost.seconds)
            session.time_row("other messages while they wait, median", percentile(waits, 0.5))
            session.row("peak memory", f"{server.peak_mebibytes():.0f} MiB")


def feed(session: Session) -> None:
    """Reading the event feed from its start, 1,000 to a page"""

    def measure(count: int) -> Cost:
        with session.server(TRAFFIC) as server:
            server.pour(event("Noted", f"{number:09}") for number in range(count))
            after, seen = "0", 0
            with server.measuring() as cost:
                while seen < count:
                    page = server.client.ask(f"/v1/events?limit=1000&after={after}")
                    expect(cursor_after(page) != after, "the feed ended early")
                    after, seen = cursor_after(page), seen + page.count(b'"Announced"')
        return cost

    session.growth("{} events", 200_000, measure)


def replay(session: Session) -> None:
    """Dead letters: listing, grouping and `skald dead-letters replay --all`"""

    def measure(count: int) -> Cost:
        with session.server(TRAFFIC) as server:
            doors = [f"{number:09}" for number in range(count)]
            server.pour(event("Locked", door) for door in doors)
            server.pour((event("Knocked", door) for door in doors), "rejected")
            server.pour(event("Unlocked", door) for door in doors)
            for what, target in [
                ("groups", "/v1/dead-letter-groups"),
                ("the newest", "/v1/dead-letters?order=newest"),
                ("a filter that none passes", "/v1/dead-letters?code=expired"),
            ]:
                session.time_row(f"of {count:,} letters, {what}", timed(lambda: server.client.ask(target)), 0.2)
            command = [str(session.skald), "dead-letters", "replay", "--all", "--reason", "unlocked", "--json"]
            with server.measuring() as cost:
                summary = subprocess.run([*command, "--server", server.url], capture_output=True).stdout
        expect(json.loads(summary)["outcomes"] == {"applied": count}, summary)
        return cost

    session.growth("replaying {}", 100_000, measure)


def flood(session: Session) -> None:
    """A worker's results, while senders keep 100,000 messages waiting for their step"""
    with session.server(TRAFFIC) as server:
        uploads = [event("Uploaded", str(number), ',"text":""') for number in range(20)]
        server.client.send(uploads)
        calls = WORK_ID.findall(server.client.ask("/v1/work", b'{"services":["archive"],"max":20,"lease":"10m"}'))
        expect(len(calls) == len(uploads), "the commands did not come")
        server.client.send([event("Locked", "busy"), event("Unlocked", "busy")])
        knocks = [event("Knocked", "busy")] * session.size(5000)
        waits = []
        with server.repeating(lambda client: expect(bool(client.send(knocks)), "no answer"), clients=20):
            began = time.monotonic()
            for call in calls:
                time.sleep(0.1)
                waits.append(timed(lambda: server.client.ask("/v1/work", b'{"results":[{"id":"%s"}]}' % call)))
                if time.monotonic() > began + 5:
                    break
    session.time_row("a result's wait, median", percentile(waits, 0.5))
    session.time_row("a result's wait, longest", max(waits))
