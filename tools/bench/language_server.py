"""Times each kind of request to `skald lsp` on a 2,000-line file. Usage: language_server.py SKALD"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

LINES = 2000
ROUNDS = 25
Json = dict[str, Any]

MESSAGES = """\
/// Step {n} of the order.
service depot{n} {{
  command Reserve{n} {{ orderId: string, lines: list<Line>, amount: decimal }}
    returns Reserved{n} {{ reference: string, fee: decimal }}
    rejects Refused{n} {{ reason: string }}
  command Release{n} {{ orderId: string, reference: string? }}
}}

"""

STATE = """\
  state Step{n} {{
    call Reserve{n} {{ orderId, lines, amount: total + lines.map(line => line.price * line.quantity).sum() }}
      undo Release{n} {{ orderId, reference: result?.reference }}

    on Reserved{n} reserved {{
      let fee = reserved.fee.round(2)
      if fee > 10 && !lines.isEmpty() {{ total += fee }}
      references.add("step {n}: ${{reserved.reference}}")
      goto {next}
    }}
    on Refused{n} refused {{ compensate to Cancelled because refused.reason }}
    after 30s {{ compensate to Cancelled }}
  }}

"""

HEAD = """\
type Line { sku: string, quantity: int, price: decimal }
event OrderSubmitted { orderId: string, lines: list<Line>, total: decimal }

saga Order {
  key orderId: string
  data { lines: list<Line>, total: decimal, references: list<string> }

  start on OrderSubmitted order { lines = order.lines  total = order.total  goto Step0 }

"""


def source() -> str:
    """One saga, so that the flow checks get no help from the file being split."""
    steps = LINES // (MESSAGES.count("\n") + STATE.count("\n")) + 1
    targets = [f"Step{n}" for n in range(1, steps)] + ["Completed"]
    messages = "".join(MESSAGES.format(n=n) for n in range(steps))
    states = "".join(STATE.format(n=n, next=target) for n, target in enumerate(targets))
    return f"{messages}{HEAD}{states}  success Completed\n  failure Cancelled\n}}\n// edit \n"


class Editor:
    def __init__(self, skald: str, path: Path) -> None:
        self.server = subprocess.Popen([skald, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.server.stdin and self.server.stdout
        self.input, self.output = self.server.stdin, self.server.stdout
        self.document: Json = {"uri": path.as_uri()}
        self.text = path.read_text()
        self.version = 0
        self.published: Json = {}
        self.request("initialize", {"rootUri": path.parent.as_uri(), "capabilities": {}})
        self.send({"method": "initialized", "params": {}})
        opened: Json = {**self.document, "languageId": "saga", "version": 0, "text": self.text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": opened}})

    def send(self, message: Json) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.input.flush()

    def receive(self, wanted: Callable[[Json], bool]) -> Json:
        while True:
            length = int(self.output.readline().split(b":")[1])
            self.output.readline()
            message: Json = json.loads(self.output.read(length))
            self.published = message.get("params", self.published)
            if wanted(message):
                return message

    def request(self, method: str, params: Json) -> Any:
        self.send({"id": 1, "method": method, "params": params})
        answer = self.receive(lambda message: "id" in message)
        if "error" in answer:
            sys.exit(f"{method}: {answer['error']['message']}")
        return answer["result"]

    def is_checked(self) -> bool:
        return self.version == self.published.get("version")

    def diagnostics(self) -> list[Json]:
        if not self.is_checked():
            self.receive(lambda _: self.is_checked())
        found: list[Json] = self.published["diagnostics"]
        return found

    def position(self, before: str) -> Json:
        """Just after the last place where the file has this text."""
        lines = self.text[: self.text.rindex(before) + len(before)].split("\n")
        return {"line": len(lines) - 1, "character": len(lines[-1])}

    def replace(self, old: str, new: str) -> None:
        end = self.position(old)
        start = {**end, "character": end["character"] - len(old)}
        self.text = new.join(self.text.rsplit(old, 1))
        self.version += 1
        change = {"range": {"start": start, "end": end}, "text": new}
        params = {"textDocument": {**self.document, "version": self.version}, "contentChanges": [change]}
        self.send({"method": "textDocument/didChange", "params": params})

    def type(self) -> None:
        """Gives the file a text that it has not had before."""
        self.replace("// edit ", "// edit 1")

    def ask(self, method: str, before: str = "", **params: Any) -> Any:
        place = {"position": self.position(before)} if before else {}
        return self.request(f"textDocument/{method}", {"textDocument": self.document, **place, **params})


def milliseconds(action: Callable[[], Any]) -> float:
    start = time.perf_counter()
    if not action():
        sys.exit("the server's answer was empty")
    return (time.perf_counter() - start) * 1000


def report(name: str, edited: list[float], unchanged: list[float]) -> None:
    rest = f"{statistics.median(unchanged):11.1f}" if unchanged else ""
    print(f"{name:<22}{statistics.median(edited):8.1f}{max(edited):9.1f}{rest}", flush=True)


def measure(editor: Editor, name: str, action: Callable[[], Any]) -> None:
    edited, unchanged = [], []
    for _ in range(ROUNDS):
        editor.type()
        edited.append(milliseconds(action))
        editor.diagnostics()
        unchanged.append(milliseconds(action))
    report(name, edited, unchanged)


def measure_all(editor: Editor) -> None:
    ask = editor.ask
    if editor.diagnostics():
        sys.exit("the file has diagnostics")
    print(f"{editor.text.count(chr(10))} lines; milliseconds straight after an edit, and on unchanged text")
    print(f"{'request':<22}{'median':>8}{'slowest':>9}{'unchanged':>11}")
    measure(editor, "complete a state", lambda: ask("completion", "goto ")["items"])
    measure(editor, "complete a message", lambda: ask("completion", "    on ")["items"])
    measure(editor, "complete a field", lambda: ask("completion", "because refused.")["items"])
    measure(editor, "complete a value", lambda: ask("completion", "total += ")["items"])
    measure(editor, "hover", lambda: ask("hover", "because refused."))
    measure(editor, "definition", lambda: ask("definition", "    call "))
    measure(editor, "references", lambda: ask("references", "amount: "))
    measure(editor, "highlights", lambda: ask("documentHighlight", "amount: "))
    measure(editor, "rename", lambda: ask("rename", "amount: ", newName="gross"))
    measure(editor, "document symbols", lambda: ask("documentSymbol"))
    measure(editor, "workspace symbols", lambda: editor.request("workspace/symbol", {"query": "step"}))
    measure(editor, "semantic tokens", lambda: ask("semanticTokens/full"))
    measure(editor, "formatting", lambda: ask("formatting") is not None)
    measure(editor, "diagram", lambda: editor.request("skald/diagram", {"textDocument": editor.document})["dot"])
    editor.replace("compensate to Cancelled because", "goto Cancelled because")
    place = editor.position("goto Cancelled")
    measure(editor, "quick fixes", lambda: ask("codeAction", range={"start": place, "end": place}))
    waits = []
    for _ in range(ROUNDS):
        editor.type()
        waits.append(milliseconds(editor.diagnostics))
    report("diagnostics", waits, [])


def main(skald: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "order.saga")
        path.write_text(source())
        editor = Editor(skald, path)
        with editor.server:
            measure_all(editor)


if __name__ == "__main__":
    main(sys.argv[1])
