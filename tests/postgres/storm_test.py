"""Three nodes under load, while nodes are killed and paused, connections are cut, and PostgreSQL and RabbitMQ restart.

SKALD_STORM_ROUNDS=N goes through the faults N times, and SKALD_SEED=N gives another order.
"""

import contextlib
import http.client
import itertools
import json
import os
import random
import select
import signal
import socket
import threading
import time
import unittest
import uuid
from collections import Counter, defaultdict

import pika
from fleet import SHOP, FleetTest, every, postgres
from postgres_server import PASSWORD
from rabbitmq_server import RabbitMq
from skald_server import eventually

SEED = int(os.environ.get("SKALD_SEED", "1"))


class Wire:
    """Passes connections on to a port, until they are cut at whatever byte they have reached."""

    def __init__(self, port):
        self.target, self.open = port, set()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        while True:
            threading.Thread(target=self.carry, args=(self.listener.accept()[0],), daemon=True).start()

    def carry(self, near):
        with contextlib.suppress(OSError), near, socket.create_connection(("127.0.0.1", self.target)) as far:
            self.open.add(near)
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := (source := select.select([near, far], [], [])[0][0]).recv(1 << 16):
                (far if source is near else near).sendall(data)

    def cut(self):
        while self.open:
            with contextlib.suppress(OSError):
                self.open.pop().shutdown(socket.SHUT_RDWR)


def envelope(type, data, **fields):
    return json.dumps({"messageId": str(uuid.uuid4()), "messageType": [f"urn:message:Shop:{type}"], "message": data, **fields})


