import json
import random
import signal
import uuid

from estate import LARGEST_MESSAGE, MASSTRANSIT, SAGAS, TRACE, BusTest, guid
from pika.exceptions import UnroutableError
from skald_server import eventually, skald

CHARGED = {"orderId": "o-1", "receipt": "r-1"}


def fault_of(test, command, **fields):
    exception = {"exceptionType": "System.InvalidOperationException", "message": "Card stolen"}
    body = {"faultedMessageId": command["messageId"], "exceptions": [exception], "message": command["message"]}
    type = command["messageType"][0].removeprefix("urn:message:")
    return test.envelope("", body, **fields) | {"messageType": [f"urn:message:MassTransit:Fault[[{type}]]"]}


class Calls(BusTest):
    def test_an_event_starts_a_saga_whose_call_is_answered_and_whose_event_is_published(self):
        self.join()
        self.subscribe(self.topic("OrderPaid"))
        conversation = guid()
        order = {"OrderId": "o-1", "total": "129.90", "priority": 10, "hold": "1.02:03:04.5000000"}
        order |= {"lines": [{"sku": "Zoë <a&b>", "count": 2}], "tags": {"GiftWrap": "yes"}}
        placed = self.envelope("OrderPlaced", order, conversationId=conversation, headers={"tenant": "acme", "MT-X": 1})
        self.post(placed, self.topic("OrderPlaced"), content_type=MASSTRANSIT, headers={"MT-Activity-Id": TRACE})

        command = self.receive(self.payments)
        sent = command.json
        self.assertIn(
            '"message":{"orderId":"o-1","amount":129.90,"priority":10,"hold":"1.02:03:04.5000000",'
            '"lines":[{"sku":"Zoë <a&b>","count":2}],"tags":{"GiftWrap":"yes"},"shop_code":9007199254740993}',
            command.body.decode(),
        )
        self.assertEqual((command.exchange, command.properties.content_type), ("", MASSTRANSIT))
        self.assertEqual((command.properties.delivery_mode, command.properties.message_id), (2, sent["messageId"]))
        self.assertEqual(sent["messageType"], [self.urn("Charge")])
        self.assertEqual((sent["conversationId"], sent["initiatorId"]), (conversation, placed["messageId"]))
        self.assertEqual({sent["responseAddress"], sent["faultAddress"]}, {f"exchange:{self.inbox}"})
        self.assertEqual(sent["headers"]["MT-Request-AcceptType"], [self.urn("Charged"), self.urn("Declined")])
        self.assertEqual((sent["headers"]["tenant"], "MT-X" in sent["headers"]), ("acme", False))
        self.assertEqual({command.headers[name][:35] for name in ("MT-Activity-Id", "traceparent")}, {TRACE[:35]})
        eventually(lambda: self.metric('skald_queue_depth{service="payments"}') == 0)

        for _ in range(2):
            self.send("Charged", CHARGED, requestId=sent["requestId"])
        paid = self.receive(self.client).json
        self.assertEqual((paid["messageType"], paid["message"]), ([self.urn("OrderPaid")], CHARGED))
        self.assertEqual((paid["conversationId"], paid["requestId"]), (conversation, None))
        self.assertEqual(paid["correlationId"], str(uuid.uuid5(uuid.NAMESPACE_OID, "o-1")))
        self.post(placed, content_type=MASSTRANSIT)
        self.assertEqual(self.drain(), [])
        self.assertEqual(self.server.stop(), 0)
        self.assertEqual([self.length(queue) for queue in (self.inbox, self.payments, self.client)], [0, 0, 0])

    def test_a_reply_may_be_published_with_no_request_id(self):
        self.join()
        self.place()
        self.publish("Charged", CHARGED)
        self.reaches("Paid")
        # It has no key field, so only its initiator leads to the call.
        command = self.place("o-2").json
        self.publish("Declined", {"reason": "for another"}, initiatorId=guid())
        self.publish("Declined", {"reason": "poor"}, initiatorId=command["correlationId"])
        self.reaches("Refused", "o-2")
        self.place("o-3")
        self.publish("Charged", {"orderId": "o-3", "receipt": "r"}, initiatorId=guid())
        self.reaches("Paid", "o-3")
        self.assertEqual((self.drain(), self.dead_letters()), ([], []))

    def test_a_fault_fails_the_call_and_is_published_as_skalds_own(self):
        self.join()
        self.subscribe("MassTransit:Fault")
        command = self.place(total=5).json
        self.post(fault_of(self, command, requestId=command["requestId"]), content_type=MASSTRANSIT)
        self.assertEqual(self.reaches("Failed")["data"]["error"], "System.InvalidOperationException: Card stolen")
        fault = self.receive(self.client)
        self.assertEqual(fault.exchange, f"MassTransit:Fault--{self.topic('Charge')}--")
        self.assertEqual(
            fault.json["messageType"],
            [f"urn:message:MassTransit:Fault[[{self.topic('Charge')}]]", "urn:message:MassTransit:Fault"],
        )
        body = fault.json["message"]
        self.assertEqual((body["faultedMessageId"], body["message"]), (command["messageId"], command["message"]))
        self.assertIn("Card stolen", body["exceptions"][0]["message"])

    def test_a_receive_fault_fails_the_call(self):
        self.join()
        command = self.place().json
        for failed in ({**command, "messageId": guid()}, command):
            fault = fault_of(self, failed) | {"messageType": ["urn:message:MassTransit:ReceiveFault"]}
            self.post(fault, "MassTransit:ReceiveFault", content_type=MASSTRANSIT)
        self.reaches("Failed")
        self.assertEqual(self.drain(), [])

    def test_the_brokers_confirm_completes_an_undo_that_has_no_replies(self):
        self.join()
        charge = self.place().json
        self.publish("OrderWithdrawn", {"orderId": "o-1"})
        self.reaches("Withdrawn")
        refund = self.receive(self.payments).json
        self.assertEqual((refund["headers"]["Skald-Undoes"], refund["requestId"]), (charge["messageId"], None))
        self.post(fault_of(self, refund), content_type=MASSTRANSIT)
        eventually(lambda: self.server.lines("fault of a settled call"))

    def test_a_service_may_acknowledge_for_itself(self):
        self.join(service='acknowledge = "reply"')
        self.place()
        self.publish("OrderWithdrawn", {"orderId": "o-1"})
        refund = self.receive(self.payments).json
        eventually(lambda: self.metric('skald_queue_depth{service="payments"}') == 0)
        self.assertEqual(self.instance()["status"], "compensating")
        self.send("Acknowledged", {}, requestId=refund["requestId"])
        self.reaches("Withdrawn")

    def test_a_command_that_is_too_large_fails_alone(self):
        self.join()
        orders = [
            {"orderId": f"o-{number}", "tags": {"note": "x" * size}}
            for number, size in enumerate([1, LARGEST_MESSAGE, 1])
        ]
        self.server.send([{"type": "OrderPlaced", "data": order} for order in orders])
        self.assertIn("larger than", self.reaches("Failed")["data"]["error"])
        seen = set()
        eventually(lambda: seen.add(self.receive(self.payments).json["message"]["orderId"]) or seen == {"o-0", "o-2"})


