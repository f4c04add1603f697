"""Many inputs for one instance, and one for many, while two nodes are at work."""

import queue
import random
import time
import unittest
from collections import Counter

from fleet import SHOP, FleetTest, every
from skald_server import about

REPLIES = 10_000


class Crowd(FleetTest):
    def answer_through_both(self, clients, at_once):
        nodes = self.start(2, sagas=(SHOP,))
        nodes[0].send({"type": "Surveyed", "data": {"id": "s", "count": REPLIES}})
        calls = []
        while len(calls) < REPLIES:
            calls += nodes[1].work({"services": ["people"], "max": REPLIES, "wait": "50s", "lease": "1h"}).json["work"]
        results = [{"id": call["id"], "type": "Told", "data": {"number": call["data"]["number"]}} for call in calls]
        requests = queue.SimpleQueue()
        for first in range(0, REPLIES, at_once):
            requests.put(results[first : first + at_once])
        for _ in range(clients):
            requests.put(None)

        def hand_in(node):
            answers = [node.work({"results": some}).json["results"] for some in iter(requests.get, None)]
            return [result["outcome"] for answer in answers for result in answer]

        began = time.monotonic()
        shares = [self.pool.submit(hand_in, nodes[client % 2]) for client in range(clients)]
        self.assertEqual(nodes[1].send(about("Ordered", "bystander")).verdict, "200 applied")
        outcomes = [share.result() for share in shares]
        seconds = time.monotonic() - began

        self.assertEqual(sum(outcomes, []), ["applied"] * REPLIES)
        survey = nodes[0].get("/v1/sagas/Survey/instances/s").json
        self.assertEqual((survey["state"], survey["data"]["sum"]), ("Complete", sum(range(REPLIES))))
        by_node = [sum(map(len, outcomes[node::2])) for node in range(2)]
        retries = sum(node.metrics()["skald_store_retries_total"] for node in nodes)
        print(f"{clients} clients, {at_once} a request: {by_node} replies in {seconds:.1f} s with {retries:.0f} retries")
        self.assertGreater(min(by_node), 0)
        return retries

    def test_a_stream_of_replies(self):
        self.assertLess(self.answer_through_both(clients=16, at_once=10), REPLIES / 2)

    def test_all_replies_at_once(self):
        self.assertLess(self.answer_through_both(clients=20, at_once=500), REPLIES * 2)

    def test_an_event_reaches_each_of_many_instances_once_while_another_node_steps_them(self):
        members, announcements = 3000, 5
        one, two = self.start(2, sagas=(SHOP,))
        one.send([{"type": "Joined", "data": {"id": f"m{number}", "club": "chess"}} for number in range(members)])
        announcement = {"type": "Announced", "data": {"club": "chess"}}
        announcing = self.pool.submit(lambda: [one.send(announcement).verdict for _ in range(announcements)])
        while not announcing.done():  # only those that the event reaches first
            self.assertEqual(two.send(about("Greeted", f"m{random.randrange(100)}")).verdict, "200 applied")
        self.assertEqual(announcing.result(), ["200 applied"] * announcements)
        heard = Counter(record["key"] for record in every(two, "/v1/audit") if record["message"] == "Announced")
        self.assertEqual(Counter(heard.values()), {announcements: members})


if __name__ == "__main__":
    unittest.main()
