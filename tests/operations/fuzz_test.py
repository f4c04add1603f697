"""Damaged messages and results. SKALD_SEED=N takes another seed."""

import json
import os
import random
import unittest

from shop import ShopTest

ODD = [None, True, 0, -1, 2**63, 1e308, "", "\0", "é😀", "x" * 600, "-1s", "9999999999d", "Charged", [], [[]], {}]
PIECES = [b"", b"{", b"}", b"[", b"]", b'"', b",", b":", b"\\", b"\n", b"\xff", b"\xc3", b"\\ud800", b"1e999", b"[" * 300]


def reshaped(rng, value):
    if rng.random() < 0.06:
        return rng.choice(ODD)
    if isinstance(value, dict):
        return {name: reshaped(rng, item) for name, item in value.items() if rng.random() > 0.06}
    return [reshaped(rng, item) for item in value] if isinstance(value, list) else value


def damaged(rng, value):
    body = json.dumps(reshaped(rng, value)).encode()
    for _ in range(rng.choice([0, 0, 1, 3])):
        start = rng.randrange(len(body) + 1)
        body = body[:start] + rng.choice(PIECES) + body[start + rng.randrange(3) :]
    return body


class FuzzTest(ShopTest):
    def test_each_request_gets_a_clear_answer_and_all_that_is_stored_can_be_read(self):
        seed = int(os.environ.get("SKALD_SEED", "1"))
        rng = random.Random(seed)
        server = self.serve()
        statuses, call = set(), {"id": "none"}
        for number in range(1500):
            key = f"k{number // 10}"
            message = {
                "type": rng.choice(["Placed", "Placed", "Noted", "Closed"]),
                "id": f"m{number}",
                "time": "2027-01-01T00:00:00Z",
                "headers": {"a": "b"},
                "data": {"id": key, "note": "n", "patience": "1h"},
            }
            failure = {"id": call["id"], "attempt": 1, "error": {"message": "down", "transient": True}}
            reply = {"id": call["id"], "type": "Charged", "data": {"receipt": "r"}}
            path, request = rng.choice(
                [
                    ("messages", message),
                    ("messages", [message, {**reply, "replyTo": call["id"]}]),
                    ("work", {"services": ["pay"], "max": 1, "lease": "1h", "results": [rng.choice([failure, reply])]}),
                ]
            )
            body = damaged(rng, request)
            response = server.ask("POST", f"/v1/{path}", body)
            status, answer = response.status, json.loads(response.body.decode())
            self.assertIn(status, {200, 400, 409, 413, 422}, (seed, body, answer))
            self.assertTrue(status == 200 or (answer["code"] and answer["detail"]), (seed, body, answer))
            statuses.add(status)
            if status == 200 and path == "work" and answer["work"]:
                call = answer["work"][0]
        self.assertLessEqual({200, 400, 409, 422}, statuses)
        for path in ("dead-letters", "audit", "events", "instances"):
            self.assertTrue(list(server.items(f"/v1/{path}")), path)


if __name__ == "__main__":
    unittest.main()
