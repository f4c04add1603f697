"""`skald run` for unittest scripts, whose first argument is the binary."""

import http.client
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

SKALD = sys.argv.pop(1)
TRIP = Path(__file__).resolve().parent / "trip.saga"


def skald(*arguments, **environment):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SKALD_")}
    return subprocess.run(
        [SKALD, *map(str, arguments)], env=inherited | environment, capture_output=True, text=True, timeout=120
    )


def eventually(find):
    """The first true value that `find` gives, within a minute."""
    deadline = time.monotonic() + 60
    while not (found := find()):
        if time.monotonic() > deadline:
            raise AssertionError("it never came to hold")
        time.sleep(0.02)
    return found


def booking(key, patience="1h", note="", **envelope):
    return {"type": "TripBooked", "data": {"id": key, "patience": patience, "note": note}, **envelope}


def about(type, key, **envelope):
    return {"type": type, "data": {"id": key}, **envelope}


class Answer:
    def __init__(self, response):
        self.status, self.headers, self.body = response.status, response.headers, response.read()
        self.text = self.body.decode(errors="replace")
        self.type = self.headers.get_content_type()
        self.json = json.loads(self.text) if self.type.endswith(("/json", "+json")) else None

    @property
    def verdict(self):
        """As in `403 forbidden` or `200 applied`."""
        fields = self.json if isinstance(self.json, dict) else {}
        return f"{self.status} {fields.get('code', fields.get('outcome', ''))}".strip()


class Server:
    def __init__(self, folder, config="", host="127.0.0.1", sagas=(TRIP,), environment=None):
        self.folder, self.environment = folder, environment or {}
        self.token = self.tls = self.process = None
        self.wrapper = ()  # a command that runs the server
        (folder / "skald.toml").write_text(config)
        self.arguments = ["run", *sagas, "--data", folder / "data", "--config", folder / "skald.toml"]
        self.arguments += ["--listen", f"{host}:0"]

    def start(self):
        with open(self.folder / "log", "a") as log:
            command = [*self.wrapper, SKALD, *self.arguments]
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, env=os.environ | self.environment, text=True
            )
        with self.process.stdout as output:
            self.greeting = output.readline()
        listening = re.fullmatch(r"Listening on (\w+)://.*:(\d+)\n", self.greeting)
        assert listening, self.log()
        self.port = int(listening[2])
        self.url = f"{listening[1]}://127.0.0.1:{self.port}"
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait()

    def log(self):
        return (self.folder / "log").read_text()

    def lines(self, message):
        logged = (json.loads(line) for line in self.log().splitlines() if line.startswith("{"))
        return [line for line in logged if line["message"] == message]

    def connect(self):
        if self.tls:
            return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=60, context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def ask(self, method, target, body=None, token=None, headers=None):
        token = token or self.token
        connection = self.connect()
        try:
            content = body if body is None or isinstance(body, bytes) else json.dumps(body)
            bearer = {"Authorization": f"Bearer {token}"} if token else {}
            connection.request(method, target, content, bearer | (headers or {}))
            return Answer(connection.getresponse())
        finally:
            connection.close()

    def get(self, target, **options):
        return self.ask("GET", target, **options)

    def send(self, message, **options):
        return self.ask("POST", "/v1/messages", message, **options)

    def work(self, request, **options):
        return self.ask("POST", "/v1/work", request, **options)

    def take(self, service, **options):
        return self.work({"services": [service], "max": 1, "wait": "50s", "lease": "5m"}, **options).json["work"][0]

    def answer(self, command, type=None, token=None, **result):
        reply = {"type": type, "data": {"id": command["key"]}} if type else {}
        return self.work({"results": [{"id": command["id"], **reply, **result}]}, token=token).json["results"][0]

    def fail(self, command, transient=True):
        return self.answer(command, error={"message": "down", "transient": transient})

    def trip(self, key, more=""):
        return self.get(f"/v1/sagas/Trip/instances/{key}{more}").json

    def metrics(self):
        lines = self.get("/metrics").text.splitlines()
        return {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines if line[0] != "#")}


class ServerTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def serve(self, config="", **options):
        server = Server(self.folder, config, **options)
        self.addCleanup(lambda: server.process and server.stop(signal.SIGKILL))
        return server.start()

    def refusal(self, config, **options):
        """What a server says that must not start."""
        server = Server(self.folder, config, **options)
        result = skald(*server.arguments, **server.environment)
        self.assertEqual((result.returncode, result.stdout), (1, ""), result.stderr)
        self.assertFalse((self.folder / "data").exists())
        return result.stderr

    def make_token(self, name, *flags):
        """The token and its section."""
        made = json.loads(skald("token", name, *flags, "--json").stdout)
        return made["token"], made["config"]
