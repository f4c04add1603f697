"""Several servers on one database."""

import atexit
import functools
import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from postgres_server import Postgres, free_port
from skald_server import TRIP, Server, ServerTest, eventually

HERE = Path(__file__).resolve().parent
SHOP = HERE / "shop.saga"


@functools.cache
def postgres():
    server = Postgres()
    atexit.register(server.__exit__)
    return server.__enter__()


def every(node, target):
    """The items of a list, from all its pages."""
    items, after = [], ""
    while True:
        page = node.get(f"{target}{'&' if '?' in target else '?'}limit=1000&after={after}").json
        items += page["items"]
        if not page.get("next") or page["next"] == after:
            return items
        after = page["next"]


class Subscriber(ThreadingHTTPServer):
    """Keeps the events that are posted to it."""

    def __init__(self):
        events = self.events = []

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_POST(self):
                events.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response(204)
                self.end_headers()

            def log_message(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.config = f'[subscribers.crm]\nwebhook = "http://127.0.0.1:{self.server_port}/"\n'
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def handle_error(self, *_):
        """A node may be killed in the middle of a request."""

    def keys(self):
        return [event["data"]["id"] for event in self.events]


class FleetTest(ServerTest):
    """Each test has a database of its own."""

    def setUp(self):
        super().setUp()
        self.database = postgres().new_database()
        self.url = postgres().url(self.database)
        self.nodes = []
        self.pool = self.enterContext(ThreadPoolExecutor(32))

    def sql(self, statement):
        return postgres().sql(statement, self.database)

    def node(self, config="", sagas=(TRIP,)):
        """It keeps its port through restarts."""
        folder = self.folder / f"node{len(self.nodes)}"
        folder.mkdir()
        node = Server(folder, f'store = "{self.url}"\n{config}', sagas=sagas)
        node.arguments[-1] = f"127.0.0.1:{free_port()}"
        self.nodes.append(node)
        self.addCleanup(lambda: node.process and node.stop(signal.SIGKILL))
        return node

    def start(self, count, config="", sagas=(TRIP,)):
        """All at the same moment."""
        nodes = list(self.pool.map(Server.start, [self.node(config, sagas) for _ in range(count)]))
        eventually(lambda: int(self.sql("SELECT count(*) FROM skald.nodes WHERE generation > 0")) >= count)
        return nodes

    def subscriber(self):
        subscriber = Subscriber()
        self.addCleanup(subscriber.server_close)
        self.addCleanup(subscriber.shutdown)
        return subscriber
