"""CloudEvents, taken and sent."""

import base64
import json
import re
import unittest
from pathlib import Path

from support import CHARGED, KEY, WithServer

FIXTURES = Path(__file__).resolve().parents[3] / "shared/interop/fixtures/cloudevents"
STRUCTURED = {"Content-Type": "Application/CloudEvents+JSON; charset=utf-8"}
BATCH = {"Content-Type": "application/cloudevents-batch+json"}


def event(**changes):
    return {"specversion": "1.0", "id": "1", "source": "/a", "type": "Jotted", "data": {"id": "n", "note": ""}, **changes}


def binary(attributes):
    headers = {f"CE-{name}": value for name, value in attributes.items() if name not in ("data", "datacontenttype")}
    return {**headers, "Content-Type": attributes.get("datacontenttype", "application/json")}


class Taking(WithServer):
    def setUp(self):
        super().setUp()
        self.start("")

    def post(self, body, headers=STRUCTURED):
        return self.request("/v1/messages", body, headers)

    def test_an_id_is_unique_within_its_source_in_every_mode(self):
        def outcomes(source):
            given = event(source=source)
            answers = [
                self.post(given)[1],
                self.post(given["data"], binary(given))[1],
                self.post([given], BATCH)[1][0],
                self.post(given, {"Content-Type": "application/json"})[1],
            ]
            self.assertEqual({answer["id"] for answer in answers}, {"1"})
            return [answer["outcome"] for answer in answers]

        for source in ["/a", "/b"]:
            self.assertEqual(outcomes(source), ["applied", "duplicate", "duplicate", "duplicate"])
        self.assertEqual(self.post(event(source="/c d", id="e"))[1]["outcome"], "applied")
        self.assertEqual(self.post(event(source="/c", id="d e"))[1]["outcome"], "applied")

    def test_extensions_are_headers_and_header_values_are_decoded_once(self):
        self.post(event())
        for number, (sent, read) in enumerate([("%E2%82%AC%20+%2541", "€ +%41"), ('"a \\"b\\""', 'a "b"'), ("9%", "9%")]):
            self.ok("/v1/messages", event()["data"], binary(event(id=f"h{number}", colour=sent)))
            self.assertEqual(self.ok("/v1/sagas/Notebook/instances/n")["data"]["colour"], read)
        self.assertIn("not UTF-8", self.post(event()["data"], binary(event(colour="%C0%A0")))[1]["detail"])

    def test_data_may_be_base64(self):
        encoded = base64.b64encode(b'{"id": "x", "note": "y"}').decode()
        self.assertEqual(self.post(event(data=None, data_base64=encoded))[1]["instances"][0]["key"], "x")

    def test_a_bad_event_is_refused_with_its_cause_and_spares_its_batch(self):
        cases = [
            (event(source=None), "no `source`"),
            (event(id=""), "no `id`"),
            (event(specversion="0.3"), "specversion"),
            (event(time="noon"), "`time`"),
            (event(data_base64="e30="), "never both"),
            (event(data=None, data_base64="*"), "Base64"),
            (event(data=None, data_base64="eyJh"), "malformed JSON"),
            (event(data='{"id": "n"}'), "JSON object"),
            (event(data="<a/>", datacontenttype="text/xml"), "not text/xml"),
            (event(colour={}), "`colour`"),
            (event(source="s" * 600), "together"),
            (event(colour="c" * 20_000), "attributes may take"),
            (7, "JSON object"),
        ]
        *refused, taken = self.post([given for given, _ in cases] + [event()], BATCH)[1]
        for answer, (_, cause) in zip(refused, cases, strict=True):
            self.assertIn(cause, answer["error"]["message"])
        self.assertEqual(taken["outcome"], "applied")
        self.assertEqual([self.post([event()])[0], self.post(event(), BATCH)[0]], [422, 422])
        self.assertEqual(self.post(b"x", {"Content-Type": "application/cloudevents+avro"})[0], 415)

    @unittest.skipUnless(FIXTURES.exists(), "the CloudEvents fixtures are not beside the source")
    def test_the_conformance_fixtures(self):
        def load(name):
            return json.loads((FIXTURES / f"{name}.json").read_text())

        for number, case in enumerate(load("conformance-http")):
            answer = self.ok("/v1/messages", case["body"].encode(), case["headers"])
            self.assertEqual(answer["id"], case["expect"]["attributes"]["id"])
            self.assertEqual(answer["instances"][0]["key"], case["expect"]["data"]["message"])
            self.assertEqual(answer["outcome"], "duplicate" if number else "applied")

        # The others are valid events that no saga here takes, so each must get as far as its data or its type.
        for case in load("conformance-minimum"):
            attributes = case["ContextAttributes"]
            status, problem = self.post(case["Data"].encode(), binary(attributes))
            if "json" not in attributes["datacontenttype"]:
                self.assertEqual(status, 415)
            else:
                self.assertRegex(problem["detail"], attributes["type"] if case["Data"][0] == "{" else "JSON object")
        for case in load("conformance-extensions"):
            attributes = case["ContextAttributes"]
            attributes |= {name: value.strip() for name, value in attributes.pop("Extensions").items()}
            data = json.loads(case["Data"])
            _, problem = self.post(data, binary(attributes)) if case["Mode"] == "binary" else self.post({**attributes, "data": data})
            self.assertEqual(problem["code"], "invalid_data")
        *examples, empty_batch = load("json-format-examples")
        codes = [answer["error"]["code"] for answer in self.post(examples, BATCH)[1]]
        self.assertEqual(codes, ["unsupported_media_type", "invalid_data", "invalid_message", "invalid_message", "invalid_data"])
        self.assertEqual(self.post(empty_batch, BATCH), (200, []))


class Sending(WithServer):
    def test_structured_with_a_reply_now_and_one_later(self):
        self.start_payments('wire = "cloudevents"')
        self.send("Placed", id="a")
        delivery = self.receiver.take()
        sent = delivery.json
        self.assertEqual(delivery.headers["Content-Type"], "application/cloudevents+json")
        expected = {"specversion": "1.0", "source": "/sagas/Order", "subject": "a", "type": "Charge", "attempt": 1}
        self.assertEqual(sent, {**sent, **expected, "data": {"id": "a"}, "id": delivery.headers["Idempotency-Key"]})
        self.assertTrue(all(re.fullmatch("[a-z0-9]+", name) for name in sent))
        delivery.answer(200, event(**CHARGED), STRUCTURED)
        self.reaches("a", "Done")

        self.send("Placed", id="b")
        delivery = self.receiver.take()
        delivery.answer(202)
        self.ok("/v1/messages", event(**CHARGED, replyto=delivery.json["id"]), STRUCTURED)
        self.reaches("b", "Done")

    def test_binary_keeps_a_key_inside_its_header(self):
        self.start_payments('wire = "cloudevents-binary"')
        key = 'é "5%"\r\nX: y'
        self.send("Placed", id=key)
        call = self.receiver.take()
        self.assertEqual((call.json, call.headers["ce-subject"]), ({"id": key}, "%C3%A9%20%225%25%22%0D%0AX:%20y"))
        self.assertTrue(call.is_signed_by(KEY))
        self.send("Withdrawn", id=key)
        call.answer(200, CHARGED["data"], binary(event(**CHARGED)))
        self.assertEqual(self.receiver.take().headers["ce-undoes"], call.headers["ce-id"])
        self.assertEqual(self.ok("/v1/dead-letters")["items"], [])


unittest.main()
