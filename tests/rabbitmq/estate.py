"""The other services on the broker, played with pika."""

import atexit
import functools
import itertools
import json
import subprocess
import tempfile
import uuid
from pathlib import Path

import pika
from rabbitmq_server import RabbitMq
from skald_server import ServerTest, eventually

HERE = Path(__file__).resolve().parent
SAGAS = (HERE / "shop.saga", HERE / "quotes.saga")
MASSTRANSIT = "application/vnd.masstransit+json"
TRACE = "00-2c2bd0f2670df0689243f1d3b5206107-99d09305e7580d87-01"
LARGEST_MESSAGE = 1_000_000
_keys = tempfile.TemporaryDirectory()
KEYS = Path(_keys.name)
_numbers = itertools.count()


@functools.cache
def broker():
    """One for all tests. Its TLS port has a certificate for `localhost`, and asks for the client's."""
    for name, issuer in (("localhost", ""), ("client", "-CA localhost.pem -CAkey localhost.key")):
        command = (
            f"openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN={name} -out {name}.pem -keyout {name}.key"
        )
        command += f" -addext subjectAltName=DNS:{name} {issuer}"
        subprocess.run(command.split(), cwd=KEYS, check=True, capture_output=True)
    server = RabbitMq(
        f"""max_message_size = {LARGEST_MESSAGE}
listeners.ssl.1 = 127.0.0.1:{{tls_port}}
ssl_options.certfile = {KEYS}/localhost.pem
ssl_options.keyfile = {KEYS}/localhost.key
ssl_options.cacertfile = {KEYS}/localhost.pem
ssl_options.verify = verify_peer
ssl_options.fail_if_no_peer_cert = true
"""
    )
    atexit.register(server.__exit__)
    return server.__enter__()


def connect():
    return pika.BlockingConnection(pika.URLParameters(broker().url + "/%2F?heartbeat=0"))


def guid():
    return str(uuid.uuid4())


class Received:
    def __init__(self, method, properties, body):
        self.exchange, self.properties, self.headers, self.body = method.exchange, properties, properties.headers, body

    @property
    def json(self):
        return json.loads(self.body)


class BusTest(ServerTest):
    """Each test has a namespace, an inbox and queues of its own."""

    def setUp(self):
        super().setUp()
        number = next(_numbers)
        self.space = f"Shop.Test{number}"
        self.inbox, self.payments, self.client = (f"{name}-{number}" for name in ("skald", "payments", "client"))
        self.reconnect()
        self.addCleanup(lambda: self.channel.connection.is_open and self.channel.connection.close())

    def reconnect(self):
        self.channel = connect().channel()
        self.channel.confirm_delivery()

    def config(self, bus="", service="", more="", url=None):
        return f"""
[rabbitmq]
url = "{url or broker().url}"
inbox = "{self.inbox}"
namespace = "{self.space}"
{bus}
[services.payments]
queue = "{self.payments}"
{service}
{more}
"""

    def join(self, bus="", service="", more="", sagas=SAGAS, has_queue=True):
        if has_queue:
            self.endpoint(self.payments)
        self.endpoint(self.client)
        self.server = self.serve(self.config(bus, service, more), sagas=sagas)
        self.wait_until("connected")
        return self.server

    def wait_until(self, state):
        eventually(lambda: self.server.get("/healthz").json["rabbitmq"] == state)

    def endpoint(self, name, **arguments):
        self.channel.queue_declare(name, durable=True, arguments=arguments)
        self.subscribe(name, name)

    def subscribe(self, exchange, queue=None):
        self.channel.exchange_declare(exchange, "fanout", durable=True)
        self.channel.queue_bind(queue or self.client, exchange)

    def length(self, queue):
        """None if it is not there."""
        channel = self.channel.connection.channel()
        try:
            count = channel.queue_declare(queue, passive=True).method.message_count
        except pika.exceptions.ChannelClosedByBroker:
            return None
        channel.close()
        return count

    def receive(self, queue):
        eventually(lambda: self.length(queue))
        return Received(*self.channel.basic_get(queue, auto_ack=True))

    def post(self, body, exchange=None, **properties):
        """To the inbox, unless an exchange is given."""
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.channel.basic_publish(
            exchange or self.inbox, "", content, pika.BasicProperties(delivery_mode=2, **properties)
        )

    def topic(self, type):
        return f"{self.space}:{type}"

    def urn(self, type):
        return f"urn:message:{self.space}:{type}"

    def envelope(self, type, data, **fields):
        return {"messageId": guid(), "messageType": [self.urn(type)], "message": data, **fields}

    def send(self, type, data, exchange=None, **fields):
        envelope = self.envelope(type, data, **fields)
        self.post(envelope, exchange, content_type=MASSTRANSIT)
        return envelope

    def publish(self, type, data, **fields):
        return self.send(type, data, self.topic(type), **fields)

    def place(self, key="o-1", **data):
        """Gives the command that the order sends."""
        self.publish("OrderPlaced", {"orderId": key, **data})
        return self.receive(self.payments)

    def instance(self, key="o-1", saga="Order"):
        return self.server.get(f"/v1/sagas/{saga}/instances/{key}").json

    def reaches(self, state, key="o-1", saga="Order"):
        return eventually(lambda: (found := self.instance(key, saga)).get("state") == state and found)

    def dead_letters(self):
        return self.server.get("/v1/dead-letters").json["items"]

    def metric(self, name):
        return self.server.metrics()[name]

    def drain(self):
        """Returns once Skald has handled all that was sent before, and gives what it has skipped."""
        marker = self.send("Marker", {})["messageId"]
        skipped = iter(lambda: self.receive(self.inbox + "_skipped"), None)
        return list(itertools.takewhile(lambda message: marker.encode() not in message.body, skipped))
