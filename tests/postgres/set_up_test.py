"""What a server makes of the database that it is given."""

import subprocess
import unittest

from fleet import FleetTest, postgres
from postgres_server import PASSWORD, Postgres, free_port, program
from skald_server import booking, eventually, skald


class SetUp(FleetTest):
    def refused(self, url):
        text = self.refusal(f'store = "{url}"')
        self.assertNotIn(PASSWORD, text)
        return text

    def test_a_bad_url_is_refused_without_showing_the_password(self):
        host = f"127.0.0.1:{postgres().port}"
        for url, cause in [
            (f"mysql://skald:{PASSWORD}@{host}/shop", "skald.toml:1: `store` must start with postgresql://"),
            (f"postgresql://skald:a@{PASSWORD}@{host}/shop", "`%40`"),
            (f"postgresql://skald:a/{PASSWORD}@{host}/shop", "`%2F`"),
            (f"postgresql://skald:%{PASSWORD}@{host}/shop", "`%25`"),
            (self.url + "?sslmod=require", "the names of its parameters"),
            (self.url.replace(PASSWORD, PASSWORD + "!"), "password authentication failed"),
            (postgres().url("absent"), 'database "absent" does not exist'),
            (postgres().url(port=free_port()), "Connection refused"),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, self.refused(url))

    def test_foreign_tables_and_another_format_are_refused(self):
        self.sql("CREATE SCHEMA skald; CREATE TABLE skald.poems(line text)")
        self.assertIn("another program's tables", self.refused(self.url))
        self.sql("DROP TABLE skald.poems")
        self.node().start().stop()
        self.sql("UPDATE skald.engine SET format = 2")
        self.assertIn("store format 2, but this Skald reads format 1", self.refused(self.url))

    def test_a_server_with_fsync_off_is_refused(self):
        def change(statement, fsync):
            self.sql(statement)
            self.sql("SELECT pg_reload_conf()")
            eventually(lambda: self.sql("SHOW fsync") == fsync)

        self.addCleanup(change, "ALTER SYSTEM RESET fsync", "on")
        change("ALTER SYSTEM SET fsync = off", "off")
        self.assertIn("`fsync = off`", self.refused(self.url))

    def test_commits_are_synchronous_whatever_the_database_says_and_need_only_a_schema(self):
        self.sql(f"ALTER DATABASE {self.database} SET synchronous_commit = off")
        self.sql(f"CREATE ROLE tenant LOGIN PASSWORD '{PASSWORD}'; CREATE SCHEMA skald AUTHORIZATION tenant")
        self.url = self.url.replace("skald:", "tenant:")
        node = self.node().start()
        self.sql("ALTER TABLE skald.instances ADD CHECK (current_setting('synchronous_commit') = 'on')")
        self.assertEqual(node.send(booking("t")).verdict, "200 applied")
        self.assertFalse((node.folder / "data").exists())
        self.assertRaisesRegex(RuntimeError, "append-only", self.sql, "DELETE FROM skald.audit")

    def test_a_node_answers_503_while_it_cannot_connect_and_then_carries_on(self):
        node = self.node().start()
        node.send(booking("a"))
        postgres().sql(f"ALTER DATABASE {self.database} ALLOW_CONNECTIONS false")
        postgres().sql(f"SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = '{self.database}'")
        self.assertEqual(node.send(booking("b")).verdict, "503 store_unavailable")
        self.assertEqual(node.get("/healthz").status, 503)
        postgres().sql(f"ALTER DATABASE {self.database} ALLOW_CONNECTIONS true")
        eventually(lambda: node.get("/healthz").status == 200 and node.send(booking("b", id="m")).status == 200)
        self.assertEqual([node.take("rooms")["key"] for _ in "ab"], ["a", "b"])
        self.assertTrue(node.lines("store trouble"))
        self.assertNotIn(PASSWORD, node.log())

    def test_nodes_follow_a_synchronous_standby_that_is_promoted(self):
        primary = self.enterContext(Postgres())
        standby = self.enterContext(Postgres(primary))
        primary.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
        primary.sql("SELECT pg_reload_conf()")
        eventually(lambda: primary.sql("SELECT sync_state FROM pg_stat_replication") == "sync")
        self.url = standby.url().replace("/postgres", f",127.0.0.1:{primary.port}/postgres")
        one, two = self.node().start(), self.node().start()
        one.send([booking("a"), booking("b", id="m")])
        hold = two.take("rooms")

        primary.crash()
        standby.sql("SELECT pg_promote()")
        eventually(lambda: all(node.get("/healthz").status == 200 for node in self.nodes))
        self.assertEqual(two.send(booking("b", id="m")).verdict, "200 duplicate")
        self.assertEqual(one.answer(hold, "RoomHeld")["outcome"], "applied")
        self.assertEqual(one.take("rooms")["key"], "b")

    def test_backups_and_scrubs_are_left_to_postgresql_and_erasing_works(self):
        node = self.node().start()
        node.send(booking("t", note="private"))
        node.answer(node.take("rooms"), "Declined")
        self.assertIn("pg_dump", skald("backup", self.folder / "copy", "--server", node.url).stderr)
        self.assertIn("VACUUM FULL", skald("scrub", "--server", node.url).stderr)
        erased = skald("erase", "Trip", "t", "--reason", "asked", "--server", node.url)
        self.assertEqual(erased.returncode, 0, erased.stderr)
        self.assertIn("VACUUM FULL", erased.stdout + erased.stderr)
        self.assertEqual(self.sql("SELECT count(*) FROM skald.instances WHERE position('private' IN body) > 0"), "0")
        self.assertEqual(node.get("/v1/events").json["items"][0]["data"], {})

    def test_a_restored_dump_makes_no_id_that_the_lost_database_made(self):
        def undo_at(node):
            repair = {"action": "compensate", "state": "Cancelled", "reason": "test"}
            node.ask("POST", "/v1/sagas/Trip/instances/t/repair", repair)
            return node.take("rooms")

        node = self.node().start()
        node.send(booking("t"))
        node.answer(node.take("rooms"), "RoomHeld")
        dump = subprocess.run([program("pg_dump"), "--schema=skald", self.url], capture_output=True, check=True).stdout
        lost = undo_at(node)

        self.url = postgres().url(postgres().new_database())
        restore = [program("psql"), "-Xq", "--set=ON_ERROR_STOP=1", self.url]
        subprocess.run(restore, input=dump, capture_output=True, check=True)
        again = undo_at(self.node().start())
        self.assertEqual(again["undoes"], lost["undoes"])
        self.assertNotEqual(again["id"], lost["id"])


if __name__ == "__main__":
    unittest.main()
