"""The sample's choreography, and observations of it."""

import runpy
from datetime import UTC, datetime, timedelta
from urllib.parse import quote, urlencode

from skald_server import TRIP

SAMPLE = TRIP.parents[2] / "samples" / "returns"
RETURNS = SAMPLE / "returns.saga"
NOW = datetime.now(UTC).replace(microsecond=0)
EXAMPLES = [one for run in runpy.run_path(SAMPLE / "observe.py")["examples"](NOW) for one in run.observations]
STORIES = {
    "r-complete": ("completed", []),
    "r-retried": ("completed", ["quiet_optional"]),
    "r-refused": ("completed", []),
    "r-failed": ("failed", ["failure"]),
    "r-overdue": ("overdue", ["overdue"]),
    "r-undeclared": ("completed", ["undeclared_reaction"]),
    "r-unreported": ("completed", ["missing_evidence"]),
    "r-waiting": ("running", []),
}


def at(seconds):
    return (NOW + timedelta(seconds=seconds)).isoformat()


def seen(outcome, application, id, type, **more):
    return {"outcome": outcome, "application": application, "messageId": id, "messageType": type, **more}


def request(id, **more):
    return seen("sent", "shop", id, "ReturnRequested", **more)


def observe(server, body, **options):
    return server.ask("POST", "/v1/observations", body, **options)


def runs(server, **query):
    return server.get("/v1/choreography-runs?" + urlencode(query)).json["items"]


def run_of(server, id, choreography="Returns"):
    return server.get(f"/v1/choreographies/{choreography}/runs/{quote(id, safe='')}").json


def stories(server):
    return {run["key"]: (run["status"], run["findingKinds"]) for run in runs(server)}


def steps(run):
    return [(step["application"], step["message"]["type"], step["status"], step["evidence"]) for step in run["steps"]]
