"""What one node begins, another goes on with."""

import signal
import threading
import unittest

from fleet import HERE, FleetTest, every
from skald_server import about, booking, eventually, skald

POLL = {"services": ["rooms"], "max": 10}


def lease(node, length):
    return node.work(POLL | {"wait": "50s", "lease": length}).json["work"][0]


def finish(key, booked_at, worked_at):
    booked_at.send(booking(key, patience="10ms"))
    worked_at.answer(worked_at.take("rooms"), "Declined")


class Nodes(FleetTest):
    def recorded(self, leases):
        eventually(lambda: self.sql("SELECT count(leased_until) FROM skald.outbox") == str(leases))

    def test_a_saga_moves_between_three_nodes_while_its_sender_waits_at_the_first(self):
        one, two, three = self.start(3)
        waiting = self.pool.submit(one.ask, "POST", "/v1/messages?wait=final&timeout=50s", booking("t", "20ms", id="m"))
        self.assertEqual(three.answer(two.take("rooms"), "RoomHeld")["outcome"], "applied")
        self.assertEqual(two.answer(three.take("bank"), "Charged")["outcome"], "applied")
        self.assertEqual(waiting.result().json["instances"][0]["state"], "Booked")
        self.assertEqual(three.send(booking("t", id="m")).verdict, "200 duplicate")
        self.assertEqual(two.send(booking("t", id="other")).json["instances"][0]["state"], "Booked")
        self.assertEqual([event["type"] for event in two.get("/v1/events").json["items"]], ["TripEnded"])
        self.assertEqual(self.sql("SELECT count(*) FROM skald.outbox"), "0")
        self.assertEqual([node.stop() for node in self.nodes], [0, 0, 0])
        self.assertEqual(self.sql("SELECT count(*) FROM skald.nodes"), "0")

    def test_a_reply_that_another_node_makes_reaches_the_sender(self):
        one, two = self.start(2)
        pay = {"type": "Pay", "data": {"payment": "p"}}
        waiting = self.pool.submit(one.ask, "POST", "/v1/messages?wait=reply&timeout=50s", pay)
        two.answer(two.take("bank"), "Charged")
        answer = waiting.result().json
        self.assertEqual((answer["reply"]["type"], answer["instances"][0]["state"]), ("Paid", "Taken"))

    def test_starts_that_race_make_one_instance(self):
        nodes = self.start(3)
        bookings = [booking(f"t{number}") for number in range(200)]
        answers = [answer.json for answer in self.pool.map(lambda node: node.send(bookings), nodes)]
        for outcomes in zip(*answers):
            self.assertEqual([receipt["outcome"] for receipt in outcomes].count("applied"), 1)
        self.assertEqual(nodes[0].metrics()['skald_queue_depth{service="rooms"}'], 200)

    def test_a_lease_is_extended_and_fails_at_any_node_and_outlives_its_own(self):
        one, two = self.start(2)
        one.send(booking("t"))
        command = lease(one, "20s")
        self.assertEqual(two.work({"extend": [command["id"], "c-0"], "lease": "1h"}).json["expired"], ["c-0"])
        one.stop(signal.SIGKILL)
        self.sql("UPDATE skald.nodes SET seen_at = seen_at - interval '1 minute'")
        eventually(lambda: self.sql("SELECT count(*) FROM skald.nodes") == "1")
        self.assertEqual(self.sql("SELECT leased_until > now() + interval '50 minutes' FROM skald.outbox"), "t")
        self.assertEqual(two.work(POLL).json["work"], [])

        self.assertEqual(two.fail(command)["outcome"], "applied")
        self.assertNotEqual(two.fail(command)["outcome"], "applied")
        again = two.take("rooms")
        self.assertEqual((again["id"], again["attempt"]), (command["id"], 2))

    def test_a_lease_runs_out_while_its_node_is_paused_and_a_late_success_counts(self):
        one, two = self.start(2)
        one.send(booking("t"))
        command = lease(one, "1s")
        eventually(lambda: self.sql("SELECT count(*) FROM skald.outbox WHERE leased_until > now() OR attempt > 1") != "0")
        one.process.send_signal(signal.SIGSTOP)
        self.assertEqual(two.take("rooms")["attempt"], 2)
        one.process.send_signal(signal.SIGCONT)
        self.assertEqual(one.answer(command, "RoomHeld")["outcome"], "applied")
        self.assertEqual(two.trip("t")["state"], "Waiting")

    def test_an_undo_waits_for_the_lease_that_another_node_granted(self):
        one, two, three = self.start(3)
        one.send(booking("t"))
        command = lease(one, "1h")
        repair = {"action": "compensate", "state": "Cancelled", "reason": "test"}
        self.assertEqual(two.ask("POST", "/v1/sagas/Trip/instances/t/repair", repair).status, 200)
        self.recorded(1)
        for node in self.nodes:
            self.assertEqual(node.work(POLL).json["work"], [])
        three.answer(command, "RoomHeld")
        undo = two.take("rooms")
        self.assertEqual((undo["type"], undo["undoes"]), ("FreeRoom", command["id"]))

    def test_a_result_at_another_node_makes_room_under_the_cap(self):
        one, two = self.start(2, "[services.rooms]\nconcurrency = 1")
        one.send([booking("a"), booking("b")])
        two.answer(lease(one, "1h"), "RoomHeld")
        self.assertEqual(lease(one, "1h")["key"], "b")

    def test_the_commands_and_timers_of_a_killed_node_go_to_another(self):
        (one,) = self.start(1)
        one.send([booking("a", patience="1s"), booking("b")])
        one.answer(one.work(POLL | {"max": 1, "wait": "50s"}).json["work"][0], "RoomHeld")
        one.stop(signal.SIGKILL)
        two = self.node().start()
        self.assertEqual(two.take("bank")["key"], "a")
        self.assertEqual([(command["key"], command["attempt"]) for command in [two.take("rooms")]], [("b", 1)])

    def test_one_node_at_a_time_serves_a_subscriber_and_streams_see_all_nodes(self):
        subscriber = self.subscriber()
        one, two = self.start(2, subscriber.config)
        stream = one.connect()
        self.addCleanup(stream.close)
        stream.request("GET", "/v1/events", headers={"Accept": "text/event-stream"})
        lines = stream.getresponse()
        eventually(lambda: self.sql("SELECT count(*) FROM skald.cursors") == "1")
        finish("a", one, two)
        self.assertIn(b'"id":"a"', next(line for line in lines if line.startswith(b"data:")))
        finish("b", two, one)
        eventually(lambda: self.sql("SELECT encode(after, 'escape') FROM skald.cursors") == "2")
        for key, leaving, staying in (("c", one, two), ("d", two, one)):
            leaving.stop()
            finish(key, staying, staying)
            eventually(lambda: key in subscriber.keys())
            leaving.start()
        self.assertEqual(subscriber.keys(), ["a", "b", "c", "d"])

    def test_versions_are_deployed_activated_migrated_and_retired_at_any_node(self):
        one, two, three = self.start(3)
        self.assertEqual(skald("deploy", HERE / "door_v1.saga", "--server", one.url).returncode, 0)
        self.assertEqual(two.send(about("Locked", "a")).json["instances"][0]["state"], "Shut")
        # A node that has missed a deployment learns of it before it answers.
        three.process.send_signal(signal.SIGSTOP)
        self.assertEqual(skald("deploy", HERE / "door_v2.saga", "--server", two.url).returncode, 0)
        self.assertEqual(one.send(about("Locked", "b")).json["instances"][0]["state"], "Bolted")
        threading.Timer(0.05, three.process.send_signal, [signal.SIGCONT]).start()
        self.assertEqual(three.send(about("Unlocked", "b")).json["instances"][0]["state"], "Ajar")

        self.assertEqual(skald("activate", "Door", 1, "--server", three.url).returncode, 0)
        self.assertEqual(one.send(about("Locked", "c")).json["instances"][0]["state"], "Shut")
        self.assertEqual(skald("activate", "Door", 2, "--server", one.url).returncode, 0)
        self.assertIn("2 of its instances", skald("retire", "Door", 1, "--server", two.url).stderr)
        self.assertEqual(skald("migrate", "Door", "--to", 2, "--server", three.url).returncode, 0)
        self.assertEqual(skald("retire", "Door", 1, "--server", two.url).returncode, 0)
        self.assertEqual([item["state"] for item in every(one, "/v1/sagas/Door/instances")], ["Bolted", "Ajar", "Bolted"])

    def test_another_node_finishes_the_migration_of_one_that_is_gone(self):
        one, two = self.start(2, sagas=(HERE / "door_v1.saga",))
        one.send([about("Locked", f"d{number}") for number in range(3000)])
        self.assertEqual(skald("deploy", HERE / "door_v2.saga", "--server", two.url).returncode, 0)
        self.assertLess(one.ask("POST", "/v1/sagas/Door/migrations", {"to": 2}).status, 300)
        one.stop()
        eventually(lambda: self.sql("SELECT count(*) FROM skald.instances WHERE version = 2") == "3000")
        self.assertEqual(self.sql("SELECT max(revision) FROM skald.instances"), "2")


if __name__ == "__main__":
    unittest.main()
