import json
import unittest

from shop import ShopTest
from skald_server import eventually

SECRET = "alice@example.org"


def on_disk(server, text):
    return [file.name for file in server.data.iterdir() if text.encode() in file.read_bytes()]


class EraseTest(ShopTest):
    def test_no_byte_is_left_in_any_file(self):
        server = self.serve()
        server.finish("before", "kept-1")
        headers = {"from": SECRET}
        server.send({"type": "Placed", "id": "place a", "data": {"id": "a", "note": SECRET}, "headers": headers})
        charge = server.take("pay")
        # Enough to spill to rows of their own, and one that takes many pages.
        for number in range(40):
            server.tell("Noted", "a", note=SECRET * (5000 if number == 0 else 1))
        self.assertEqual(server.tell("Closed", "a", "too soon", note=SECRET)["outcome"], "rejected")
        server.hand_in(charge, receipt=[SECRET])
        server.hand_in(charge, receipt=SECRET)
        server.tell("Closed", "a")
        self.assertIn("still delivering Ship", server.cli("erase", "Order", "a", "--reason", "asked", "--force").stderr)
        server.hand_in(server.take("post"))
        server.finish("after", "kept-2")
        server.ok("POST", "/v1/backups")
        history = list(server.items("/v1/sagas/Order/instances/a/history"))
        self.assertIn("backup.tmp", on_disk(server, SECRET))
        self.assertEqual(len(list(server.items("/v1/dead-letters"))), 2)

        self.assertEqual(server.cli("erase", "Order", "a", "--reason", "asked").returncode, 0)

        self.assertEqual(on_disk(server, SECRET), [])
        self.assertEqual(server.order("after")["data"]["note"], "kept-2")
        self.assertTrue(server.order("a")["erased"])
        self.assertEqual([event["data"].get("note") for event in server.items("/v1/events")], ["kept-1", None, "kept-2"])
        self.assertEqual(list(server.items("/v1/dead-letters")), [])
        *earlier, erasure = server.items("/v1/sagas/Order/instances/a/history")
        self.assertEqual(earlier, history)
        self.assertEqual((erasure["message"], erasure["reason"]), ("operator erase", "asked"))
        for repeat in ("place a", "another id"):
            self.assertEqual(server.tell("Placed", "a", repeat, note=SECRET)["outcome"], "duplicate")
        self.assertEqual(server.hand_in(charge, receipt=SECRET)["outcome"], "duplicate")
        self.assertEqual(on_disk(server, SECRET), [])
        self.assertEqual(server.tell("Counted", "a")["outcome"], "rejected")

    def test_an_unanswered_call_needs_force_and_its_late_success_is_kept(self):
        server = self.serve()
        server.tell("Placed", "a", note=SECRET, patience="10ms")
        eventually(lambda: server.keys("only=unanswered") == ["a"])
        server.hand_in(server.take("pay"))
        self.assertEqual(server.order("a")["state"], "Cancelled")
        self.assertIn("never answered", server.cli("erase", "Order", "a", "--reason", "asked").stderr)
        self.assertEqual(server.cli("erase", "Order", "a", "--reason", "asked", "--force", "--no-scrub").returncode, 0)
        self.assertNotEqual(on_disk(server, SECRET), [])
        self.assertEqual(server.cli("scrub").returncode, 0)
        self.assertEqual(on_disk(server, SECRET), [])

        [charge] = server.order("a")["unanswered"]
        self.assertEqual(server.hand_in(charge, receipt="r-1")["error"]["code"], "erased")
        self.assertEqual(server.hand_in(charge, receipt="r-1")["outcome"], "duplicate")
        self.assertEqual([letter["message"]["data"] for letter in server.items("/v1/dead-letters")], [{"receipt": "r-1"}])
        self.assertEqual(server.keys("only=unanswered"), [])

    def test_retention_waits_for_what_is_owed_and_then_scrubs(self):
        server = self.serve(config='[retention]\nerase_after = "1s"\nscrub_after = "1s"\nsagas = ["order"]\n')
        server.tell("Placed", "owing", note="owed")
        server.hand_in(server.take("pay"), receipt="r")
        server.tell("Closed", "owing")
        ship = server.take("post")
        server.finish("done", SECRET)
        server.tell("Placed", "running", note="in use")

        eventually(lambda: server.order("done").get("erased") and not on_disk(server, SECRET))
        self.assertEqual([server.order(key)["data"]["note"] for key in ("owing", "running")], ["owed", "in use"])
        server.hand_in(ship)
        eventually(lambda: server.order("owing").get("erased"))
        last = json.loads(server.cli("audit").stdout.splitlines()[-1])
        self.assertEqual((last["key"], last["actor"], last["reason"]), ("owing", "system", "retention of 1s"))


if __name__ == "__main__":
    unittest.main()
