import shutil
import unittest
from concurrent.futures import ThreadPoolExecutor

from shop import ShopTest


class BackupTest(ShopTest):
    def back_up(self, server):
        file = self.folder / "backup.db"
        result = server.cli("backup", file)
        self.assertEqual(result.returncode, 0, result.stderr)
        return file

    def restore(self, file, name):
        (self.folder / name / "data").mkdir(parents=True)
        shutil.copy(file, self.folder / name / "data" / "skald.db")
        return self.serve(name)

    def test_a_backup_under_load_holds_one_moment(self):
        server = self.serve()
        server.tell("Placed", "counter")
        server.hand_in(server.take("pay"), receipt="r")
        for _ in range(6):
            server.tell("Noted", "counter", note="x" * 1_000_000)
        server.tell("Counted", "counter")
        with ThreadPoolExecutor() as pool:
            backup = pool.submit(self.back_up, server)
            while not backup.done():
                self.assertEqual(server.tell("Counted", "counter")["outcome"], "applied")
        file = backup.result()
        self.assertEqual(file.stat().st_mode & 0o777, 0o600)
        self.assertFalse((server.data / "backup.tmp").exists())
        self.assertIn("File exists", server.cli("backup", file).stderr)

        restored = self.restore(file, "restored")
        counted = [record for record in restored.items("/v1/audit") if record["message"] == "Counted"]
        self.assertGreater(len(counted), 0)
        self.assertEqual(restored.order("counter")["data"]["count"], len(counted))
        self.assertEqual(restored.order("counter")["data"]["notes"], ["x" * 1_000_000] * 6)

    def test_open_calls_keep_their_ids_and_later_ones_never_repeat(self):
        server = self.serve()
        server.tell("Placed", "a", "place a")
        charge = server.take("pay")
        file = self.back_up(server)

        def go_on(server):
            server.hand_in(charge, receipt="r")
            server.tell("Closed", "a")
            server.tell("Placed", "b")
            return server.take("post"), server.take("pay")

        lost = go_on(server)
        seen = [*lost]
        for name in ("first", "second"):
            restored = self.restore(file, name)
            self.assertEqual(restored.tell("Placed", "a", "place a")["outcome"], "duplicate")
            self.assertEqual(restored.take("pay")["id"], charge["id"])
            seen += go_on(restored)
            for call in lost:
                self.assertEqual(restored.hand_in(call)["error"]["code"], "unknown_call")
            restored.stop()
            self.assertEqual(restored.start().hand_in(seen[-2])["outcome"], "applied")
        self.assertEqual(len({call["id"] for call in seen}), 6)
        self.assertEqual(len({ship["data"]["tracking"] for ship in seen[::2]}), 3)

    def test_only_the_latest_backup_can_be_fetched(self):
        server = self.serve()
        older, newer = (server.ok("POST", "/v1/backups")["id"] for _ in range(2))
        for name in (older, "skald.db"):
            self.assertEqual(server.get(f"/v1/backups/{name}").status, 404)
        self.assertEqual(server.get(f"/v1/backups/{newer}?offset=-1").status, 400)
        self.assertEqual(server.get(f"/v1/backups/{newer}?offset={2**63}").body, b"")


if __name__ == "__main__":
    unittest.main()
