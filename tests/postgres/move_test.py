"""`skald move`"""

import json
import subprocess
import unittest

from fleet import SHOP, FleetTest, every, postgres
from postgres_server import program
from skald_server import SKALD, TRIP, about, booking, eventually, skald

TRACE = "2c2bd0f2670df0689243f1d3b5206107"
LISTS = [
    "/v1/instances",
    "/v1/instances?status=failed",
    f"/v1/instances?trace={TRACE}",
    "/v1/sagas/Order/instances?reference=ref-o7",
    "/v1/sagas/Trip/instances/held/history",
    "/v1/events",
    "/v1/dead-letters",
    "/v1/versions",
]


def everything(server):
    seen = {target: every(server, target) for target in LISTS}
    seen["audit"] = [record | {"cursor": None} for record in every(server, "/v1/audit")]
    seen["survey"] = server.get("/v1/sagas/Survey/instances/s").json
    return seen


class Move(FleetTest):
    def setUp(self):
        super().setUp()
        (self.folder / "target.toml").write_text(f'store = "{self.url}"')
        self.command = ["move", "--data", self.folder / "data", "--config", self.folder / "target.toml"]

    def refused(self):
        result = skald(*self.command)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        return result.stderr

    def test_everything_arrives_and_goes_on(self):
        subscriber = self.subscriber()
        old = self.serve(subscriber.config, sagas=(TRIP, SHOP))
        old.send(booking("ended"))
        old.answer(old.take("rooms"), "Declined")
        old.send(booking("held", id="m-1", traceparent=f"00-{TRACE}-99d09305e7580d87-01"))
        hold = old.take("rooms")
        self.assertEqual(old.send(about("TripApproved", "held")).status, 409)
        self.assertEqual(old.send(about("TripApproved", "early")).verdict, "200 deferred")
        old.send([about("Ordered", f"o{number}") for number in range(1200)])
        old.send({"type": "Surveyed", "data": {"id": "s", "count": 100}})
        eventually(subscriber.keys)
        before = everything(old)
        self.assertTrue(all(before.values()))
        self.assertIn("in use", self.refused())
        old.stop()

        moved = json.loads(skald(*self.command, "--json").stdout)
        self.assertEqual((moved["instances"], moved["commands"], moved["deadLetters"]), (1203, 1301, 1))
        self.assertIn("an earlier move seems to have finished", self.refused())
        new = self.node(subscriber.config, (TRIP, SHOP)).start()
        self.assertEqual(everything(new), before)
        self.assertEqual(new.send(booking("held", id="m-1")).verdict, "200 duplicate")
        self.assertEqual(new.take("rooms")["id"], hold["id"])
        self.assertEqual(new.answer(hold, "Declined")["outcome"], "applied")
        new.send(booking("early"))
        self.assertIn("TripApproved", [record["message"] for record in new.trip("early", "/history")["items"][1:]])
        eventually(lambda: "held" in subscriber.keys())
        self.assertEqual(subscriber.keys(), ["ended", "held"])

    def test_a_move_that_is_killed_leaves_nothing_and_can_be_repeated(self):
        old = self.serve()
        old.send(booking("t"))
        old.stop()
        self.node().start().stop()
        self.assertIn("already has Skald's data", self.refused())
        self.sql("DELETE FROM skald.definitions")

        # The move stops at the last table that it writes.
        shell = [program("psql"), "-XqAt", self.url]
        with subprocess.Popen(shell, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as blocker:
            print("BEGIN; LOCK skald.definitions IN SHARE MODE; SELECT 1;", file=blocker.stdin, flush=True)
            blocker.stdout.readline()
            with subprocess.Popen([SKALD, *self.command]) as move:
                eventually(lambda: postgres().sql("SELECT count(*) FROM pg_locks WHERE NOT granted") == "1")
                move.kill()
        self.assertEqual(self.sql("SELECT count(*) FROM skald.instances"), "0")
        self.assertIn("instances: 1,", skald(*self.command).stdout)
        self.assertEqual(self.node().start().take("rooms")["key"], "t")

    def test_it_needs_a_data_folder_and_a_store(self):
        self.assertIn("is not a data folder", self.refused())
        self.assertFalse((self.folder / "data").exists())
        (self.folder / "target.toml").write_text("")
        self.assertIn("has no `store`", self.refused())


if __name__ == "__main__":
    unittest.main()
