"""The services of scaffold.saga. An effect is stored under its call's id, which is how the undo finds it."""

from sqlite3 import Connection

from inbox import Command, Handler, Json

CARD_LIMIT = 500

SCHEMA = """
    CREATE TABLE IF NOT EXISTS reservations (call_id TEXT PRIMARY KEY, id TEXT);
    CREATE TABLE IF NOT EXISTS charges (call_id TEXT PRIMARY KEY, id TEXT, amount TEXT, refunded INTEGER DEFAULT 0);
"""


def reserve_item(database: Connection, command: Command) -> Json:
    database.execute("INSERT INTO reservations VALUES (?, ?)", (command.id, command.data["id"]))
    return {"type": "ItemReserved", "data": {}}


def release_item(database: Connection, command: Command) -> Json:
    database.execute("DELETE FROM reservations WHERE call_id = ?", (command.undoes,))
    return {}


def charge_card(database: Connection, command: Command) -> Json:
    amount = command.data["amount"]
    if amount > CARD_LIMIT:
        return {"type": "CardDeclined", "data": {"reason": "over the limit"}}
    charge = database.execute("INSERT INTO charges VALUES (?, ?, ?, 0)", (command.id, command.data["id"], str(amount)))
    return {"type": "CardCharged", "data": {"receipt": f"r-{charge.lastrowid}"}}


def refund_card(database: Connection, command: Command) -> Json:
    database.execute("UPDATE charges SET refunded = 1 WHERE call_id = ?", (command.undoes,))
    return {}


SERVICES = ("inventory", "payments")
HANDLERS: dict[str, Handler] = {
    "ReserveItem": reserve_item,
    "ReleaseItem": release_item,
    "ChargeCard": charge_card,
    "RefundCard": refund_card,
}