class Requests(BusTest):
    def ask(self, type="GetQuote", key="q-1", **fields):
        fields = {"requestId": guid(), "responseAddress": f"rabbitmq://localhost/{self.client}?bind=true"} | fields
        return self.send(type, {"quoteId": key, "amount": "10.50"}, **fields)

    def test_a_reply_reaches_its_requester_after_a_crash_and_again_for_a_repeat(self):
        self.join()
        request = self.ask(conversationId=guid(), correlationId=guid())
        self.reaches("Pricing", "q-1", "Quote")
        self.drain()
        self.server.stop(signal.SIGKILL)
        self.publish("RateSet", {"quoteId": "q-1", "rate": 2})
        self.server.start()
        reply = self.receive(self.client).json
        self.assertEqual(reply["message"], {"quoteId": "q-1", "price": 21.0, "validFor": "01:30:00", "note": ""})
        self.assertEqual(reply["messageType"], [self.urn("Quoted")])
        self.assertEqual(
            [reply[name] for name in ("requestId", "conversationId", "initiatorId")],
            [request[name] for name in ("requestId", "conversationId", "correlationId")],
        )
        self.post(request, content_type=MASSTRANSIT)
        self.assertEqual(self.receive(self.client).json["messageId"], reply["messageId"])
        eventually(lambda: not self.server.metrics().get('skald_queue_depth{service="(replies)"}'))

    def test_a_command_with_no_returns_is_acknowledged_only_if_asked(self):
        self.join()
        self.ask()
        self.ask("Remind", requestId=None, responseAddress=None)
        asked = self.ask("Remind", responseAddress=f"queue:{self.client}")
        reply = self.receive(self.client).json
        self.assertEqual(
            (reply["messageType"], reply["requestId"]), (["urn:message:Skald:Acknowledged"], asked["requestId"])
        )

    def test_a_reply_with_no_address_is_published(self):
        self.join()
        self.subscribe(self.topic("Quoted"))
        self.publish("GetQuote", {"quoteId": "q-1", "amount": 1})
        self.publish("RateSet", {"quoteId": "q-1", "rate": 2})
        self.assertEqual(self.receive(self.client).json["message"]["price"], 2)

    def test_ending_with_no_reply_is_a_fault_for_the_requester(self):
        self.join()
        request = self.ask()
        self.publish("RateRefused", {"quoteId": "q-1"})
        fault = self.receive(self.client).json
        self.assertEqual(fault["messageType"][0], f"urn:message:MassTransit:Fault[[{self.topic('GetQuote')}]]")
        self.assertEqual((fault["requestId"], fault["message"]["message"]), (request["requestId"], request["message"]))
        self.assertIn("ended in Dropped with no reply", fault["message"]["exceptions"][0]["message"])

    def test_a_requester_that_is_gone_holds_up_no_other(self):
        self.join()
        addresses = [
            "rabbitmq://localhost/gone?temporary=true",
            "exchange:lost",
            "queue:lost",
            f"exchange:{self.client}",
        ]
        for number, address in enumerate(addresses):
            self.ask(key=f"q-{number}", responseAddress=address)
            self.publish("RateSet", {"quoteId": f"q-{number}", "rate": 2})
        self.assertEqual(self.receive(self.client).json["message"]["quoteId"], "q-3")
        kept = [self.receive(self.inbox + "_error") for _ in range(2)]
        self.assertEqual({message.json["message"]["quoteId"] for message in kept}, {"q-1", "q-2"})
        self.assertEqual(kept[0].headers["MT-Fault-ExceptionType"], "Skald.ReplyNotDelivered")

    def test_a_reply_and_an_event_that_are_too_large_are_reported(self):
        self.join()
        self.ask()
        self.reaches("Pricing", "q-1", "Quote")
        self.server.send({"type": "RateSet", "data": {"quoteId": "q-1", "rate": 2, "note": "x" * LARGEST_MESSAGE}})
        self.assertEqual(self.receive(self.client).json["message"]["exceptions"][0]["exceptionType"], "Skald.TooLarge")
        self.assertIn("larger than", str(eventually(self.dead_letters)))
        self.subscribe(self.topic("QuoteGiven"))
        self.ask(key="q-2", responseAddress=None)
        self.publish("RateSet", {"quoteId": "q-2", "rate": 2})
        self.assertEqual(self.receive(self.client).json["message"]["quoteId"], "q-2")


