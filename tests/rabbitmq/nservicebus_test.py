from estate import TRACE, BusTest, guid
from skald_server import eventually

TIME = r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d:\d{6} Z$"


def own(message):
    return {name.removeprefix("NServiceBus."): value for name, value in message.headers.items()}


class NServiceBus(BusTest):
    def join(self, more=""):
        self.errors = self.inbox + "-errors"
        return super().join(bus=f'wire = "nservicebus"\nerror_queue = "{self.errors}"\n{more}')

    def emit(self, intent, type, data, **fields):
        id = guid()
        fields |= {"MessageId": id, "MessageIntent": intent, "ReplyToAddress": self.client}
        fields["EnclosedMessageTypes"] = f"{self.space}.{type}, Shop, Version=1.0.0.0;{self.space}.IEvent, Shop"
        headers = {f"NServiceBus.{name}": value for name, value in fields.items()} | {"traceparent": TRACE}
        self.post(data, self.topic(type) if intent == "Publish" else None, message_id=id, headers=headers)
        return id

    def test_a_call_its_reply_and_an_event(self):
        self.join()
        self.subscribe(self.topic("OrderPaid"))
        order = {
            "OrderId": "o-1",
            "Priority": 1,
            "Hold": "00:05:00",
            "Lines": [{"Sku": "a", "Count": 2}],
            "Tags": {"k": "v"},
        }
        cause = self.emit(
            "Publish", "OrderPlaced", order, ConversationId="talk-1", TimeSent="2026-03-04 05:06:07:123456 Z"
        )
        command = self.receive(self.payments)
        self.assertEqual(command.json, order | {"Amount": 1, "shop_code": 9007199254740993})
        id, headers = command.properties.message_id, own(command)
        self.assertRegex(headers.pop("TimeSent"), TIME)
        self.assertEqual(headers.pop("traceparent")[:35], TRACE[:35])
        self.assertTrue(headers.pop("OriginatingMachine") and headers.pop("$.diagnostics.originating.hostid"))
        self.assertEqual(
            headers,
            {
                "MessageId": id,
                "CorrelationId": id,
                "MessageIntent": "Send",
                "EnclosedMessageTypes": f"{self.space}.Charge",
                "ContentType": "application/json",
                "ConversationId": "talk-1",
                "RelatedTo": cause,
                "ReplyToAddress": self.inbox,
                "OriginatingEndpoint": self.inbox,
            },
        )
        self.emit("Reply", "Charged", {"OrderId": "o-1", "Receipt": "r"}, CorrelationId=id, RelatedTo="a later message")
        paid = self.receive(self.client)
        self.assertEqual((paid.json, own(paid)["MessageIntent"]), ({"OrderId": "o-1", "Receipt": "r"}, "Publish"))

    def test_a_published_reply_finds_the_call_that_it_is_related_to(self):
        self.join()
        self.emit("Publish", "OrderPlaced", {"OrderId": "o-1"})
        self.emit(
            "Publish", "Declined", {"Reason": "poor"}, RelatedTo=self.receive(self.payments).properties.message_id
        )
        self.reaches("Refused")

    def test_a_saga_is_answered_under_its_own_id(self):
        self.join()
        saga = {"OriginatingSagaId": guid(), "OriginatingSagaType": "Shop.Policy, Shop"}
        id = self.emit("Send", "GetQuote", {"QuoteId": "q-1", "Amount": 3}, CorrelationId="c-1", **saga)
        self.emit("Send", "Remind", {"QuoteId": "q-1"})
        self.emit("Publish", "RateSet", {"QuoteId": "q-1", "Rate": 2})
        reply = self.receive(self.client)
        self.assertEqual(reply.json, {"QuoteId": "q-1", "Price": 6, "ValidFor": "01:30:00", "Note": ""})
        self.assertEqual(
            [own(reply)[name] for name in ("MessageIntent", "RelatedTo", "CorrelationId", "SagaId", "SagaType")],
            ["Reply", id, "c-1", *saga.values()],
        )

    def test_a_failed_message_is_retried_as_servicepulse_does(self):
        self.join()
        self.endpoint(self.errors, **{"x-queue-type": "quorum"})
        id = self.emit("Publish", "OrderNoted", {"OrderId": "o-1"})
        failed = self.receive(self.errors)
        headers = own(failed)
        self.assertEqual(
            (failed.properties.message_id, headers["MessageId"], failed.json), (id, id, {"OrderId": "o-1"})
        )
        self.assertEqual((headers["FailedQ"], headers["ProcessingEndpoint"]), (self.inbox, self.inbox))
        self.assertEqual(headers["ExceptionInfo.ExceptionType"], "Skald.InstanceNotFound")
        self.assertRegex(headers["TimeOfFailure"], TIME)

        self.emit("Publish", "OrderPlaced", {"OrderId": "o-1"})
        retry = {
            name: value for name, value in failed.headers.items() if "Fail" not in name and "Exception" not in name
        }
        retry |= {
            "ServiceControl.Retry.UniqueMessageId": "u-1",
            "ServiceControl.Retry.AcknowledgementQueue": self.client,
        }
        for _ in range(2):
            self.post(failed.body, message_id=id, headers=retry)
            confirmation = self.receive(self.client)
            self.assertEqual((confirmation.body, own(confirmation)["ControlMessage"]), (b"", "True"))
            self.assertEqual(confirmation.headers["ServiceControl.Retry.UniqueMessageId"], "u-1")
            self.assertRegex(confirmation.headers["ServiceControl.Retry.Successful"], TIME)
        self.assertEqual((self.instance()["revision"], self.dead_letters(), self.length(self.errors)), (2, [], 0))

    def test_a_type_with_no_handler_is_a_failure(self):
        self.join()
        self.emit("Send", "Unheard", {})
        self.assertEqual(own(self.receive(self.errors))["ExceptionInfo.ExceptionType"], "Skald.UnknownType")

    def test_what_is_handled_is_audited_in_any_format(self):
        self.join(f'audit_queue = "{self.inbox}-audit"')
        self.emit("Send", "Unheard", {})
        ids = [
            self.emit("Publish", "OrderPlaced", {"OrderId": "o-1"}),
            self.send("OrderNoted", {"orderId": "o-1"})["messageId"],
        ]
        for id in ids:
            copy = self.receive(self.inbox + "-audit")
            headers = own(copy)
            self.assertEqual(
                (copy.properties.message_id, headers["MessageId"], headers["ProcessingEndpoint"]), (id, id, self.inbox)
            )
            self.assertRegex(headers["ProcessingStarted"], TIME)
            self.assertLessEqual(headers["ProcessingStarted"], headers["ProcessingEnded"])
        eventually(lambda: self.length(self.errors) == 1)

    def test_plain_amqp_properties_are_enough(self):
        self.join()
        self.post({"quoteId": "q-1", "amount": 3}, type="GetQuote", reply_to=self.client, correlation_id="c-1")
        self.post({"quoteId": "q-1", "rate": 2}, type="RateSet")
        self.assertEqual(self.receive(self.client).properties.correlation_id, "c-1")
