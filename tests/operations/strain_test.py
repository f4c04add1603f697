"""A full disk, too much load and bad clients give refusals or delay, bounded memory and no loss."""

import itertools
import json
import re
import shutil
import socket
import struct
import subprocess
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from shop import ShopTest
from skald_server import eventually


def orders(prefix, count):
    line = '{"type":"Placed","id":"%s-%d","data":{"id":"%s-%d"}}\n'
    return "".join(line % (prefix, number, prefix, number) for number in range(count)).encode()


class StrainTest(ShopTest):
    def assert_peak_memory_below(self, server, mebibytes):
        sizes = dict(re.findall(r"(\w+):\s+(\d+) kB", Path(f"/proc/{server.process.pid}/status").read_text()))
        print(f"peak memory: {int(sizes['VmHWM']) // 1024} MiB", file=sys.stderr)
        # A sanitizer reserves terabytes, and multiplies what is used.
        if int(sizes["VmSize"]) < 2**30:
            self.assertLess(int(sizes["VmHWM"]), mebibytes * 1024)

    def test_a_full_disk(self):
        disk = self.folder / "shop" / "data"
        disk.mkdir(parents=True)
        script = 'mount -t tmpfs -o size=12m tmpfs "$0" && head -c 8M /dev/zero >"$0/ballast" && exec "$@"'
        wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, disk]
        if not shutil.which("unshare") or subprocess.run([*wrapper, "true"], capture_output=True).returncode != 0:
            self.skipTest("a tmpfs cannot be mounted in a private namespace here")
        server = self.serve(wrapper=wrapper)

        acknowledged, refusals = set(), 0
        for key in map(str, itertools.count()):
            answer = self.place(server, key)
            if answer.get("outcome") == "applied":
                acknowledged.add(key)
                refusals = 0
                continue
            self.assertEqual((answer["status"], answer["code"]), (503, "store_unavailable"))
            if (refusals := refusals + 1) == 20:
                break
        self.assertEqual(server.get("/healthz").status, 503)
        self.assertEqual(server.ask("POST", "/v1/backups").json["code"], "no_room")
        self.assertEqual(set(server.keys()), acknowledged)

        Path(f"/proc/{server.process.pid}/root{disk}/ballast").unlink()
        self.assertEqual(server.get("/healthz").status, 200)
        self.assertEqual(self.place(server, key)["outcome"], "applied")
        owed = acknowledged | {key}
        while owed:
            work = server.ok("POST", "/v1/work", {"services": ["pay"], "max": 10_000, "wait": "1m"})["work"]
            self.assertTrue(work)
            owed -= {call["key"] for call in work}

    @staticmethod
    def place(server, key):
        return server.tell("Placed", key, key, note="x" * 500)

    def test_ten_times_the_sustainable_load(self):
        server = self.serve()
        batch, seconds = 2000, 1.5

        def offer(body):
            response = server.send(body)
            if response.verdict == "429 overloaded":
                return []
            self.assertEqual({item["outcome"] for item in response.json}, {"applied"})
            return [item["id"] for item in response.json]

        began = time.monotonic()
        with ThreadPoolExecutor(3) as pool:
            acknowledged = set().union(*pool.map(offer, [orders(f"warm{number}", batch) for number in range(6)]))
        rate = len(acknowledged) / (time.monotonic() - began)
        template = orders("PREFIX", batch)
        count = int(10 * rate * seconds / batch) + 1
        results = 0
        with ThreadPoolExecutor(count) as pool:
            began, offers = time.monotonic(), []
            for number in range(count):
                time.sleep(max(0, began + seconds * number / count - time.monotonic()))
                offers.append(pool.submit(offer, template.replace(b"PREFIX", b"b%d" % number)))
            while results == 0 or not all(each.done() for each in offers):
                self.assertEqual(server.hand_in(server.take("pay"), receipt="r")["outcome"], "applied")
                results += 1
        acknowledged = acknowledged.union(*(each.result() for each in offers))
        print(f"sustained {rate:.0f}/s; offered {(count + 6) * batch}, took {len(acknowledged)}", file=sys.stderr)
        self.assertEqual(set(server.keys()), acknowledged)
        self.assert_peak_memory_below(server, 1024)

    def test_results_pass_while_large_requests_are_refused(self):
        server = self.serve()
        for key in "abc":
            server.tell("Placed", key)
        first, second, third = (server.take("pay") for _ in range(3))
        size = 32 * 2**20

        def stall(path):
            client = self.enterContext(socket.create_connection(("127.0.0.1", server.port)))
            client.sendall(b"POST %s HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (path, size, b" " * (size - 1)))

        def has_read_all():
            rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
            ours = [row for row in rows if f"0100007F:{server.port:04X}" in row[1:3] and row[3] == "01"]
            return all(row[4] == "00000000:00000000" for row in ours)

        data = {"receipt": "x" * 200_000}
        for _ in range(8):
            stall(b"/v1/messages")
        eventually(has_read_all)
        self.assertEqual(server.send({"type": "Counted", "data": {"id": "a", **data}}).verdict, "429 overloaded")
        self.assertEqual(server.hand_in(first, **data)["outcome"], "applied")
        self.assertEqual(server.send({"replyTo": second["id"], "data": data}).verdict, "200 applied")
        self.assertEqual(server.send({"data": data, "reply_to": third["id"]}).verdict, "503 overloaded")
        self.assert_peak_memory_below(server, 512)

    def test_clients_that_stall_or_vanish(self):
        server = self.serve()
        server.tell("Placed", "large")
        server.hand_in(server.take("pay"), receipt="r")
        server.tell("Noted", "large", note="x" * 200_000)

        def post(path, body):
            return b"POST %s HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (path, len(body), body)

        clients = []
        for number in range(40):
            message = json.dumps({"type": "Placed", "id": f"v{number}", "data": {"id": f"v{number}"}}).encode()
            for request in (
                b"POST /v1/messages HTTP/1.1\r\nContent-Length: 30000000\r\n\r\n[",
                post(b"/v1/messages", message.replace(b'"v', b'"half'))[:-1],
                post(b"/v1/messages?wait=final", message),
                b"GET /v1/sagas/Order/instances/large HTTP/1.1\r\n\r\n" * 100,
            ):
                clients.append(self.enterContext(socket.create_connection(("127.0.0.1", server.port))))
                clients[-1].sendall(request)
        whole = {"large", *(f"v{number}" for number in range(40))}
        eventually(lambda: set(server.keys()) == whole)

        for client in clients:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            client.close()
        eventually(lambda: len(list(Path(f"/proc/{server.process.pid}/fd").iterdir())) < 40)
        self.assertEqual(set(server.keys()), whole)
        self.assertEqual({server.take("pay")["key"] for _ in range(40)}, whole - {"large"})
        self.assert_peak_memory_below(server, 200)


if __name__ == "__main__":
    unittest.main(verbosity=2)
