"""Usage: completion.py SKALD

Types into bash, zsh and fish on a terminal, presses Tab, and reads the line that results.
"""

import os
import pty
import re
import select
import shutil
import signal
import tempfile
import unittest
from pathlib import Path

from skald_server import SKALD, skald

CASES = {
    "skald veri": "skald verify",
    "skald dead-letters rep": "skald dead-letters replay",
    "skald graph order.saga --form": "skald graph order.saga --format",
    "skald graph order.saga --format b": "skald graph order.saga --format bpmn",
    "skald graph --format=b": "skald graph --format=bpmn",
    "skald graph --format dot or": "skald graph --format dot order.saga",
    "skald fmt --check order.saga tw": "skald fmt --check order.saga two words.saga",
    "skald run order.saga --data o": "skald run order.saga --data old/",
    "skald show or": "skald show or",
    "skald completion z": "skald completion zsh",
}


class Completion(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "old").mkdir()
        (self.folder / "order.saga").touch()
        (self.folder / "two words.saga").touch()

    def start(self, *command):
        program = shutil.which(command[0])
        self.assertTrue(program, f"{command[0]} is not installed")
        path = f"{Path(SKALD).resolve().parent}:{os.environ['PATH']}"
        child, self.terminal = pty.fork()
        if child == 0:
            os.chdir(self.folder)
            os.execve(program, command, {"PATH": path, "HOME": str(self.folder), "TERM": "dumb", "LC_ALL": "C.UTF-8"})
        self.addCleanup(lambda: (os.kill(child, signal.SIGKILL), os.waitpid(child, 0), os.close(self.terminal)))

    def read_until(self, pattern):
        seen = ""
        while not (found := re.search(pattern, seen, re.DOTALL)):
            self.assertTrue(select.select([self.terminal], [], [], 120)[0], seen)
            seen += os.read(self.terminal, 4096).decode(errors="replace")
        return found

    def check(self, setup):
        # Control keys mean nothing until the shell's line editor has the terminal, which its prompt shows.
        os.write(self.terminal, f"{setup}\n".encode())
        self.read_until("READYY")
        for typed, completed in CASES.items():
            # After Tab, `echo` is put before the line, so that it prints its words.
            os.write(self.terminal, f"{typed}\t\x01echo BEGIN''S \x05 END''S\n".encode())
            self.assertEqual(self.read_until("BEGINS (.*) ENDS.*READYY")[1].rstrip("/"), completed.rstrip("/"))

    def test_bash(self):
        self.start("bash", "--norc", "--noprofile", "-i")
        self.check("source <(skald completion bash); PS1=READY''Y")

    def test_zsh(self):
        self.start("zsh", "--no-rcs", "-i")
        self.check("bindkey -e; autoload compinit; compinit -u -D; source <(skald completion zsh); PS1=READY''Y")

    def test_zsh_from_its_function_path(self):
        (self.folder / "old/_skald").write_text(skald("completion", "zsh").stdout)
        self.start("zsh", "--no-rcs", "-i")
        self.check("bindkey -e; fpath+=($PWD/old); autoload compinit; compinit -u -D; PS1=READY''Y")

    def test_fish(self):
        self.start("fish", "--no-config", "--private", "-i")
        self.check("fish_default_key_bindings; skald completion fish | source; function fish_prompt; echo READY''Y; end")

    def test_every_command_and_flag_of_the_help_is_offered(self):
        def offered(*words):
            return {line.split("\t")[0] for line in skald("__complete", *words).stdout.splitlines()[1:]}

        commands = set(re.findall(r"^  ([a-z][a-z-]+)  ", skald("--help").stdout, re.MULTILINE))
        self.assertGreater(len(commands), 20)
        self.assertEqual(offered(""), commands)
        for command in commands:
            flags = re.findall(r"^  (?:-\w,)?(--[a-z-]+)", skald(command, "--help").stdout, re.MULTILINE)
            self.assertEqual(offered(command, "--"), set(flags), command)


if __name__ == "__main__":
    unittest.main()