class Failures(BusTest):
    def test_a_rejected_message_goes_to_the_error_queue_and_can_be_sent_back(self):
        self.join()
        self.subscribe(f"MassTransit:Fault--{self.topic('OrderNoted')}--")
        noted = self.envelope("OrderNoted", {"orderId": "o-1"})
        self.post(noted, content_type=MASSTRANSIT, headers={"count": 3, "list": ["a"], "CC": [self.payments]})
        failed = self.receive(self.inbox + "_error")
        self.assertEqual((failed.json, failed.headers["count"], failed.headers["list"]), (noted, 3, ["a"]))
        self.assertEqual(failed.headers["MT-Reason"], "fault")
        self.assertEqual(failed.headers["MT-Fault-ExceptionType"], "Skald.InstanceNotFound")
        self.assertEqual(failed.headers["MT-Fault-MessageType"], f"{self.space}.OrderNoted")
        self.assertEqual(self.receive(self.client).json["message"]["faultedMessageId"], noted["messageId"])
        self.assertEqual((len(self.dead_letters()), self.length(self.payments)), (1, 0))

        self.post(failed.body, content_type=MASSTRANSIT, headers=failed.headers)
        self.assertEqual(self.receive(self.inbox + "_error").json, noted)
        self.place()
        self.post(failed.body, content_type=MASSTRANSIT, headers=failed.headers)
        eventually(lambda: self.instance()["revision"] == 2)
        self.assertEqual(self.dead_letters(), [])

    def test_a_request_that_does_not_fit_gets_one_fault_that_names_the_field(self):
        self.join()
        self.send(
            "GetQuote", {"quoteId": "q-1", "amount": "much"}, requestId=guid(), faultAddress=f"exchange:{self.client}"
        )
        self.assertIn("amount", self.receive(self.client).json["message"]["exceptions"][0]["message"])
        self.assertIn("amount", self.receive(self.inbox + "_error").headers["MT-Fault-Message"])
        self.assertNotIn("much", self.server.log())
        self.assertEqual((self.length(self.client), self.metric('skald_broker_set_aside_total{queue="error"}')), (0, 1))

    def test_an_unknown_type_and_a_reply_to_no_call_are_skipped(self):
        self.join()
        other = self.envelope("OrderPlaced", {"orderId": "o-1"}) | {"messageType": ["urn:message:Other:OrderPlaced"]}
        self.post(other, content_type=MASSTRANSIT)
        reply = self.send("Declined", {"reason": "late"}, requestId=guid())
        skipped = [self.receive(self.inbox + "_skipped") for _ in range(2)]
        self.assertEqual([message.json for message in skipped], [other, reply])
        self.assertEqual(skipped[0].headers["MT-Reason"], "dead-letter")

    def test_no_damaged_message_is_lost_or_stops_the_inbox(self):
        self.join(bus=f'error_queue = "{self.inbox}_error"\naudit_queue = "{self.client}"')
        chance = random.Random(1)
        good = json.dumps(self.envelope("OrderWithdrawn", {"orderId": "o-9"}, headers={"a": "b"}, host={})).encode()
        bodies = [
            b"",
            b"[]",
            b"null",
            b"\xff\xfe{\0",
            b"{" * 5000,
            b'{"messageType":[[]],"message":{}}',
            b'{"message":' + b"[" * 999,
        ]
        for _ in range(150):
            at = chance.randrange(len(good))
            bodies.append(
                good[:at]
                + chance.choice([b"", b'"', b"\0", b"\xc3", b"}", b"[", b"\\"])
                + good[at + chance.randrange(4) :]
            )
        types = [MASSTRANSIT, MASSTRANSIT, None, "application/json", "application/cloudevents+json"]
        for body in bodies:
            self.post(body, content_type=chance.choice(types))
        self.post(b"{", headers={"large": "x" * 130_000})
        queues = (self.inbox + "_error", self.inbox + "_skipped", self.client)
        eventually(lambda: sum(self.length(queue) or 0 for queue in queues) == len(bodies) + 1)
        self.place()
        self.assertEqual(self.metric("skald_broker_disconnections_total"), 0)


