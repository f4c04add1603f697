"""Usage: migrate_under_load.py SKALD COUNT

Migrates COUNT instances while messages flow, kills the server midway, and checks that nothing is lost or repeated.
Prints how fast the migration went.
"""

import http.client
import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

SOURCE = """
event Opened { id: int }
event Added { id: int }
event Ended { id: int, count: int, moves: int }
service bank { command Charge { id: int } returns Charged { } command Refund { id: int } }
saga Tab version %(version)d {
  key id: int
  data { %(count)s: int = 0, moves: int = 0 }
  %(block)s
  start on Opened { goto %(state)s }
  state %(state)s {
    call Charge { id } undo Refund { id }
    on Added { %(count)s += 1 }
    on Charged { publish Ended { id, count: %(count)s, moves }  goto Closed }
    after 1d { compensate to Dropped }
  }
  success Closed
  failure Dropped
}"""
FIRST = SOURCE % {"version": 1, "count": "items", "state": "Open", "block": ""}
BLOCK = "migrate from 1 { Open -> Running  count = old.items  moves += 1 }"
SECOND = SOURCE % {"version": 2, "count": "count", "state": "Running", "block": BLOCK}


class Server:
    def __init__(self, skald, folder):
        self.skald, self.folder = skald, folder

    def start(self, source):
        command = [self.skald, "run", source, "--listen", "127.0.0.1:0"]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().split("//")[1].strip()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def ask(self, target, body=None):
        connection = http.client.HTTPConnection(self.address, timeout=300)
        connection.request("GET" if body is None else "POST", target, None if body is None else json.dumps(body))
        response = connection.getresponse()
        answer = json.load(response)
        connection.close()
        assert response.status < 300, answer
        return answer

    def follow(self, until):
        while not until(report := self.ask("/v1/migrations")["items"][-1]):
            time.sleep(0.005)
        return report


def add_items(server, added, stop):
    """Like a real sender, it repeats a batch until that is answered, and never after."""
    choices = random.Random(1)
    sent = 0
    while not stop.is_set():
        keys = [choices.randrange(len(added)) for _ in range(100)]
        batch = [{"type": "Added", "id": f"m{sent + n}", "data": {"id": key}} for n, key in enumerate(keys)]
        while True:
            try:
                receipts = server.ask("/v1/messages", batch)
                break
            except (OSError, http.client.HTTPException, json.JSONDecodeError):
                time.sleep(0.01)
        assert all(receipt["outcome"] in ("applied", "duplicate") for receipt in receipts), receipts
        sent += len(keys)
        for key in keys:
            added[key] += 1
        time.sleep(0.01)


def finish_all(server, count):
    """Answers every call that version 1 made, and gives the events of the instances' ends."""
    calls, results = set(), []
    while len(calls) < count or results:
        request = {"services": ["bank"], "max": 5000, "lease": "1h", "results": results}
        work = server.ask("/v1/work", request | {"wait": "0s" if len(calls) == count else "5s"})["work"]
        calls.update(call["id"] for call in work)
        results = [{"id": call["id"], "type": "Charged"} for call in work]
    assert len(calls) == count
    events, cursor = [], ""
    while (page := server.ask(f"/v1/events?limit=1000&after={cursor}"))["items"]:
        events += [event["data"] for event in page["items"]]
        cursor = page["next"]
    return sorted((event["id"], event["count"], event["moves"]) for event in events)


def check(server, count):
    server.start("first.saga")
    for first in range(0, count, 5000):
        server.ask("/v1/messages", [{"type": "Opened", "data": {"id": n}} for n in range(first, count)[:5000]])
    subprocess.run([server.skald, "deploy", "second.saga", "--server", server.address], cwd=server.folder, check=True)
    added, stop = [0] * count, threading.Event()
    sender = threading.Thread(target=add_items, args=(server, added, stop), daemon=True)
    sender.start()

    began, cpu = time.monotonic(), -server.cpu_seconds()
    server.ask("/v1/sagas/Tab/migrations", {"to": 2})
    server.follow(lambda report: report["migrated"] >= count // 3)
    cpu += server.cpu_seconds()
    server.kill()
    Path(server.folder, "first.saga").unlink()
    server.start("second.saga")
    resumed = server.ask("/v1/migrations")["items"] and server.follow(lambda report: report["finished"])
    seconds, cpu = time.monotonic() - began, cpu + server.cpu_seconds()
    stop.set()
    sender.join()

    assert not resumed or resumed["failed"] == 0, resumed
    assert [item["unfinished"] for item in server.ask("/v1/versions")["items"]] == [0, count]
    assert finish_all(server, count) == [(key, added[key], 1) for key in range(count)]
    print(f"{count} instances, {resumed['migrated'] if resumed else 0} after the kill, among {sum(added)} messages:")
    print(f"{count / seconds:.0f} a second with the restart; the server took {cpu:.2f} s of processor time")


def main(skald, count):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "first.saga").write_text(FIRST)
        Path(folder, "second.saga").write_text(SECOND)
        server = Server(str(Path(skald).resolve()), folder)
        try:
            check(server, int(count))
        finally:
            server.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
