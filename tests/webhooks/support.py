"""A real server, and receivers for its webhooks on loopback. Each test script takes the path of `skald`."""

import base64
import hashlib
import hmac
import http.client
import json
import os
import queue
import ssl
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SKALD = os.path.abspath(sys.argv.pop(1))
SAGA = Path(__file__).resolve().parent / "shop.saga"
PATIENCE = 60
KEY = b"0123456789abcdef0123456789abcdef"
SECRET = "whsec_" + base64.b64encode(KEY).decode()
CHARGED = {"type": "Charged", "data": {"receipt": "r-1"}}


@dataclass
class Delivery:
    path: str
    headers: http.client.HTTPMessage
    body: bytes
    client_port: int
    time: float
    answers: queue.Queue

    @property
    def json(self):
        return json.loads(self.body)

    def answer(self, status=200, body=b"", headers={}):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        lines = "".join(f"{name}: {value}\r\n" for name, value in {"Content-Length": len(body), **headers}.items())
        self.answer_raw(f"HTTP/1.1 {status} Status\r\n{lines}\r\n".encode() + body)

    def answer_raw(self, data, close=False):
        self.answers.put((data, close))

    def is_signed_by(self, key):
        content = f"{self.headers['webhook-id']}.{self.headers['webhook-timestamp']}.".encode() + self.body
        signature = base64.b64encode(hmac.digest(key, content, hashlib.sha256)).decode()
        return f"v1,{signature}" in self.headers["webhook-signature"].split(" ")


class Receiver(ThreadingHTTPServer):
    """Queues each request, and holds it until the test answers."""

    request_queue_size = 128

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            delivery = Delivery(self.path, self.headers, body, self.client_address[1], time.time(), queue.Queue())
            self.server.deliveries.put(delivery)
            data, self.close_connection = delivery.answers.get()
            self.wfile.write(data)

    def __init__(self, certificate=None, listening=True):
        super().__init__(("127.0.0.1", 0), Receiver.Handler, bind_and_activate=False)
        self.server_bind()
        self.deliveries = queue.Queue()
        self.url = f"http://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        if listening:
            self.listen()

    def listen(self):
        self.server_activate()
        threading.Thread(target=self.serve_forever, args=(None,), daemon=True).start()

    def handle_error(self, *_):
        """The server under test may hang up at any time."""

    def take(self):
        return self.deliveries.get(timeout=PATIENCE)


class WithServer(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.config = self.folder / "skald.toml"
        self.receiver = Receiver()

    def command(self):
        return [SKALD, "run", SAGA, "--data", self.folder / "data", "--listen", "127.0.0.1:0", "--config", self.config]

    def start(self, config=None, **environment):
        if config is not None:
            self.config.write_bytes(config.encode())
        with open(self.folder / "log", "a") as log:
            self.server = subprocess.Popen(
                self.command(), stdout=subprocess.PIPE, stderr=log, text=True, env={**os.environ, **environment}
            )
        self.enterContext(self.server)
        self.addCleanup(self.server.kill)
        line = self.server.stdout.readline()
        self.assertIn("Listening", line, self.log())
        self.address = line.strip().split("//")[1]

    def start_payments(self, settings=""):
        self.start(f'[services.payments]\nwebhook = "{self.receiver.url}/pay"\nsecret = "{SECRET}"\n{settings}')

    def crash(self):
        self.server.kill()
        self.server.wait()

    def stop(self):
        self.server.terminate()
        self.assertEqual(self.server.wait(PATIENCE), 0)

    def log(self):
        return (self.folder / "log").read_text()

    def request(self, path, body=None, headers={}):
        connection = http.client.HTTPConnection(self.address, timeout=PATIENCE)
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        connection.request("GET" if body is None else "POST", path, data, headers)
        with connection.getresponse() as response:
            answer = response.status, json.loads(response.read())
        connection.close()
        return answer

    def ok(self, path, body=None, headers={}):
        status, answer = self.request(path, body, headers)
        self.assertEqual(status, 200, answer)
        return answer

    def send(self, kind, **data):
        return self.ok("/v1/messages", {"type": kind, "data": data})

    def order(self, key):
        return self.ok(f"/v1/sagas/Order/instances/{key}")

    def until(self, observe):
        deadline = time.monotonic() + PATIENCE
        while not (found := observe()):
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.01)
        return found

    def reaches(self, key, state):
        self.until(lambda: self.order(key)["state"] == state)

    def dead_letter(self, query=""):
        return self.until(lambda: self.ok(f"/v1/dead-letters?{query}")["items"])[0]
