"""Commands that go to a service's webhook."""

import email.utils
import json
import subprocess
import time
import unittest

from skald_server import eventually
from support import CHARGED, KEY, SECRET, Receiver, WithServer


class Commands(WithServer):
    def place(self, key):
        self.send("Placed", id=key)
        delivery = self.receiver.take()
        self.assertEqual(delivery.json["key"], key)
        return delivery

    def test_a_command_is_signed_and_the_response_is_its_reply(self):
        self.start_payments('previous_secret = "an older key of some length"\nheaders = { X-Shop = "north" }')
        delivery = self.place("a")
        command = delivery.json
        self.assertEqual((delivery.path, delivery.headers["X-Shop"]), ("/pay", "north"))
        self.assertEqual((command["type"], command["data"], command["attempt"]), ("Charge", {"id": "a"}, 1))
        self.assertEqual({delivery.headers["Idempotency-Key"], delivery.headers["webhook-id"]}, {command["id"]})
        self.assertEqual(delivery.headers["traceparent"], command["traceparent"])
        self.assertTrue(delivery.is_signed_by(KEY) and delivery.is_signed_by(b"an older key of some length"))
        self.assertFalse(delivery.is_signed_by(b"any other key"))
        delivery.answer(200, CHARGED)
        self.reaches("a", "Done")

        second = self.place("b")
        self.assertEqual(second.client_port, delivery.client_port)
        second.answer(200, {"type": "Declined"})
        self.reaches("b", "Refused")

    def test_answers_in_every_framing(self):
        self.start_payments()
        body = json.dumps(CHARGED).encode()
        chunked = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
        self.place("chunked").answer_raw(chunked)
        self.place("hinted").answer_raw(b"HTTP/1.1 103 Early Hints\r\n\r\n" + chunked)
        self.place("closed").answer_raw(b"HTTP/1.0 200 OK\r\n\r\n" + body, close=True)
        self.place("marked").answer(201, b"\xef\xbb\xbf" + body + b"\r\n")
        self.place("long").answer(200, {**CHARGED, "padding": "x" * 3_000_000})
        for key in ["chunked", "hinted", "closed", "marked", "long"]:
            self.reaches(key, "Done")

    def test_an_undo_waits_for_the_call_and_an_empty_answer_acknowledges(self):
        self.start_payments()
        for key, status, body in [("a", 204, b""), ("b", 200, b""), ("c", 200, b"OK")]:
            call = self.place(key)
            self.send("Withdrawn", id=key)
            self.place(key + "-later").answer(200, CHARGED)
            call.answer(200, CHARGED)
            for _ in ["the undo that waited", "the one for the late success"]:
                undo = self.receiver.take()
                self.assertEqual((undo.json["type"], undo.json["undoes"]), ("Refund", call.json["id"]))
                undo.answer(status, body)
            self.reaches(key, "Cancelled")

    def test_transient_failures_are_retried_under_the_same_id(self):
        self.start_payments()
        failures = {
            "408": lambda delivery: delivery.answer(408),
            "429": lambda delivery: delivery.answer(429, headers={"Retry-After": "soon"}),
            "503": lambda delivery: delivery.answer(503, b"\xff\xfe"),
            "said": lambda delivery: delivery.answer(200, {"error": {"message": "busy", "transient": True}}),
            "cut": lambda delivery: delivery.answer_raw(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{", close=True),
            "noise": lambda delivery: delivery.answer_raw(b"SSH-2.0\r\n\r\n"),
        }
        for key, fail in failures.items():
            first = self.place(key)
            fail(first)
            second = self.receiver.take()
            self.assertEqual((second.json["id"], second.json["attempt"]), (first.json["id"], 2))
            second.answer(200, CHARGED)
            self.reaches(key, "Done")

    def test_permanent_failures_become_dead_letters_at_once(self):
        self.start_payments()
        elsewhere = Receiver()
        for key, status, body, cause in [
            ("refused", 422, b"no such card", "answered 422: no such card"),
            ("moved", 307, b"", "redirects are not followed"),
            ("page", 200, b"<html>", "the reply cannot be used"),
            ("broken", 200, b'{"type": ', "malformed JSON"),
            ("stranger", 200, {"type": "Paid"}, "Charged or Declined"),
            ("bare", 200, b"", "receipt"),
            ("huge", 200, b" " * 10_000_000, "larger than a message"),
        ]:
            self.place(key).answer(status, body, {"Location": elsewhere.url})
            letter = self.dead_letter(f"saga=Order&key={key}&type=Charge")
            self.assertEqual((letter["error"]["code"], len(letter["attempts"])), ("permanent_failure", 1))
            self.assertIn(cause, letter["error"]["message"])
        self.assertTrue(elsewhere.deliveries.empty())

    def test_a_reply_that_does_not_fit_is_kept_to_be_edited(self):
        self.start_payments()
        self.place("a").answer(200, {"type": "Charged", "data": {"reciept": "r-1"}})
        self.dead_letter("type=Charge")
        reply = self.dead_letter("type=Charged")
        self.assertEqual(reply["message"]["data"], {"reciept": "r-1"})
        self.ok(f"/v1/dead-letters/{reply['id']}/replay", {"data": CHARGED["data"], "reason": "a misspelt field"})

    def test_silence_and_a_closed_port_are_transient(self):
        closed = self.enterContext(Receiver(listening=False))
        for url, cause in [(self.receiver.url, "no answer within 200ms"), (closed.url, "cannot connect")]:
            self.start(f'[services.payments]\nwebhook = "{url}"\ntimeout = "200ms"')
            self.send("Placed", id=url[-5:])
            letter = self.dead_letter(f"saga=Order&key={url[-5:]}")
            self.assertEqual((letter["error"]["code"], len(letter["attempts"])), ("retries_exhausted", 3))
            self.assertIn(cause, letter["error"]["message"])
            self.stop()

    def test_retry_after_is_honoured_in_both_forms(self):
        self.start_payments()
        then = 1_000_000_000
        dated = {"Date": email.utils.formatdate(then, usegmt=True), "Retry-After": email.utils.formatdate(then + 1, usegmt=True)}
        for key, headers in [("seconds", {"Retry-After": "1"}), ("date", dated)]:
            first = self.place(key)
            first.answer(429, headers=headers)
            second = self.receiver.take()
            self.assertGreaterEqual(second.time - first.time, 1)
            second.answer(200, CHARGED)

    def test_a_stale_connection_spends_no_attempt(self):
        self.start_payments()
        body = json.dumps(CHARGED).encode()
        self.place("a").answer_raw(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body), close=True)
        self.reaches("a", "Done")
        second = self.place("b")
        self.assertEqual(second.json["attempt"], 1)
        second.answer(200, CHARGED)
        self.reaches("b", "Done")
        self.place("c").answer_raw(b"", close=True)
        self.assertEqual(self.receiver.take().json["attempt"], 1)

    def accept(self, key):
        delivery = self.place(key)
        delivery.answer(202)
        eventually(lambda: self.order(key)["calls"][0]["delivery"] == "accepted")
        return delivery.json["id"]

    def test_after_202_the_answer_comes_later_even_across_a_crash(self):
        self.start_payments("concurrency = 1")
        answered, failed, abandoned = self.accept("a"), self.accept("b"), self.accept("c")
        self.crash_and_restart()
        self.place("fresh").answer(200, CHARGED)

        self.assertEqual(self.ok("/v1/messages", {**CHARGED, "replyTo": answered})["instances"][0]["state"], "Done")
        self.ok("/v1/messages", {"replyTo": failed, "error": {"message": "try again", "transient": True}})
        retry = self.receiver.take()
        self.assertEqual((retry.json["id"], retry.json["attempt"]), (failed, 2))
        retry.answer(200, CHARGED)
        self.send("Withdrawn", id="c")
        self.assertEqual(self.receiver.take().json["undoes"], abandoned)

    def test_a_crash_repeats_a_command_and_a_shutdown_waits_for_it(self):
        self.start_payments()
        first = self.place("a")
        self.crash_and_restart()
        second = self.receiver.take()
        self.assertEqual(second.json["id"], first.json["id"])
        self.server.process.terminate()
        time.sleep(0.2)
        second.answer(200, CHARGED)
        self.assertEqual(self.server.process.wait(), 0)
        self.server.start()
        self.assertEqual(self.order("a")["state"], "Done")

    def test_workers_cannot_take_a_webhook_s_commands_and_the_cap_holds(self):
        self.start_payments("concurrency = 2")
        held = [self.place("a"), self.place("b")]
        self.send("Placed", id="c")
        status, problem = self.request("/v1/work", {"services": ["payments"]})
        self.assertEqual((status, problem["code"]), (422, "webhook_service"))
        self.assertEqual(self.ok("/v1/work", {"services": ["payments", "post"], "wait": "200ms"})["work"], [])
        self.assertTrue(self.receiver.deliveries.empty())
        held[0].answer(200, CHARGED)
        self.assertEqual((self.receiver.take().json["key"], self.order("a")["state"]), ("c", "Done"))

    def test_a_polled_service_has_its_cap_and_can_extend_a_lease(self):
        self.start("[services.payments]\nconcurrency = 1")
        for key in "ab":
            self.send("Placed", id=key)
        [held] = self.ok("/v1/work", {"services": ["payments"], "lease": "2s"})["work"]
        extended = self.ok("/v1/work", {"services": ["payments"], "extend": [held["id"], "x"], "lease": "1h", "wait": "2200ms"})
        self.assertEqual((extended["expired"], extended["work"]), (["x"], []))
        self.assertEqual(self.order("a")["calls"][0]["attempt"], 1)
        [following] = self.ok("/v1/work", {"services": ["payments"], "results": [{**CHARGED, "id": held["id"]}]})["work"]
        self.assertEqual(following["key"], "b")

    def test_the_breaker_keeps_commands_from_a_service_that_is_down(self):
        self.receiver = Receiver(listening=False)
        self.start_payments("concurrency = 2")
        self.ok("/v1/messages", [{"type": "Placed", "data": {"id": str(n)}} for n in range(100)])
        eventually(lambda: "breaker opened" in self.server.log())
        self.receiver.listen()
        attempts = 0
        for _ in range(100):
            delivery = self.receiver.take()
            attempts += delivery.json["attempt"]
            delivery.answer(200, CHARGED)
        self.assertLess(attempts, 140)
        eventually(lambda: "breaker closed" in self.server.log())
        self.assertEqual(self.ok("/v1/dead-letters")["items"], [])

    def test_responses_open_the_breaker_only_if_it_is_configured(self):
        for settings, opens in [("", False), ('breaker = { pause = "1ms" }', True)]:
            self.start_payments(settings)
            self.ok("/v1/messages", [{"type": "Placed", "data": {"id": f"{opens} {n}"}} for n in range(30)])
            for delivery in [self.receiver.take() for _ in range(30)]:
                delivery.answer(503)
            eventually(lambda: self.server.metrics()['skald_retries_total{service="payments"}'] == 30)
            for _ in range(30):
                self.receiver.take().answer(200, CHARGED)
            self.stop()
            self.assertEqual("breaker opened" in self.server.log(), opens)

    def test_secrets_stay_out_of_errors_and_logs(self):
        self.start(
            '[services.payments]\nwebhook = { env = "HOOK" }\nsecret = { env = "KEY" }\n'
            'headers = { Authorization = "Bearer bearer-token" }',
            HOOK=f"{self.receiver.url}/path-token?code=query-token",
            KEY=SECRET,
        )
        delivery = self.place("a")
        delivery.answer(404, f"Cannot POST {delivery.path} as {delivery.headers['Authorization']}, {SECRET}".encode())
        shown = json.dumps([self.dead_letter(), self.ok("/v1/sagas/Order/instances/a/history")]) + self.server.log()
        self.assertIn("Cannot POST", shown)
        self.assertNotIn("-token", shown)
        self.assertNotIn(SECRET[6:-1], shown)

    def test_https_verifies_the_certificate_and_the_host(self):
        files = self.folder / "certificate.pem", self.folder / "key.pem"
        subprocess.run(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test".split()
            + ["-addext", "subjectAltName=DNS:localhost", "-out", files[0], "-keyout", files[1]],
            check=True,
            capture_output=True,
        )
        self.receiver = Receiver(files)
        trusted = 'ca_file = "certificate.pem"'
        config = f'[services.payments]\nwebhook = "https://%s:{self.receiver.server_port}"\n%s'
        self.start(config % ("localhost", trusted))
        first = self.place("a")
        first.answer(200, CHARGED)
        self.reaches("a", "Done")
        second = self.place("b")
        self.assertEqual(second.client_port, first.client_port)
        second.answer(200, CHARGED)

        for host, setting, cause in [("127.0.0.1", trusted, "mismatch"), ("localhost", "", "self")]:
            self.stop()
            self.start(config % (host, setting))
            self.send("Placed", id=cause)
            self.assertRegex(self.dead_letter(f"saga=Order&key={cause}")["error"]["message"], f"not trusted.*{cause}")
        self.assertTrue(self.receiver.deliveries.empty())


unittest.main()
