"""Receivers on loopback for a real server's webhooks."""

import base64
import hashlib
import hmac
import http.client
import json
import queue
import signal
import ssl
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from skald_server import ServerTest, eventually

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


class WithServer(ServerTest):
    def setUp(self):
        super().setUp()
        self.receiver = Receiver()

    def start(self, config, **environment):
        self.server = self.serve(config, sagas=[SAGA], environment=environment)

    def start_payments(self, settings=""):
        self.start(f'[services.payments]\nwebhook = "{self.receiver.url}/pay"\nsecret = "{SECRET}"\n{settings}')

    def crash_and_restart(self):
        self.server.stop(signal.SIGKILL)
        self.server.start()

    def stop(self):
        self.assertEqual(self.server.stop(), 0)

    def request(self, path, body=None, headers=None):
        answer = self.server.ask("GET" if body is None else "POST", path, body, headers=headers)
        return answer.status, answer.json

    def ok(self, path, body=None, headers=None):
        status, answer = self.request(path, body, headers)
        self.assertEqual(status, 200, answer)
        return answer

    def send(self, kind, **data):
        return self.ok("/v1/messages", {"type": kind, "data": data})

    def order(self, key):
        return self.ok(f"/v1/sagas/Order/instances/{key}")

    def reaches(self, key, state):
        eventually(lambda: self.order(key)["state"] == state)

    def dead_letter(self, query=""):
        return eventually(lambda: self.ok(f"/v1/dead-letters?{query}")["items"])[0]
