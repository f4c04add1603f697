"""Makes a service safe under repeated, late and reordered commands."""

import json
import sqlite3
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Command:
    id: str
    type: str
    data: Json
    undoes: str | None


Handler = Callable[[sqlite3.Connection, Command], Json]

SCHEMA = """
    CREATE TABLE IF NOT EXISTS inbox (id TEXT PRIMARY KEY, result TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS undone (call_id TEXT PRIMARY KEY);
"""


class Inbox:
    def __init__(self, database: sqlite3.Connection, handlers: Mapping[str, Handler]) -> None:
        self._database = database
        self._handlers = handlers
        database.executescript(SCHEMA)

    def handle(self, command: Command) -> Json:
        """Returns the result for Skald. The effect and the record of it commit together or not at all."""
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            earlier = self._database.execute("SELECT result FROM inbox WHERE id = ?", (command.id,)).fetchone()
            if earlier:
                return dict(json.loads(earlier[0]))
            result = self._undo(command) if command.undoes else self._call(command)
            self._database.execute("INSERT INTO inbox VALUES (?, ?)", (command.id, json.dumps(result)))
            return result

    def _call(self, command: Command) -> Json:
        if self._database.execute("SELECT 1 FROM undone WHERE call_id = ?", (command.id,)).fetchone():
            return {"error": {"message": "this call was undone before it arrived", "transient": False}}
        return self._handlers[command.type](self._database, command)

    def _undo(self, command: Command) -> Json:
        # One call can be undone under several ids, so the inbox alone does not catch a repeat.
        first = self._database.execute("INSERT OR IGNORE INTO undone VALUES (?)", (command.undoes,)).rowcount == 1
        return self._handlers[command.type](self._database, command) if first else {}