class Subscriptions(BusTest):
    def test_a_byte_order_mark_an_interface_and_raw_json_are_taken(self):
        self.join()
        envelope = self.envelope("RushOrder", {"orderId": "o-1"})
        envelope["messageType"].append(self.urn("OrderPlaced").lower())
        self.post(b"\xef\xbb\xbf" + json.dumps(envelope).encode())
        headers = {"MessageId": guid(), "MT-MessageType": f"{self.urn('Other')};{self.urn('OrderPlaced')}"}
        self.post({"orderId": "o-2"}, content_type="application/json", headers=headers)
        for key in ("o-1", "o-2"):
            self.reaches("Charging", key)

    def test_they_follow_deploys_and_retirements(self):
        self.join(sagas=SAGAS[:1])

        def is_bound(type):
            self.channel.exchange_declare(self.topic(type), "fanout", durable=True)
            try:
                self.channel.basic_publish(self.topic(type), "", b"", mandatory=True)
            except UnroutableError:
                return False
            return True

        def deploy(version, event):
            source = self.folder / "door.saga"
            source.write_text(
                f"event {event} {{ id: string }} saga Door version {version}"
                f"{{ key id: string start on {event} {{ goto Open }} success Open }}"
            )
            deployed = skald("deploy", source, SKALD_SERVER=self.server.url)
            self.assertEqual(deployed.returncode, 0, deployed.stderr)

        self.assertFalse(is_bound("Knocked"))
        deploy(1, "Knocked")
        eventually(lambda: is_bound("Knocked"))
        self.publish("Knocked", {"id": "d-1"})
        self.reaches("Open", "d-1", "Door")
        deploy(2, "Rang")
        self.assertEqual(self.server.ask("POST", "/v1/sagas/Door/versions/1/retire").status, 200)
        eventually(lambda: is_bound("Rang") and not is_bound("Knocked"))

    def test_nested_types_and_the_faults_of_others_are_events(self):
        source = self.folder / "alarm.saga"
        source.write_text(
            f"""
            @name("MassTransit.Fault[[{self.space}:Post]]") event PostFailed {{ faultedMessageId: string }}
            @name("{self.space}.Alarm+Stopped") event Stopped {{ faultedMessageId: string }}
            saga Alarm version 1 {{
              key faultedMessageId: string
              start on PostFailed {{ goto Ringing }}
              manual state Ringing {{ on Stopped {{ goto Quiet }} }}
              success Quiet
            }}"""
        )
        self.join(sagas=[SAGAS[0], source])
        failed = self.envelope("Post", {})
        key = failed["messageId"]
        self.post(fault_of(self, failed), f"MassTransit:Fault--{self.topic('Post')}--")
        self.send("Alarm+Stopped", {"faultedMessageId": key}, self.topic("Alarm-Stopped"))
        self.reaches("Quiet", key, "Alarm")

    def test_an_event_between_two_sagas_is_not_taken_again_from_the_broker(self):
        self.join()
        self.subscribe(self.topic("QuoteGiven"))
        self.send("GetQuote", {"quoteId": "q-1", "amount": 1})
        self.publish("RateSet", {"quoteId": "q-1", "rate": 2})
        self.receive(self.client)
        self.reaches("Seen", "q-1", "Watcher")
        self.assertEqual((self.drain(), self.metric("skald_broker_received_total")), ([], 3))

    def test_each_event_has_its_own_wire_exchange_and_switches(self):
        self.channel.exchange_declare(self.inbox + ".orders", "fanout", durable=False)
        more = f"""
[events.OrderPlaced]
exchange = "{self.inbox}.orders"
[events.OrderPaid]
wire = "nservicebus"
[events.QuoteGiven]
publish = false
[events.OrderWithdrawn]
subscribe = false
"""
        self.join(more=more)
        for type in ("QuoteGiven", "OrderPaid"):
            self.subscribe(self.topic(type))
        self.channel.exchange_declare(self.topic("OrderWithdrawn"), "fanout", durable=True)
        self.send("GetQuote", {"quoteId": "q-1", "amount": 1})
        self.send("RateSet", {"quoteId": "q-1", "rate": 2})
        self.send("OrderPlaced", {"orderId": "o-1"}, self.inbox + ".orders")
        self.publish("OrderWithdrawn", {"orderId": "o-1"})
        self.send("Charged", CHARGED)
        self.assertEqual(self.receive(self.client).json, {"OrderId": "o-1", "Receipt": "r-1"})