class Storm(FleetTest):
    def setUp(self):
        super().setUp()
        self.broker = self.enterContext(RabbitMq())
        self.wires = [Wire(postgres().port), Wire(self.broker.port)]
        self.url = postgres().url(self.database, self.wires[0].port)
        self.crm = self.subscriber()
        broker_url = self.broker.url.replace(f":{self.broker.port}", f":{self.wires[1].port}")
        bus = f'[rabbitmq]\nurl = "{broker_url}"\nnamespace = "Shop"\n[services.payments]\nqueue = "payments"\n'
        self.on_bus(self.declare)
        self.start(3, bus + self.crm.config, (SHOP,))
        eventually(lambda: all(node.get("/healthz").json["rabbitmq"] == "connected" for node in self.nodes))

        self.numbers = itertools.count()
        self.orders, self.rings = {}, []  # what has been acknowledged
        self.call_ids = defaultdict(set)  # by type and order
        self.feed, self.published = [], set()
        self.sending, self.serving = True, True
        self.addCleanup(self.stop_clients)

    def stop_clients(self):
        self.sending = self.serving = False

    def ask(self, method, target, body=None):
        """Tries nodes at random until one answers."""
        while self.serving:
            connection = http.client.HTTPConnection("127.0.0.1", random.choice(self.nodes).port, timeout=1.5)
            with contextlib.suppress(OSError, http.client.HTTPException), contextlib.closing(connection):
                connection.request(method, target, body and json.dumps(body))
                response = connection.getresponse()
                if response.status != 503:
                    answer = json.load(response)
                    self.assertEqual(response.status, 200, answer)
                    return answer
            time.sleep(0.02)
        return defaultdict(list)

    def on_bus(self, act):
        """Does it again on a new connection until it returns."""
        parameters = pika.URLParameters(self.broker.url + "/%2F?heartbeat=0")
        while getattr(self, "serving", True):
            with contextlib.suppress(pika.exceptions.AMQPError, OSError), pika.BlockingConnection(parameters) as connection:
                channel = connection.channel()
                channel.confirm_delivery()
                return act(channel)
            time.sleep(0.1)

    def declare(self, channel):
        for exchange, queue in (("payments", "payments"), ("Shop:Ended", "ended")):
            channel.exchange_declare(exchange, "fanout", durable=True)
            channel.queue_declare(queue, durable=True)
            channel.queue_bind(queue, exchange)

    def post(self, channel, body):
        properties = pika.BasicProperties(delivery_mode=2, content_type="application/vnd.masstransit+json")
        channel.basic_publish("skald", "", body, properties, mandatory=True)

    def new_orders(self, count):
        return [{"id": f"o{number}", "affordable": number % 4 > 0} for number in itertools.islice(self.numbers, count)]

    def send_over_http(self):
        while self.sending:
            orders = self.new_orders(3)
            rings = [{"type": "Rung", "id": f"ring-{order['id']}", "data": {"till": "main"}} for order in orders]
            starts = [{"type": "Ordered", "id": order["id"], "data": order} for order in orders]
            for receipt in self.ask("POST", "/v1/messages", starts + rings):
                self.assertIn(receipt["outcome"], ("applied", "duplicate"), receipt)
            self.orders |= {order["id"]: order for order in orders}
            self.rings += rings
            time.sleep(0.06)

    def send_over_bus(self):
        while self.sending:
            orders = self.new_orders(5)
            bodies = [envelope("Ordered", order) for order in orders]
            self.on_bus(lambda channel: [self.post(channel, body) for body in bodies])
            self.orders |= {order["id"]: order for order in orders}
            time.sleep(0.15)

    def keep_stock(self):
        results = []
        while self.serving:
            poll = {"services": ["stock"], "max": 50, "wait": "500ms", "lease": "2s", "results": results}
            answer = self.ask("POST", "/v1/work", poll)
            self.assertNotIn("rejected", [result["outcome"] for result in answer["results"]], answer)
            for command in answer["work"]:
                self.call_ids[command["type"], command["key"]].add(command["id"])
            results = [{"id": command["id"]} for command in answer["work"]]

    def take_payments(self, channel):
        def charge(channel, method, _, body):
            command = json.loads(body)
            self.call_ids["Charge", command["message"]["id"]].add(command["messageId"])
            reply = "Charged" if command["message"]["affordable"] else "Declined"
            self.post(channel, envelope(reply, {}, requestId=command["requestId"]))
            channel.basic_ack(method.delivery_tag)

        def note(channel, method, _, body):
            self.published.add(json.loads(body)["message"]["id"])
            channel.basic_ack(method.delivery_tag)

        channel.basic_consume("payments", charge)
        channel.basic_consume("ended", note)
        while self.serving:
            channel.connection.process_data_events(0.1)

    def follow_feed(self):
        after = ""
        while self.serving:
            page = self.ask("GET", f"/v1/events?limit=1000&after={after}")
            self.feed += [event["data"]["id"] for event in page["items"]]
            after = page["next"]
            time.sleep(0.05)

    def holds(self, condition):
        """Waits for it, unless a client fails first."""
        eventually(lambda: [client.result() for client in self.clients if client.done()] is None or condition())

    def progress(self):
        ended = len(self.feed)
        self.holds(lambda: len(self.feed) > ended + 20)

    def kill(self, node):
        node.stop(signal.SIGKILL)
        self.progress()
        node.start()

    def pause(self, node):
        """Until the others have declared it dead."""
        self.holds(lambda: self.sql("SELECT count(*) FROM skald.nodes") == "3")
        node.process.send_signal(signal.SIGSTOP)
        self.progress()
        self.holds(lambda: time.sleep(0.2) or self.sql("SELECT count(*) FROM skald.nodes") == "2")
        node.process.send_signal(signal.SIGCONT)

    def stall(self, node):
        node.process.send_signal(signal.SIGSTOP)
        self.progress()
        node.process.send_signal(signal.SIGCONT)

    def cut(self, _):
        for wire in self.wires:
            wire.cut()

    def crash_postgres(self, _):
        postgres().crash()
        postgres().start()

    def restart_postgres(self, _):
        postgres().stop()
        postgres().start()

    def restart_broker(self, _):
        self.broker.restart()

    def test_nothing_is_lost_applied_twice_or_stranded(self):
        senders = [self.pool.submit(send) for send in (self.send_over_http, self.send_over_http, self.send_over_bus)]
        self.clients = senders + [self.pool.submit(serve) for serve in (self.keep_stock, self.keep_stock, self.follow_feed)]
        self.clients.append(self.pool.submit(self.on_bus, self.take_payments))
        faults = [self.kill, self.kill, self.pause, self.stall, self.cut, self.cut, self.cut]
        faults += [self.crash_postgres, self.restart_postgres, self.restart_broker]
        faults *= int(os.environ.get("SKALD_STORM_ROUNDS", "1"))
        chance = random.Random(SEED)
        chance.shuffle(faults)
        for fault in faults:
            self.progress()
            fault(chance.choice(self.nodes))
        self.progress()
        self.sending = False
        for sender in senders:
            sender.result()
        orders = set(self.orders)
        with contextlib.suppress(AssertionError):  # the checks say what is missing
            self.holds(lambda: orders <= set(self.feed) & set(self.crm.keys()) & self.published)
            self.holds(lambda: self.sql("SELECT count(*) FROM skald.outbox") == "0")
        self.stop_clients()
        for client in self.clients:
            client.result()
        self.check()
        print(f"seed {SEED}: {len(orders)} orders and {len(self.rings)} rings through {len(faults)} faults")

    def check(self):
        node = self.nodes[0]
        states = {item["key"]: item["state"] for item in every(node, "/v1/sagas/Order/instances")}
        expected = {key: "Paid" if order["affordable"] else "Unpaid" for key, order in self.orders.items()}
        self.assertEqual(set(states.items()) ^ set(expected.items()), set())
        self.assertEqual(node.get("/v1/sagas/Till/instances/main").json["data"]["rings"], len(self.rings))
        self.assertEqual(self.sql("SELECT count(*) FROM skald.outbox"), "0")
        self.assertEqual(every(node, "/v1/dead-letters"), [])

        revisions, entered = defaultdict(list), Counter()
        for record in every(node, "/v1/audit"):
            if record["outcome"] == "applied":
                revisions[record["key"]].append(record["revision"])
                entered[record["key"], record["to"]] += record.get("from") != record["to"]
        self.assertEqual([key for key, seen in revisions.items() if seen != list(range(1, len(seen) + 1))], [])
        self.assertEqual(set(entered.values()), {1})

        calls = {(type, key) for key in expected for type in ("Reserve", "Charge")}
        calls |= {("Release", key) for key, state in expected.items() if state == "Unpaid"}
        self.assertEqual(set(self.call_ids) ^ calls, set())
        self.assertEqual({len(ids) for ids in self.call_ids.values()}, {1})
        self.assertEqual(sorted(self.feed), sorted(expected))
        self.assertEqual(list(dict.fromkeys(self.crm.keys())), self.feed)
        self.assertEqual(self.published, set(expected))
        for node in self.nodes:
            self.assertIsNone(node.process.poll())
            self.assertNotIn(PASSWORD, node.log())


if __name__ == "__main__":
    unittest.main()
