"""Events that go to subscribers' webhooks."""

import threading
import unittest

from support import CHARGED, KEY, SECRET, Receiver, WithServer


class Subscribers(WithServer):
    def subscriber(self, name="crm", settings="", receiver=None):
        return f'[subscribers.{name}]\nwebhook = "{(receiver or self.receiver).url}"\nsecret = "{SECRET}"\n{settings}\n'

    def jot(self, *notes):
        self.ok("/v1/messages", [{"type": "Jotted", "data": {"id": "n", "note": str(note)}} for note in notes])

    def expect(self, note, status=204, receiver=None):
        delivery = (receiver or self.receiver).take()
        self.assertEqual(delivery.json["data"]["note"], str(note))
        delivery.answer(status)
        return delivery

    def test_events_come_signed_and_in_order_while_another_subscriber_is_dead(self):
        dead = Receiver(listening=False)
        self.start(self.subscriber() + self.subscriber("dead", receiver=dead))
        self.jot(*range(250))
        for note in range(250):
            delivery = self.expect(note)
        self.assertTrue(delivery.is_signed_by(KEY))
        self.assertEqual((delivery.json["type"], delivery.json["id"]), ("Noted", delivery.headers["Idempotency-Key"]))
        dead.listen()
        for note in range(250):
            self.expect(note, receiver=dead)

    def test_a_transient_failure_holds_back_the_next_event(self):
        self.start(self.subscriber())
        self.jot("a", "b")
        self.assertEqual(self.expect("a", 503).json, self.expect("a").json)
        self.expect("b")

    def test_events_that_are_erased_while_they_wait_go_without_their_data(self):
        self.start(self.subscriber())
        for key, status in ("retried", 503), ("queued", 204), ("refused", 400):
            self.ok("/v1/messages", [{"type": "Jotted", "data": {"id": key, "note": "secret"}}] * 2)
            self.send("Shelved", id=key)
            under_way = self.receiver.take()
            self.ok(f"/v1/sagas/Notebook/instances/{key}/repair", {"action": "erase", "force": True, "reason": "asked"})
            under_way.answer(status)
            for _ in range(1 if status == 204 else 2):
                delivery = self.receiver.take()
                self.assertEqual(delivery.json["data"], {})
                delivery.answer(204)

    def test_a_restart_skips_nothing_and_a_clean_one_repeats_nothing(self):
        self.start(self.subscriber())
        self.jot("a", "b")
        self.receiver.take()
        self.crash_and_restart()
        self.expect("a")
        self.expect("b")
        self.stop()
        self.start("")
        self.jot("c")
        self.stop()
        self.start(self.subscriber())
        self.expect("c")

    def test_a_new_subscriber_begins_now_or_at_the_start(self):
        self.start("")
        self.jot("old")
        self.stop()
        archive = Receiver()
        self.start(self.subscriber() + self.subscriber("archive", 'from = "start"', archive))
        self.jot("new")
        self.expect("new")
        self.expect("old", receiver=archive)
        self.expect("new", receiver=archive)

    def test_only_the_named_events_are_sent(self):
        self.start(self.subscriber(settings='events = ["paid", "Fault"]'))
        self.jot(*range(150))
        self.send("Placed", id="a")
        [command] = self.ok("/v1/work", {"services": ["payments"]})["work"]
        self.ok("/v1/work", {"results": [{**CHARGED, "id": command["id"]}]})
        self.assertEqual(self.receiver.take().json["type"], "Paid")

    def replay(self, letter, status):
        answering = threading.Thread(target=self.expect, args=("bad", status))
        answering.start()
        answer = self.request(f"/v1/dead-letters/{letter['id']}/replay", {})
        answering.join()
        return answer

    def test_a_refused_event_is_a_dead_letter_that_can_be_replayed(self):
        self.start(self.subscriber())
        self.jot("bad", "good")
        self.expect("bad", 500)
        self.expect("bad", 400)
        self.expect("good")
        letter = self.dead_letter()
        self.assertEqual((letter["kind"], letter["subscriber"], len(letter["attempts"])), ("event", "crm", 2))
        self.stop()
        self.start("")
        self.assertEqual(self.request(f"/v1/dead-letters/{letter['id']}/replay", {})[1]["code"], "not_allowed")
        self.stop()
        self.start(self.subscriber())

        status, problem = self.replay(letter, 400)
        self.assertEqual((status, problem["code"]), (502, "subscriber_refused"))
        self.assertEqual(self.dead_letter()["id"], letter["id"])
        self.assertEqual(self.replay(letter, 200)[1]["outcome"], "applied")
        self.assertEqual(self.ok("/v1/dead-letters")["items"], [])

    def test_a_batch_of_cloud_events(self):
        self.start(self.subscriber(settings='wire = "cloudevents-batch"'))
        self.jot(*range(250))
        notes = []
        while len(notes) < 250:
            delivery = self.receiver.take()
            self.assertEqual(delivery.headers["Content-Type"], "application/cloudevents-batch+json")
            self.assertTrue(delivery.is_signed_by(KEY))
            notes += [int(event["data"]["note"]) for event in delivery.json]
            delivery.answer()
        self.assertEqual(notes, list(range(250)))


unittest.main()
