"""Usage: order_workers.py SKALD

Runs the order sample's workers against a real server. To get repeated and late deliveries, a test takes the server's
commands itself and relays them to a worker at the wrong moment, as a bad network would.
"""

import json
import os
import queue
import sqlite3
import subprocess
import sys
import tempfile
import threading
import unittest
import urllib.request
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SKALD = sys.argv.pop(1)
SAMPLE = Path(__file__).resolve().parent.parent.parent / "samples/order"
PATIENCE = 120


def setUpModule():
    subprocess.run(["npm", "run", "--silent", "build"], cwd=SAMPLE / "workers/typescript", check=True)


def python_worker(database, *services):
    return [sys.executable, "-B", SAMPLE / "workers/python/worker.py", database, *services]


def typescript_worker(database, *_services):
    return ["node", SAMPLE / "workers/typescript/dist/worker.js", database]


class Relay(ThreadingHTTPServer):
    """What a worker polls in place of the server."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            for result in json.loads(self.rfile.read(int(self.headers["Content-Length"])))["results"]:
                self.server.results.put(result)
            body = json.dumps({"results": [], "work": [self.server.work.get()]}).encode()
            self.send_response_only(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Relay.Handler)
        self.work, self.results = queue.Queue(), queue.Queue()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def deliver(self, command):
        self.work.put(command)
        return self.results.get(timeout=PATIENCE)


class WithServer(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        made = json.loads(subprocess.check_output([SKALD, "token", "tester", "--role", "operate", "--json"]))
        self.token = made["token"]
        config = self.folder / "skald.toml"
        config.write_text(made["config"])
        options = ["--data", self.folder, "--config", config, "--listen", "127.0.0.1:0"]
        self.url = self.start([SKALD, "run", SAMPLE / "order.saga", *options]).stdout.readline().split()[-1]

    def start(self, command, server=""):
        environment = {**os.environ, "SKALD_SERVER": server, "SKALD_TOKEN": self.token}
        process = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment))
        self.addCleanup(process.kill)
        return process

    def post(self, path, body):
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self.token}"}
        request = urllib.request.Request(self.url + path, json.dumps(body).encode(), headers)
        with urllib.request.urlopen(request, timeout=PATIENCE) as response:
            return json.load(response)

    def submit(self, key, total, query="", quantity=2):
        data = {"orderId": key, "lines": [{"sku": "tea", "quantity": quantity}], "total": total}
        return self.post(f"/v1/messages{query}", {"type": "OrderSubmitted", "data": data})["instances"][0]["state"]

    def rows(self, database, query):
        with closing(sqlite3.connect(self.folder / database)) as connection:
            return connection.execute(query).fetchall()


class BothLanguages(WithServer):
    def test_orders_end_in_the_right_state(self):
        self.start(python_worker(self.folder / "shop.db", "inventory", "shipping"), self.url)
        self.start(typescript_worker(self.folder / "payments.db"), self.url)
        wait = "?wait=final&timeout=100s"
        self.assertEqual(self.submit("o-1", "499.999999999999999990", wait), "Completed")
        self.assertEqual(self.submit("o-2", "500.000000000000000001", wait), "Cancelled")
        self.assertEqual(self.submit("o-3", "1", wait, quantity=5000), "Rejected")
        self.assertEqual(self.rows("payments.db", "SELECT amount FROM ledger"), [("499.999999999999999990",)])
        self.assertEqual(self.rows("shop.db", "SELECT quantity FROM stock WHERE sku = 'tea'"), [(998,)])


class BadNetwork:
    """Each test starts with a charge that has left the server under a short lease, and has reached no worker."""

    def setUp(self):
        super().setUp()
        self.start_worker()
        self.submit("o-1", "12.25")
        self.hand_in({"id": self.take("inventory")["id"], "type": "StockReserved", "data": {}})
        self.charge = self.take("payments", lease="1s")

    def start_worker(self):
        self.relay = self.enterContext(Relay())
        self.addCleanup(self.relay.shutdown)
        self.process = self.start(self.worker(self.folder / "payments.db", "payments"), self.relay.url)

    def take(self, service, lease="100s"):
        return self.post("/v1/work", {"services": [service], "max": 1, "wait": "60s", "lease": lease})["work"][0]

    def hand_in(self, result):
        return self.post("/v1/work", {"services": [], "max": 0, "results": [result]})["results"][0]["outcome"]

    def cancel(self):
        self.post("/v1/messages", {"type": "CancelRequested", "data": {"orderId": "o-1"}})
        refund = self.take("payments")
        self.assertEqual((refund["type"], refund["undoes"]), ("RefundPayment", self.charge["id"]))
        return refund

    def ledger(self):
        return self.rows("payments.db", "SELECT kind, amount FROM ledger ORDER BY rowid")

    def test_a_redelivery_after_a_crash_charges_once(self):
        lost_result = self.relay.deliver(self.charge)
        self.process.kill()
        self.start_worker()
        again = self.take("payments")
        self.assertEqual((again["id"], again["attempt"]), (self.charge["id"], 2))
        self.assertEqual(self.relay.deliver(again), lost_result)
        self.assertEqual(self.hand_in(lost_result), "applied")
        self.assertEqual(self.take("shipping")["type"], "ShipOrder")
        self.assertEqual(self.ledger(), [("charge", "12.25")])

    def test_an_undo_before_its_call_bars_the_call(self):
        self.assertEqual(self.hand_in(self.relay.deliver(self.cancel())), "applied")
        self.assertIs(self.relay.deliver(self.charge)["error"]["transient"], False)
        self.assertEqual(self.take("inventory")["type"], "ReleaseStock")
        self.assertEqual(self.ledger(), [])

    def test_a_repeated_undo_refunds_once(self):
        late_result = self.relay.deliver(self.charge)
        first = self.cancel()
        self.hand_in(self.relay.deliver(first))
        self.hand_in(late_result)
        second = self.take("payments")
        self.assertEqual(second["undoes"], first["undoes"])
        self.assertNotEqual(second["id"], first["id"])
        for refund in (second, first):
            self.assertEqual(self.relay.deliver(refund), {"id": refund["id"]})
        self.assertEqual(self.ledger(), [("charge", "12.25"), ("refund", "12.25")])


class Python(BadNetwork, WithServer):
    worker = staticmethod(python_worker)


class TypeScript(BadNetwork, WithServer):
    worker = staticmethod(typescript_worker)


if __name__ == "__main__":
    unittest.main()
