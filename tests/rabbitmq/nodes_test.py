import signal

from estate import SAGAS, BusTest, guid
from postgres_server import Postgres
from skald_server import Server, eventually


class Nodes(BusTest):
    def test_two_nodes_share_the_inbox_and_one_takes_over_from_the_other(self):
        config = f'store = "{self.enterContext(Postgres()).url()}"\n{self.config("prefetch = 1")}'
        self.endpoint(self.client)
        nodes = []
        for name in ("first", "second"):
            (self.folder / name).mkdir()
            self.server = Server(self.folder / name, config, sagas=SAGAS).start()
            self.addCleanup(self.server.stop, signal.SIGKILL)
            self.wait_until("connected")
            nodes.append(self.server)
        keys = [f"k-{number}" for number in range(10)]
        requests = {key: guid() for key in keys}
        for key in keys:
            ask = {"requestId": requests[key], "responseAddress": f"exchange:{self.client}"}
            self.send("GetQuote", {"quoteId": key, "amount": 1}, **ask)
            self.publish("OrderPlaced", {"orderId": key})
        for key in keys:
            self.reaches("Charging", key)
        self.assertTrue(all(node.metrics()["skald_broker_received_total"] for node in nodes))
        eventually(lambda: any(node.lines("messages wait for the broker") for node in nodes))

        self.endpoint(self.payments)
        commands = [self.receive(self.payments).json["message"]["orderId"] for _ in keys]
        self.assertCountEqual(commands, keys)
        self.assertEqual([node.metrics()['skald_retries_total{service="payments"}'] for node in nodes], [0, 0])

        given = self.inbox + "-given"
        self.endpoint(given)
        self.subscribe(self.topic("QuoteGiven"), given)
        for key in keys:
            if key == keys[5]:
                nodes[0].stop(signal.SIGKILL)
            self.publish("RateSet", {"quoteId": key, "rate": 2})
        replies, events = {}, set()
        while len(replies) < len(keys):
            reply = self.receive(self.client).json
            replies[reply["message"]["quoteId"]] = reply["requestId"]
        self.assertEqual(replies, requests)
        while len(events) < len(keys):
            events.add(self.receive(given).json["message"]["quoteId"])
