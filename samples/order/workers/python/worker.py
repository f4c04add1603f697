"""Runs the functions in shop.py for the commands of the Skald server at SKALD_SERVER."""

import argparse
import json
import os
import sqlite3
import sys
import time
import urllib.error
import urllib.request
from decimal import Decimal
from http.client import HTTPException

import shop
from inbox import Command, Inbox, Json

SERVER = os.environ.get("SKALD_SERVER", "http://127.0.0.1:7420")
TOKEN = os.environ.get("SKALD_TOKEN")


def exchange(services: list[str], results: list[Json]) -> list[Command]:
    """Hands in results and waits for more work. Handing a result in twice is harmless, so a failure is retried."""
    body = json.dumps({"services": services, "results": results, "max": 100, "wait": "20s", "lease": "30s"})
    request = urllib.request.Request(f"{SERVER}/v1/work", body.encode(), {"Content-Type": "application/json"})
    if TOKEN:
        request.add_header("Authorization", f"Bearer {TOKEN}")
    while True:
        try:
            with urllib.request.urlopen(request, timeout=60) as response:
                work = json.load(response, parse_float=Decimal)["work"]
            return [Command(item["id"], item["type"], item["data"], item.get("undoes")) for item in work]
        except (OSError, HTTPException) as error:
            if isinstance(error, urllib.error.HTTPError) and error.code < 500:
                sys.exit(f"the server refused the request: {error.read().decode()}")
            print(f"no answer from {SERVER}: {error}", file=sys.stderr)
            time.sleep(1)


def result_of(inbox: Inbox, command: Command) -> Json:
    try:
        result = inbox.handle(command)
    except Exception as error:  # The transaction was rolled back, so Skald may try again.
        result = {"error": {"message": repr(error), "transient": True}}
    print(command.type, command.id, json.dumps(result), flush=True)
    return {"id": command.id, **result}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", help="the SQLite file, which is created if need be")
    parser.add_argument("services", nargs="+", choices=shop.SERVICES)
    arguments = parser.parse_args()

    database = sqlite3.connect(arguments.database, isolation_level=None)
    database.executescript(shop.SCHEMA)
    inbox = Inbox(database, shop.HANDLERS)
    results: list[Json] = []
    while True:
        results = [result_of(inbox, command) for command in exchange(arguments.services, results)]


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
