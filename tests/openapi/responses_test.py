"""Calls every operation of /openapi.json, and checks each request and response against it."""

import re
import runpy
import unittest
from datetime import UTC, datetime
from urllib.parse import urlencode

from jsonschema import Draft202012Validator
from skald_server import TRIP, ServerTest, about, booking, eventually, skald

TRACED = {"traceparent": "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01", "tracestate": "v=1"}
RETURNS = TRIP.parents[2] / "samples" / "returns"
WHY = {"reason": "a test"}


def closed(value):
    """The document leaves room for later fields. Here, one that it does not name is a mistake."""
    if isinstance(value, list):
        return [closed(item) for item in value]
    if not isinstance(value, dict):
        return value
    default = {"additionalProperties": False} if "properties" in value else {}
    return default | {name: closed(item) for name, item in value.items()}


class Responses(ServerTest):
    def setUp(self):
        super().setUp()
        self.server = self.serve()
        self.document = self.server.get("/openapi.json").json
        self.succeeded = set()

    def resolve(self, part):
        if "$ref" not in part:
            return part
        _, _, kind, name = part["$ref"].split("/")
        return self.document["components"][kind][name]

    def mistakes(self, value, schema):
        validator = Draft202012Validator(closed({**schema, "components": self.document["components"]}))
        return [f"{error.json_path}: {error.message}" for error in validator.iter_errors(value)]

    def call(self, name, *arguments, body=None, expect=None, **query):
        ((path, method, operation),) = [
            (path, method, operation)
            for path, methods in self.document["paths"].items()
            for method, operation in methods.items()
            if operation["operationId"] == name
        ]
        parameters = {self.resolve(each)["name"] for each in operation.get("parameters", [])}
        self.assertLessEqual({*query, *re.findall("{(.*?)}", path)}, parameters)
        if isinstance(body, (dict, list)):
            self.assertEqual(self.mistakes(body, operation["requestBody"]["content"]["application/json"]["schema"]), [])
        target = re.sub("{.*?}", "{}", path).format(*arguments) + "?" + urlencode(query)
        answer = self.server.ask(method.upper(), target, body)
        self.assertEqual(answer.status if answer.status >= 300 else None, expect, f"{name}: {answer.text}")
        response = self.resolve(operation["responses"]["default" if expect else str(answer.status)])
        if answer.status != 204 and (schema := response["content"][answer.type].get("schema")):
            self.assertEqual(self.mistakes(answer.json, schema), [], f"{name}: {answer.text}")
        if not expect:
            self.succeeded.add(name)
        return answer.json

    def items(self, name, *arguments, **options):
        """An empty list would fit any schema of its items."""
        items = self.call(name, *arguments, **options)["items"]
        self.assertTrue(items, name)
        return items

    def take(self, service):
        return self.call("exchangeWork", body={"services": [service], "max": 1, "wait": "50s"})["work"][0]

    def hand_in(self, command, **result):
        self.call("exchangeWork", body={"results": [{"id": command["id"], **result}], "extend": ["none"]})

    def run_trips(self):
        self.call("sendMessages", body=booking("waits", id="m-1", headers={"a": "b"}, **TRACED), wait="final", timeout="1ms")
        self.call("getInstance", "Trip", "waits")
        self.hand_in(self.take("rooms"), type="RoomHeld", data={"id": "waits"})
        self.call("sendMessages", body=[booking("waits", id="m-1"), booking("fails"), {"type": "Nothing"}])
        for transient in (True, False):
            self.hand_in(self.take("rooms"), error={"message": "down", "transient": transient})
            self.call("getInstance", "Trip", "fails")
        self.hand_in(self.take("rooms"), type="RoomFreed", data={"id": "fails"})
        self.call("sendMessages", body={"type": "Pay", "id": "m-2", "data": {"payment": "p"}})
        self.hand_in(self.take("bank"), type="Charged")
        self.assertIn("reply", self.call("sendMessages", body={"type": "Pay", "id": "m-2", "data": {"payment": "p"}}, wait="reply"))
        for _ in range(3):
            self.call("sendMessages", body=about("TripApproved", "fails"), expect=409)

    def read(self):
        for key in ("waits", "fails"):
            self.call("getInstance", "Trip", key)
            self.items("getHistory", "Trip", key, limit=2)
        self.call("getInstance", "Trip", "none", expect=404)
        self.items("listInstancesOfSaga", "Trip", state="Waiting", status="running")
        self.items("listInstances", only="unfinished", olderThan="0s")
        for name in ("listManualWork", "listEvents", "listDefinitions"):
            self.items(name)
        for name in ("getHealth", "getMetrics", "getOpenApi", "getCaller", "getTotals", "getDashboard"):
            self.call(name)
        for name in ("describeVersion", "getGraph", "getTable"):
            self.call(name, "Trip", 1)
        for name in ("getParent", "listChildren"):
            self.call(name, "Trip", "waits")
        eventually(lambda: self.call("getStatistics")["recent"])

    def repair(self):
        self.call("repairInstance", "Trip", "waits", body={"action": "pause", **WHY})
        self.call("repairInstance", "Trip", "waits", body={"action": "resume", "revision": 1, **WHY}, expect=409)
        self.items("repairInstances", saga="Trip", body={"action": "resume", **WHY})
        self.items("groupDeadLetters", saga="Trip")
        for letter in self.items("listDeadLetters"):
            self.call("getDeadLetter", letter["id"])
        self.call("sendMessages", body=booking("early"))
        self.call("sendMessages", body=about("TripApproved", "early"), expect=409)
        self.hand_in(self.take("rooms"), type="RoomHeld", data={"id": "early"})
        self.call("replayDeadLetter", self.items("listDeadLetters", key="early")[0]["id"], body=WHY)
        self.call("discardDeadLetter", self.items("listDeadLetters")[0]["id"], **WHY)
        self.items("replayDeadLetters", key="fails", body=WHY)
        self.items("discardDeadLetters", key="fails", body=WHY)
        self.call("repairInstance", "Payment", "p", body={"action": "erase", **WHY})
        self.call("getInstance", "Payment", "p")
        self.items("listInstances")
        self.items("listAudit")

    def keep_up(self):
        backup = self.call("makeBackup")["id"]
        self.call("readBackup", backup, offset=0)
        self.call("dropBackup", backup)
        self.call("scrub")

    def change_versions(self):
        source, bytecode = self.folder / "trip.saga", self.folder / "trip.skb"
        source.write_text(TRIP.read_text().replace("saga Trip {", "saga Trip version 2 {\n  migrate from 1 { }"))
        self.assertEqual(skald("compile", source, "-o", bytecode).returncode, 0)
        self.items("deploy", body=bytecode.read_bytes())
        self.call("activateVersion", "Trip", 2)
        migration = self.call("migrate", "Trip", body={"to": 2})["id"]
        eventually(lambda: self.call("getMigration", migration)["finished"])
        self.items("listMigrations")
        self.call("retireVersion", "Trip", 1)
        self.items("listVersions", saga="Trip")
        self.items("listDefinitions")

    def observe(self):
        bytecode = self.folder / "returns.skb"
        self.assertEqual(skald("compile", RETURNS / "returns.saga", "-o", bytecode).returncode, 0)
        self.items("deployChoreographies", body=bytecode.read_bytes())
        for run in runpy.run_path(RETURNS / "observe.py")["examples"](datetime.now(UTC)):
            self.call("postObservations", body=run.observations)
        self.assertTrue(self.call("postObservations", body=b"[{}]")["refused"])
        self.items("listChoreographies")
        self.call("getChoreography", "Returns")
        for run in self.items("listChoreographyRuns", choreography="Returns", limit=20):
            self.call("getChoreographyRun", "Returns", run["id"])
        self.call("removeChoreography", "Returns")

    def test_every_operation(self):
        for part in (self.run_trips, self.read, self.repair, self.keep_up, self.observe, self.change_versions):
            part()
        operations = {each["operationId"] for methods in self.document["paths"].values() for each in methods.values()}
        self.assertEqual(operations - self.succeeded, set(), "this test must call each operation")

    def test_the_schemas_are_valid_and_can_refuse(self):
        for schema in self.document["components"]["schemas"].values():
            Draft202012Validator.check_schema(schema)
        error = {"$ref": "#/components/schemas/Error"}
        for wrong in ({"code": "a"}, {"code": 1, "message": "b"}, {"code": "a", "message": "b", "more": 1}):
            self.assertTrue(self.mistakes(wrong, error))


unittest.main()