class MyServiceBus(BusTest):
    def post_as_it_does(self, envelope):
        self.post(
            envelope | {"contentType": "application/json"}, headers={"content_type": MASSTRANSIT, "traceparent": TRACE}
        )

    def test_a_call_and_its_fault(self):
        self.join(service='wire = "myservicebus"')
        self.post_as_it_does(self.envelope("OrderPlaced", {"orderId": "o-1", "total": 129.9}))
        command = self.receive(self.payments)
        self.assertEqual(
            (command.headers["content_type"], command.headers["traceparent"][:35]), (MASSTRANSIT, TRACE[:35])
        )
        self.assertEqual((command.json["contentType"], command.json["message"]["amount"]), ("application/json", 129.9))
        self.post_as_it_does(fault_of(self, command.json))
        self.reaches("Failed")

    def test_its_requests_fail_in_its_own_way(self):
        self.join()
        address = f"rabbitmq://127.0.0.1:5672/exchange/{self.client}"
        self.post_as_it_does(self.envelope("GetQuote", {}, requestId=guid(), responseAddress=address))
        self.assertEqual(self.receive(self.client).json["messageType"][1], "urn:message:MyServiceBus:Fault")
        self.assertEqual(self.receive(self.inbox + "_error").headers["MT-ExceptionType"], "Skald.InvalidData")
