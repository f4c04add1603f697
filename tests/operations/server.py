"""A real `skald run` for the tests beside this file, which are run as `TEST.py SKALD [unittest arguments]`."""

import http.client
import json
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

SKALD = sys.argv.pop(1)
SAGAS = Path(__file__).with_name("shop.saga")


class Server:
    def __init__(self, data, *options, wrapper=()):
        self.data = data
        self.log = tempfile.TemporaryFile()
        command = [*wrapper, SKALD, "run", SAGAS, "--data", data, "--listen", "127.0.0.1:0", *options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=self.log, text=True)
        greeting = self.process.stdout.readline()
        self.log.seek(0)
        assert greeting.startswith("Listening on"), self.log.read()
        self.url = greeting.split()[-1]
        self.port = int(self.url.rpartition(":")[2])

    def stop(self):
        self.process.terminate()
        self.process.communicate()
        self.log.close()
        assert self.process.returncode == 0, self.process.returncode

    def ask(self, method, path, body=None):
        """Gives the status and the JSON."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=600)
        try:
            connection.request(method, path, body if body is None or isinstance(body, bytes) else json.dumps(body))
            response = connection.getresponse()
            return response.status, json.loads(response.read() or "null")
        finally:
            connection.close()

    def ok(self, method, path, body=None):
        status, answer = self.ask(method, path, body)
        assert status < 300, answer
        return answer

    def send(self, kind, key, message_id=None, **data):
        return self.ask("POST", "/v1/messages", {"type": kind, "id": message_id, "data": {"id": key, **data}})[1]

    def take(self, service):
        return self.ok("POST", "/v1/work", {"services": [service], "max": 1, "wait": "1m", "lease": "1h"})["work"][0]

    def hand_in(self, call, **data):
        return self.ok("POST", "/v1/work", {"results": [{"id": call["id"], "data": data}]})["results"][0]

    def order(self, key):
        return self.ok("GET", f"/v1/sagas/Order/instances/{key}")

    def items(self, path):
        after = ""
        while after is not None:
            page = self.ok("GET", f"{path}{'&' if '?' in path else '?'}limit=1000&after={after}")
            yield from page["items"]
            after = page["next"] if page["items"] else None

    def keys(self, query=""):
        return [item["key"] for item in self.items(f"/v1/instances?{query}")]

    def cli(self, *arguments):
        return subprocess.run([SKALD, *arguments, "--server", self.url], capture_output=True, text=True)

    def finish(self, key, note):
        self.send("Placed", key, f"place {key}", note=note)
        self.hand_in(self.take("pay"), receipt=note)
        self.send("Closed", key)
        self.hand_in(self.take("post"))


class ServerTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def serve(self, name="data", *options, wrapper=()):
        server = Server(self.folder / name, *options, wrapper=wrapper)
        self.addCleanup(server.stop)
        return server

    def eventually(self, holds):
        end = time.monotonic() + 120
        while not holds():
            self.assertLess(time.monotonic(), end, "it never came to hold")
            time.sleep(0.05)
