from estate import TRACE, BusTest, guid

STRUCTURED = "application/cloudevents+json"


class CloudEvents(BusTest):
    def join(self):
        return super().join(bus='wire = "cloudevents"')

    def emit(self, type, data, exchange=None, reply_to=None, **attributes):
        event = {"specversion": "1.0", "id": guid(), "source": "/shop", "type": type, "data": data, **attributes}
        self.post(event, exchange, content_type=STRUCTURED + "; charset=utf-8", reply_to=reply_to)
        return event

    def test_a_call_its_reply_in_binary_mode_and_an_event(self):
        self.join()
        self.subscribe(f"{self.space}.OrderPaid")
        placed = f"{self.space}.OrderPlaced"
        self.emit(placed, {"orderId": "o-1", "hold": "5m"}, placed, traceparent=TRACE, tenant="acme")
        command = self.receive(self.payments)
        sent = command.json
        self.assertEqual((command.properties.content_type, command.properties.reply_to), (STRUCTURED, self.inbox))
        self.assertEqual(
            [sent[name] for name in ("type", "source", "subject", "tenant")],
            [f"{self.space}.Charge", "/sagas/Order", "o-1", "acme"],
        )
        self.assertEqual(
            (sent["data"]["priority"], sent["data"]["hold"], sent["traceparent"][:35]), ("Low", "5m", TRACE[:35])
        )

        attributes = {
            "specversion": "1.0",
            "id": "1",
            "source": "/pay",
            "type": "Charged",
            "replyto": sent["id"],
            "share": "5%25",
        }
        headers = {f"cloudEvents_{name}": value for name, value in attributes.items()}
        self.post({"orderId": "o-1", "receipt": "r"}, content_type="application/json", headers=headers)
        paid = self.receive(self.client).json
        self.assertEqual((paid["data"], paid["share"]), ({"orderId": "o-1", "receipt": "r"}, "5%25"))

    def test_a_transient_fault_is_retried_and_another_fails_the_call(self):
        self.join()
        self.subscribe("Fault")
        self.emit("OrderPlaced", {"orderId": "o-1"})
        id = self.receive(self.payments).json["id"]
        self.emit("Fault", {"error": "busy", "transient": True}, replyto=id)
        again = self.receive(self.payments).json
        self.assertEqual((again["id"], again["attempt"]), (id, 2))
        self.emit("Fault", {"error": "stolen"}, replyto=id)
        self.assertEqual(self.reaches("Failed")["data"]["error"], "stolen")
        self.assertEqual(self.receive(self.client).json["data"]["command"], "Charge")

    def test_requests_get_a_reply_or_a_fault(self):
        self.join()
        request = self.emit("GetQuote", {"quoteId": "q-1", "amount": 3}, reply_to=self.client)
        self.emit("RateSet", {"quoteId": "q-1", "rate": 2})
        reply = self.receive(self.client).json
        self.assertEqual((reply["replyto"], reply["data"]["validFor"]), (request["id"], "1h30m"))
        request = self.emit("GetQuote", {}, reply_to=self.client)
        fault = self.receive(self.client).json
        self.assertEqual((fault["type"], fault["replyto"]), ("Fault", request["id"]))
        self.assertEqual(self.receive(self.inbox + "_error").json, request)
