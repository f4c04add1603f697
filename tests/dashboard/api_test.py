"""The routes that the dashboard reads."""

import json
import unittest

from skald_server import TRIP, ServerTest, about, booking, eventually, skald


class Routes(ServerTest):
    def start_payment(self, server, key):
        server.send(booking(key))
        server.answer(server.take("rooms"), "RoomHeld")
        server.send(about("TripApproved", key))
        return server.take("bank")

    def test_a_parent_and_its_child_stay_linked_after_both_have_finished(self):
        server = self.serve()
        for key in ("t", "u"):
            server.answer(self.start_payment(server, key), "Charged")
            eventually(lambda: server.trip(key)["status"] == "succeeded")
        server.stop()
        server.start()
        self.assertEqual([(each["saga"], each["key"]) for each in server.trip("t", "/children")["items"]], [("Payment", "t")])
        self.assertEqual(server.get("/v1/sagas/Payment/instances/u/parent").json["parent"]["key"], "u")
        self.assertEqual(server.trip("t", "/parent"), {"parent": None})
        self.assertEqual(server.get("/v1/sagas/Trip/instances/none/children").verdict, "404 not_found")

    def test_an_id_that_only_looks_like_the_parents_makes_no_child(self):
        server = self.serve()
        self.start_payment(server, "t")
        real = server.get("/v1/sagas/Payment/instances/t/history").json["items"][0]["messageId"]
        server.send({"type": "Pay", "id": real[:-4] + "ffff", "data": {"payment": "other"}})
        self.assertEqual([each["key"] for each in server.trip("t", "/children")["items"]], ["t"])
        self.assertEqual(server.get("/v1/sagas/Payment/instances/other/parent").json, {"parent": None})

    def test_a_reader_is_sent_no_payload(self):
        made = {role: self.make_token(role + "er", "--role", role) for role in ("read", "inspect", "operate")}
        server = self.serve("".join(section for _, section in made.values()))
        server.token = made["operate"][0]
        server.send(booking("t", note="secret", headers={"note": "secret"}))
        server.fail(server.take("rooms"), transient=False)
        server.send([booking("u", patience="secret")])
        letters = [f"/v1/dead-letters/{each['id']}" for each in server.get("/v1/dead-letters").json["items"]]
        self.assertEqual(len(letters), 2)
        for target in ["/v1/sagas/Trip/instances/t", "/v1/dead-letters", *letters]:
            self.assertIn("secret", server.get(target, token=made["inspect"][0]).text)
            hidden = server.get(target, token=made["read"][0]).text
            self.assertIn('"withheld":true', hidden)
            self.assertNotIn("secret", hidden)
        as_reader = ["--server", server.url, "--token", made["read"][0]]
        for command in (["show", "Trip", "t"], ["dead-letters", "show", letters[0].split("/")[-1]]):
            self.assertIn("needs the role `inspect`", skald(*command, *as_reader).stdout)
        self.assertNotIn("secret", server.get("/v1/dead-letter-groups", token=made["read"][0]).text)
        self.assertEqual(server.get("/v1/me", token=made["inspect"][0]).json, {"actor": "inspecter", "roles": ["read", "inspect"]})

    def test_a_stored_version_has_the_table_of_its_source(self):
        tables = json.loads(skald("table", TRIP, "--format", "json").stdout)["sagas"]
        server = self.serve()
        self.assertIn(server.get("/v1/sagas/Trip/versions/1/table").json, tables)
        self.assertEqual(server.get("/v1/sagas/Trip/versions/2/graph").verdict, "404 not_found")

    def test_totals_and_statistics_count_what_happened(self):
        server = self.serve()
        server.send([booking("t"), booking("u")])
        server.answer(server.take("rooms"), "RoomHeld")
        totals = server.get("/v1/totals").json
        self.assertEqual([(each["state"], each["manual"], each["count"]) for each in totals["instances"]], [("Holding", False, 1), ("Waiting", True, 1)])
        self.assertEqual([(each["service"], each["depth"]) for each in totals["queues"]], [("rooms", 1)])
        recent = lambda: server.get("/v1/statistics").json["recent"]
        eventually(lambda: sum(each["steps"] for each in recent()) == 3)
        self.assertEqual((sum(each["started"] for each in recent()), recent()[-1]["queueDepth"]), (2, 1))


unittest.main()
