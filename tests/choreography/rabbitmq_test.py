import json
import unittest
import uuid

import pika
from rabbitmq_server import RabbitMq
from returns import NOW, RETURNS, at, run_of, runs, steps, stories
from skald_server import ServerTest, eventually, skald

SECRET = "a-secret-of-the-payload"


def nsb_time(second):
    return NOW.strftime(f"%Y-%m-%d %H:%M:%S:{second:06} Z")


class OnTheBus(ServerTest):
    @classmethod
    def setUpClass(cls):
        cls.broker = cls.enterClassContext(RabbitMq())

    def setUp(self):
        super().setUp()
        self.channel = self.enterContext(pika.BlockingConnection(pika.URLParameters(self.broker.url + "?heartbeat=0"))).channel()
        self.channel.confirm_delivery()

    def watching(self, settings):
        return self.serve(f'[rabbitmq]\nurl = "{self.broker.url}"\nnamespace = "Shop"\n[choreographies]\n{settings}', sagas=(RETURNS,))

    def assert_no_payload(self, server):
        self.assertFalse(any(SECRET.encode() in file.read_bytes() for file in (self.folder / "data").iterdir()))
        self.assertNotIn(SECRET, server.log())

    def audit(self, id, type, sender, endpoint, cause=None, **more):
        headers = {"MessageId": id, "EnclosedMessageTypes": f"Shop.{type}, Shop, Version=1.0", "RelatedTo": cause, "TimeSent": nsb_time(0),
                   "OriginatingEndpoint": sender, "ProcessingEndpoint": endpoint}
        headers |= more or {"ProcessingStarted": nsb_time(2000), "ProcessingEnded": nsb_time(7000)}
        named = {f"NServiceBus.{name}": value for name, value in headers.items() if value}
        properties = pika.BasicProperties(message_id=id, content_type="application/json", headers=named)
        self.channel.basic_publish("", "observed", json.dumps({"ReturnId": "r-1", "Card": SECRET}), properties)

    def test_an_audit_queue_gives_exact_causes_times_and_failures(self):
        self.channel.queue_declare("observed", durable=True)
        self.channel.basic_publish("", "observed", "{" + SECRET)
        self.audit("m-2", "ParcelReceived", "Shop.Warehouse", "Payments", "m-1", FailedQ="Payments", **{"ExceptionInfo.Message": "no card", "Retries": "3"})
        self.audit("m-1", "ReturnRequested", "Shop.Web", "Shop.Warehouse")
        server = self.watching('audit_queues = ["observed"]\napplications = { billing = "Payments" }')
        eventually(lambda: stories(server) == {"r-1": ("failed", ["failure"])})
        run = run_of(server, "m-1")
        self.assertEqual(steps(run), [("warehouse", "ReturnRequested", "handled", "observed"), ("billing", "ParcelReceived", "failed", "observed")])
        self.assertEqual([(step["handoffMs"], step["handlerMs"], step["retries"]) for step in run["steps"]], [(2, 5, 0), (None, None, 3)])
        self.assertEqual(run["messages"][1]["link"], "cause")
        self.assertTrue(eventually(lambda: server.lines("an observed message is passed over")))
        self.assert_no_payload(server)

    def publish(self, exchange, type, sender, second, **message):
        envelope = {"messageId": str(uuid.uuid4()), "initiatorId": str(uuid.uuid4()), "messageType": [f"urn:message:{type}"],
                    "sourceAddress": f"rabbitmq://localhost/{sender}", "sentTime": at(second), "message": message}
        self.channel.basic_publish(exchange, "", json.dumps(envelope), pika.BasicProperties(content_type="application/vnd.masstransit+json"))
        return envelope

    def test_a_tap_joins_by_key_and_takes_nothing_from_subscribers(self):
        self.channel.exchange_declare("Shop:ParcelReceived", "fanout", durable=True)
        self.channel.queue_declare("billing", durable=True)
        self.channel.queue_bind("billing", "Shop:ParcelReceived")
        server = self.watching("tap = true")
        export = self.folder / "definitions.json"

        def tapped():
            self.broker.control("export_definitions", str(export))
            return sum(one["destination"] == "skald-tap" for one in json.loads(export.read_text())["bindings"]) == 11

        eventually(tapped)
        self.publish("Shop:ReturnRequested", "Shop:ReturnRequested", "shop", 0, returnId="r-2", card=SECRET)
        parcel = self.publish("Shop:ParcelReceived", "Shop:ParcelReceived", "warehouse", 1, returnId="r-2")
        self.publish("MassTransit:Fault--Shop:ParcelReceived--", "MassTransit:Fault[[Shop:ParcelReceived]]", "billing", 2,
                     faultedMessageId=parcel["messageId"], exceptions=[{"message": "no card"}], message={"card": SECRET})
        eventually(lambda: stories(server) == {"r-2": ("failed", ["failure"])})
        run = run_of(server, runs(server)[0]["id"])
        self.assertEqual(steps(run), [("warehouse", "ReturnRequested", "handled", "inferred"), ("billing", "ParcelReceived", "failed", "observed")])
        self.assertEqual([message["link"] for message in run["messages"]], ["start", "key"])
        self.assertEqual(json.loads(self.channel.basic_get("billing")[2]), parcel)
        self.assert_no_payload(server)

        found = json.loads(skald("routing", RETURNS, export, "--json").stdout)["subscriptions"]
        self.assertEqual([(one["verdict"], one["queue"]) for one in found if one["queue"]], [("routed", "billing")])


unittest.main()
