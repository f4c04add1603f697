"""A server for shop.saga, with shorthands."""

from pathlib import Path

import skald_server
from skald_server import skald


class Shop(skald_server.Server):
    def __init__(self, folder, config):
        super().__init__(folder, config, sagas=[Path(__file__).with_name("shop.saga")])
        self.data = folder / "data"

    def ok(self, method, path, body=None):
        answer = self.ask(method, path, body)
        assert answer.status < 300, answer.text
        return answer.json

    def tell(self, kind, key, message_id=None, **data):
        return self.send({"type": kind, "id": message_id, "data": {"id": key, **data}}).json

    def hand_in(self, call, **data):
        return self.answer(call, data=data)

    def order(self, key):
        return self.ok("GET", f"/v1/sagas/Order/instances/{key}")

    def items(self, path):
        after = ""
        while after is not None:
            page = self.ok("GET", f"{path}{'&' if '?' in path else '?'}limit=1000&after={after}")
            yield from page["items"]
            after = page["next"] if page["items"] else None

    def keys(self, query=""):
        return [item["key"] for item in self.items(f"/v1/instances?{query}")]

    def cli(self, *arguments):
        return skald(*arguments, "--server", self.url)

    def finish(self, key, note):
        self.tell("Placed", key, f"place {key}", note=note)
        self.hand_in(self.take("pay"), receipt=note)
        self.tell("Closed", key)
        self.hand_in(self.take("post"))


class ShopTest(skald_server.ServerTest):
    def serve(self, name="shop", config="", wrapper=()):
        (self.folder / name).mkdir(exist_ok=True)
        server = Shop(self.folder / name, config)
        server.wrapper = wrapper
        self.addCleanup(lambda: self.assertEqual(server.stop(), 0))
        return server.start()
