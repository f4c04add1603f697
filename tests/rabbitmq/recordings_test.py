"""Plays traffic that was recorded from MassTransit and MyServiceBus, and compares what Skald sends with it."""

import json
import re
import sys
import unittest
from decimal import Decimal

from estate import HERE, MASSTRANSIT, BusTest, guid

FIXTURES = HERE.parents[2] / "shared/interop/fixtures"
ORDER = "3f2504e0-4f89-41d3-9a0c-0305e82c3301"
FORMS = {
    "guid": r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
    "time": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,7})?(Z|[+-]\d\d:\d\d)",
    "address": r"(rabbitmq://|exchange:).*",
    "trace": r"00-[0-9a-f]{32}-[0-9a-f]{16}-0[01]",
}


def recording(name):
    return json.loads((FIXTURES / f"{name}.json").read_text())


def form_of(value):
    forms = (name for name, pattern in FORMS.items() if isinstance(value, str) and re.fullmatch(pattern, value))
    return next(forms, type(value).__name__)


class Recordings(BusTest):
    def host(self, saga, wire="masstransit"):
        self.space = "Shop.Contracts"
        self.wire = wire
        more = f'[services.inventory]\nqueue = "{self.payments}"'
        self.join(
            f'wire = "{wire}"\naudit_queue = "{self.inbox}-audit"', more=more, sagas=[HERE / f"recorded_{saga}.saga"]
        )
        for queue in (self.inbox, self.client):
            self.addCleanup(self.channel.queue_delete, queue)

    def play(self, name, **replacements):
        """With the bytes as recorded, but for the values of these fields."""
        recorded = recording(name)
        text = recorded["bodyText"]
        for field, value in replacements.items():
            text = re.sub(rf'"{field}": ?("[^"]*"|null)', f'"{field}":"{value}"', text, count=1)
        properties = {name: value for name, value in recorded["properties"].items() if name != "delivery_mode"}
        self.post(text.encode(), headers=recorded["headers"], **properties)

    def assert_same_form(self, ours, theirs, place="body"):
        """The same members, with values of the same form. Either may be null."""
        if isinstance(theirs, dict) and ours is not None:
            self.assertEqual(set(ours), set(theirs), place)
            for name in set(theirs) - {"headers", "message"}:
                self.assert_same_form(ours[name], theirs[name], f"{place}.{name}")
        elif isinstance(theirs, list):
            self.assert_same_form(ours[0], theirs[0], place)
        elif ours is not None and theirs is not None:
            self.assertEqual(form_of(ours), form_of(theirs), place)

    def assert_like(self, sent, name):
        recorded = recording(name)
        ours, theirs = sent.json, recorded["body"]
        self.assert_same_form(ours, theirs)
        self.assertEqual(ours["messageType"], theirs["messageType"])
        for field in ("messageId", "requestId", "conversationId", "responseAddress", "sentTime"):
            self.assertTrue(ours[field] or not theirs[field], field)
        for field in set(recorded["properties"]) - {"expiration"}:
            self.assertEqual(form_of(getattr(sent.properties, field)), form_of(recorded["properties"][field]), field)
        self.assertEqual(sent.properties.content_type, MASSTRANSIT)
        for header in set(recorded["headers"]) - {"x-dotnet-pub-seq-no", "tenant"}:
            self.assertEqual(form_of(sent.headers[header]), form_of(recorded["headers"][header]), header)
        return ours, theirs

    def start_order(self):
        self.play("masstransit/event")
        return self.receive(self.payments)

    def test_every_recording_is_read(self):
        self.host("callee")
        ends = {"command": "audit", "event": "audit", "request": "audit", "command-raw-json": "audit"}
        ends |= {"request-failing": "error", "error-queue": "error"}
        files = [*FIXTURES.glob("masstransit/*.json"), *FIXTURES.glob("myservicebus/captured/*.json")]
        names = sorted(str(file.relative_to(FIXTURES))[:-5] for file in files if file.stem != "topology")
        self.assertGreaterEqual(len(names), 17)
        for name in names:
            with self.subTest(name):
                before = self.metric("skald_broker_received_total")
                self.play(name)
                end = ends.get(name.rsplit("/", 1)[1])
                if end == "audit":
                    self.assertEqual(self.receive(self.inbox + "-audit").body.decode(), recording(name)["bodyText"])
                elif end == "error":
                    self.assertRegex(
                        self.receive(self.inbox + "_error").headers["MT-Fault-Message"], "Out of stock|Card declined"
                    )
                self.drain()
                self.assertGreaterEqual(self.metric("skald_broker_received_total"), before + 2)
                self.assertFalse(self.length(self.inbox + "_error"))

    def test_myservicebus_protocol_fixtures_are_read(self):
        self.host("callee")
        for name in ("message", "request", "fault"):
            self.post(
                (FIXTURES / f"myservicebus/protocol-v1/{name}-envelope.json").read_bytes(), content_type=MASSTRANSIT
            )
        for _ in range(2):
            self.receive(self.inbox + "-audit")
        self.assertIn("Fault[[", self.receive(self.inbox + "_skipped").json["messageType"][0])

    def test_cloud_events_of_the_conformance_suite_are_read(self):
        self.host("callee")
        for case in recording("cloudevents/conformance-http"):
            headers = {name.replace("ce-", "cloudEvents_"): value for name, value in case["headers"].items()}
            self.post(case["body"].encode(), content_type=headers.pop("Content-Type"), headers=headers)
            self.receive(self.inbox + "_skipped")
        self.assertEqual({line["type"] for line in self.server.lines("message skipped")}, {"com.example.someevent"})

    def test_each_dotnet_type_is_read(self):
        self.host("callee")
        for name in ("command", "command-raw-json"):
            self.play(f"masstransit/{name}")
            self.receive(self.inbox + "-audit")
            text = self.server.get(f"/v1/sagas/Shop/instances/{ORDER}").text
            expected = recording(f"masstransit/{name}")["body"]
            expected = expected.get("message", expected) | {
                "amount": Decimal("129.90"),
                "weight": Decimal("1.5"),
                "priority": "High",
            }
            expected |= {
                "placedAt": "2026-03-04T05:06:07.123456Z",
                "dueAt": "2026-03-05T10:00:00Z",
                "hold": "1d2h3m4s500ms",
            }
            self.assertEqual(json.loads(text, parse_float=Decimal)["data"]["reserved"], expected)

    def test_commands_and_requests_have_the_recorded_shape_and_take_the_recorded_answers(self):
        self.host("caller")
        ours, theirs = self.assert_like(self.start_order(), "masstransit/command")
        differences = {"amount": 129.9, "placedAt": "2026-03-04T05:06:07.123456Z", "dueAt": "2026-03-05T10:00:00Z"}
        self.assertEqual(ours["message"], theirs["message"] | differences)
        self.play("masstransit/event-from-consumer")
        ours, theirs = self.assert_like(self.receive(self.payments), "masstransit/request")
        self.assertEqual(ours["headers"]["MT-Request-AcceptType"], theirs["headers"]["MT-Request-AcceptType"])
        self.play("masstransit/response", requestId=ours["requestId"])
        self.assertEqual(self.reaches("Done", ORDER)["data"]["receipt"], "R-1001")

    def test_myservicebus_answers_are_taken(self):
        self.host("caller", "myservicebus")
        self.assert_same_form(self.start_order().json, recording("myservicebus/captured/response")["body"])
        self.play("myservicebus/captured/event-from-consumer")
        self.play("myservicebus/captured/response", requestId=self.receive(self.payments).json["requestId"])
        self.reaches("Done", ORDER)

    def test_each_recorded_fault_fails_its_call(self):
        self.host("caller")
        for name, error in {
            "masstransit/fault-published": "Out of stock",
            "masstransit/fault-response": "Card declined",
            "masstransit/receive-fault": "not a Guid",
            "myservicebus/captured/fault-queue": "Out of stock",
            "myservicebus/captured/fault-response": "Card declined",
        }.items():
            with self.subTest(name):
                key = guid()
                self.play("masstransit/event", orderId=key)
                id = self.receive(self.payments).json["messageId"]
                self.play(name, **{"requestId" if name.endswith("response") else "faultedMessageId": id})
                self.assertIn(error, self.reaches("Failed", key)["data"]["error"])

    def assert_same_fault(self, name):
        ours, theirs = self.assert_like(self.receive(self.client), name)
        for unset in ("conversationId", "correlationId"):
            theirs["message"].pop(unset, None)
        self.assert_same_form(ours["message"], theirs["message"])
        self.assertEqual(ours["message"]["message"], theirs["message"]["message"])
        return ours, theirs

    def assert_same_headers(self, queue, name):
        ours, theirs = self.receive(queue), recording(name)
        self.assertEqual(ours.body.decode(), theirs["bodyText"])
        for header in (header for header in theirs["headers"] if header.startswith("MT-")):
            self.assertEqual(form_of(str(ours.headers[header])), form_of(str(theirs["headers"][header])), header)
        self.assertEqual(ours.headers["MT-Reason"], theirs["headers"]["MT-Reason"])

    def play_as_first_sent(self, name):
        recorded = recording(name)
        headers = {
            key: value
            for key, value in recorded["headers"].items()
            if key in ("MT-Activity-Id", "traceparent", "content_type")
        }
        self.post(recorded["bodyText"].encode(), headers=headers)

    def test_answers_and_failures_have_the_recorded_shape(self):
        self.host("callee")
        self.play("masstransit/request", responseAddress=f"exchange:{self.client}")
        ours, theirs = self.assert_like(self.receive(self.client), "masstransit/response")
        for field in ("requestId", "conversationId", "initiatorId", "message"):
            self.assertEqual(ours[field], theirs[field])

        self.subscribe(recording("masstransit/event-from-consumer")["exchange"])
        self.play("masstransit/command")
        self.assert_like(self.receive(self.client), "masstransit/event-from-consumer")

        self.play("masstransit/request-failing", responseAddress=f"exchange:{self.client}")
        ours, theirs = self.assert_same_fault("masstransit/fault-response")
        self.assertEqual(ours["message"]["faultedMessageId"], theirs["message"]["faultedMessageId"])
        self.receive(self.inbox + "_error")

        self.subscribe(recording("masstransit/fault-published")["exchange"])
        self.play_as_first_sent("masstransit/error-queue")
        self.assert_same_fault("masstransit/fault-published")
        self.assert_same_headers(self.inbox + "_error", "masstransit/error-queue")
        self.play_as_first_sent("myservicebus/captured/error-queue")
        self.assert_same_fault("myservicebus/captured/fault-queue")
        self.assert_same_headers(self.inbox + "_error", "myservicebus/captured/error-queue")
        self.play_as_first_sent("masstransit/skipped-queue")
        self.assert_same_headers(self.inbox + "_skipped", "masstransit/skipped-queue")

    def test_the_recorded_topology_can_be_declared_beside_skalds(self):
        self.host("callee")
        self.play_as_first_sent("masstransit/error-queue")
        self.receive(self.inbox + "_error")
        for name in ("masstransit/topology", "myservicebus/captured/topology"):
            for exchange in recording(name)["exchanges"]:
                own = exchange["name"].replace("reserve-inventory", self.inbox)
                self.channel.exchange_declare(
                    own, exchange["type"], durable=exchange["durable"], auto_delete=exchange["auto_delete"]
                )
        for queue in (self.inbox, self.inbox + "_error"):
            self.channel.queue_declare(queue, durable=True)
        event = recording("masstransit/event")
        self.post(event["bodyText"].encode(), event["exchange"])
        self.receive(self.inbox + "-audit")


if not FIXTURES.exists():
    print(f"Skipped: there are no recordings in {FIXTURES}")
    sys.exit(77)
unittest.main()
