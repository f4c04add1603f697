import random
import signal
import unittest
from concurrent.futures import ThreadPoolExecutor

from postgres_server import Postgres
from returns import EXAMPLES, RETURNS, STORIES, observe, request, run_of, runs, stories
from skald_server import Server, ServerTest, eventually, skald


class TwoNodes(ServerTest):
    def node(self, name, database):
        (self.folder / name).mkdir()
        server = Server(self.folder / name, f'store = "{database.url()}"\n[choreographies]\nmax_messages = 100')
        self.addCleanup(lambda: server.process and server.stop(signal.SIGKILL))
        return server.start()

    def test_any_node_takes_and_shows_any_run(self):
        database = self.enterContext(Postgres())
        nodes = [self.node(name, database) for name in "ab"]
        self.assertEqual(skald("deploy", RETURNS, SKALD_SERVER=nodes[0].url).returncode, 0)
        shuffled = random.Random(1).sample(EXAMPLES * 2, 2 * len(EXAMPLES))
        with ThreadPoolExecutor(4) as pool:
            answers = pool.map(lambda index: observe(nodes[index % 2], shuffled[index]).status, range(len(shuffled)))
        self.assertEqual(set(answers), {200})

        alone = self.serve(sagas=(RETURNS,))
        observe(alone, EXAMPLES)
        for node in nodes:
            self.assertEqual(stories(node), STORIES)
            self.assertEqual([run_of(node, run["id"]) for run in runs(node)], [run_of(alone, run["id"]) for run in runs(alone)])
            self.assertEqual(node.get("/v1/choreographies").json, alone.get("/v1/choreographies").json)
            self.assertEqual([run["key"] for run in runs(node, q="r-failed") + runs(node, status="overdue")], ["r-failed", "r-overdue"])
            self.assertEqual(node.get("/v1/choreographies/Returns/runs/none").verdict, "404 not_found")

        database.crash()
        self.assertEqual(observe(nodes[0], request("later")).verdict, "503 store_unavailable")
        database.start()
        eventually(lambda: observe(nodes[0], request("later")).status == 200)
        self.assertEqual(len(runs(nodes[1])), len(STORIES) + 1)

        observe(nodes[1], [request(f"m{number}") for number in range(300)])
        self.assertEqual(database.sql("SELECT count(*) FROM skald.observed_messages"), "100")
        self.assertEqual(nodes[0].get("/v1/choreographies/Returns").json["runs"]["total"], 100)

    def test_a_move_takes_the_observations_along(self):
        database = self.enterContext(Postgres())
        alone = self.serve(sagas=(RETURNS,))
        observe(alone, EXAMPLES)
        eventually(lambda: stories(alone) == STORIES)
        before = [run_of(alone, run["id"]) for run in runs(alone)]
        alone.stop()
        (self.folder / "target.toml").write_text(f'store = "{database.url()}"')
        moved = skald("move", "--data", self.folder / "data", "--config", self.folder / "target.toml")
        self.assertEqual(moved.returncode, 0, moved.stderr)
        node = self.node("a", database)
        self.assertEqual([run_of(node, run["id"]) for run in runs(node)], before)


unittest.main()
