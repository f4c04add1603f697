"""Usage: run_transcript.py SKALD TRANSCRIPT [--update]

A transcript is a shell session: `$ ` starts a command, `> ` continues it, `# ` is a comment, and what follows a command
is its output, then `[exit N]` unless that is 0. It runs in a scratch folder with copies of files/ and of the samples'
sagas. `serve ARGUMENTS` starts `skald run` on a free port and sets SKALD_SERVER; `stop` ends it.
Times, ports and generated ids are masked. --update rewrites the output in the transcript.
"""

import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
END = "@@end-of-command"
PRELUDE = r"""
exec 2>&1
set -o pipefail
serve() {
  rm -f ready && mkfifo ready
  skald run "$@" --listen 127.0.0.1:0 >ready 2>server.log &
  server=$!
  read -r _ _ SKALD_SERVER <ready || cat server.log
  export SKALD_SERVER
}
stop() { kill "$server" && wait "$server"; }
trap 'jobs -p | xargs --no-run-if-empty kill; wait' EXIT
"""
MASKS = [
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z", "YYYY-MM-DDThh:mm:ssZ"),
    (r"127\.0\.0\.1:(?!7420\b)\d+", "127.0.0.1:PORT"),
    (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"),
]


def parse(transcript):
    """Gives the text before each command's output, and the command."""
    steps, comments = [], ""
    for line in transcript.splitlines(keepends=True):
        if line.startswith("$ "):
            steps.append([comments + line, line[2:]])
            comments = ""
        elif line.startswith("> "):
            steps[-1] = [steps[-1][0] + line, steps[-1][1] + line[2:]]
        elif line.startswith("# "):
            comments += line if comments or not steps else "\n" + line
    return steps


def run(skald, steps):
    script = PRELUDE + "".join(f'{command}echo "{END} $?"\n' for _, command in steps)
    environment = {"PATH": f"{skald.parent}:{os.environ['PATH']}", "TERM": "xterm", "LC_ALL": "C.UTF-8"}
    with tempfile.TemporaryDirectory() as scratch:
        for source in [*HERE.glob("files/*"), *HERE.parent.parent.glob("samples/*/*.saga")]:
            shutil.copy(source, scratch)
        session = subprocess.run(
            ["bash", "-c", script], cwd=scratch, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
        )
    output = session.stdout.decode(errors="backslashreplace")
    for pattern, mask in MASKS:
        output = re.sub(pattern, mask, output)
    results = re.findall(rf"(.*?){END} (\d+)\n", output, re.DOTALL)
    if len(results) != len(steps):
        sys.exit(f"the session ended early:\n{output}")
    return "".join(
        heading + text + ("" if status == "0" else f"[exit {status}]\n")
        for (heading, _), (text, status) in zip(steps, results)
    )


def main(skald, path, *flags):
    expected = Path(path).read_text()
    actual = run(Path(skald).resolve(), parse(expected))
    if "--update" in flags:
        Path(path).write_text(actual)
    elif actual != expected:
        sys.exit("".join(difflib.unified_diff(expected.splitlines(True), actual.splitlines(True), path, "actual")))


if __name__ == "__main__":
    main(*sys.argv[1:])
