"""Usage: new_project.py SKALD

Makes projects, and runs the commands that their README gives.
"""

import json
import os
import re
import sqlite3
import subprocess
import sys
import unittest
from contextlib import closing
from pathlib import Path

from skald_server import SKALD, ServerTest, skald


class NewProject(ServerTest):
    def make(self, name, *flags):
        result = skald("new", self.folder / name, *flags)
        self.assertEqual(result.returncode, 0, result.stderr)
        return self.folder / name

    def run_block(self, project, index, server=""):
        block = re.findall(r"```sh\n(.*?)```", (project / "README.md").read_text(), re.DOTALL)[index]
        environment = os.environ | {"PATH": f"{Path(SKALD).resolve().parent}:{os.environ['PATH']}", "SKALD_SERVER": server}
        result = subprocess.run(["sh", "-ec", block], cwd=project, env=environment, capture_output=True, text=True)
        self.assertEqual((result.returncode, result.stderr), (0, ""), result.stdout)
        return result.stdout

    def test_it_passes_every_check_whatever_its_name(self):
        for name, stem in [("travel-booking", "travel_booking"), ("été 2", "été2"), ("x" * 100, "x" * 100)]:
            with self.subTest(name):
                project = self.make(name)
                self.assertTrue((project / f"specs/processes/{stem}.md").is_file())
                self.assertIn("5 tests passed", self.run_block(project, 2))

    def test_it_runs_with_its_worker(self):
        project = self.make("scaffold-shop")
        url = self.serve(sagas=[project / "scaffold_shop.saga"]).url
        command = [sys.executable, "worker/worker.py", "worker.db", "inventory", "payments"]
        worker = self.enterContext(subprocess.Popen(command, cwd=project, env=os.environ | {"SKALD_SERVER": url}, stdout=subprocess.DEVNULL))
        self.addCleanup(worker.kill)
        self.run_block(project, 1, url)
        states = [json.loads(skald("show", "ScaffoldShop", key, "--json", "--server", url).stdout)["state"] for key in "12"]
        self.assertEqual(states, ["Completed", "Declined"])
        with closing(sqlite3.connect(project / "worker.db")) as database:
            self.assertEqual(database.execute("SELECT id FROM reservations").fetchall(), [("1",)])
            self.assertEqual(database.execute("SELECT id, amount FROM charges").fetchall(), [("1", "25")])

    def test_hidden_files_are_left_alone(self):
        (self.folder / "repo/.git").mkdir(parents=True)
        (self.folder / "repo/.gitignore").write_text("mine\n")
        project = self.make("repo", "--saga", "Checkout")
        self.assertEqual((project / ".gitignore").read_text(), "mine\n")
        self.assertIn("saga Checkout version 1", (project / "checkout.saga").read_text())


if __name__ == "__main__":
    unittest.main()
