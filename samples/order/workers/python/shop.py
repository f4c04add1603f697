"""The services of order.saga. An effect is stored under its call's id, which is how the undo finds it."""

from collections import Counter
from decimal import Decimal
from sqlite3 import Connection

from inbox import Command, Handler, Json

CARD_LIMIT = Decimal(500)

SCHEMA = """
    CREATE TABLE IF NOT EXISTS stock (sku TEXT PRIMARY KEY, quantity INTEGER NOT NULL);
    INSERT OR IGNORE INTO stock VALUES ('tea', 1000), ('kettle', 20);
    CREATE TABLE IF NOT EXISTS reservations (call_id TEXT, sku TEXT, quantity INTEGER, PRIMARY KEY (call_id, sku));
    CREATE TABLE IF NOT EXISTS ledger (call_id TEXT NOT NULL, order_id TEXT, kind TEXT, amount TEXT);
    CREATE INDEX IF NOT EXISTS ledger_by_call ON ledger (call_id);
    CREATE TABLE IF NOT EXISTS parcels (call_id TEXT PRIMARY KEY, order_id TEXT, recalled INTEGER DEFAULT 0);
"""


def reserve_stock(database: Connection, command: Command) -> Json:
    wanted: Counter[str] = Counter()
    for line in command.data["lines"]:
        wanted[line["sku"]] += line["quantity"]
    for sku, quantity in wanted.items():
        if not database.execute("SELECT 1 FROM stock WHERE sku = ? AND quantity >= ?", (sku, quantity)).fetchone():
            return {"type": "OutOfStock", "data": {"sku": sku}}
    for sku, quantity in wanted.items():
        database.execute("UPDATE stock SET quantity = quantity - ? WHERE sku = ?", (quantity, sku))
        database.execute("INSERT INTO reservations VALUES (?, ?, ?)", (command.id, sku, quantity))
    return {"type": "StockReserved", "data": {}}


def release_stock(database: Connection, command: Command) -> Json:
    reserved = database.execute("SELECT quantity, sku FROM reservations WHERE call_id = ?", (command.undoes,))
    database.executemany("UPDATE stock SET quantity = quantity + ? WHERE sku = ?", reserved.fetchall())
    return {}


def charge_payment(database: Connection, command: Command) -> Json:
    amount = Decimal(command.data["amount"])
    if amount > CARD_LIMIT:
        return {"type": "PaymentDeclined", "data": {"reason": "over the card's limit"}}
    entry = database.execute(
        "INSERT INTO ledger VALUES (?, ?, 'charge', ?)", (command.id, command.data["orderId"], str(amount))
    )
    return {"type": "PaymentCharged", "data": {"paymentId": f"p-{entry.lastrowid}"}}


def refund_payment(database: Connection, command: Command) -> Json:
    database.execute(
        "INSERT INTO ledger SELECT ?, order_id, 'refund', amount FROM ledger WHERE call_id = ?",
        (command.id, command.undoes),
    )
    return {}


def ship_order(database: Connection, command: Command) -> Json:
    parcel = database.execute(
        "INSERT INTO parcels (call_id, order_id) VALUES (?, ?)", (command.id, command.data["orderId"])
    )
    return {"type": "OrderShipped", "data": {"tracking": f"T-{parcel.lastrowid}"}}


def recall_order(database: Connection, command: Command) -> Json:
    database.execute("UPDATE parcels SET recalled = 1 WHERE call_id = ?", (command.undoes,))
    return {}


SERVICES = ("inventory", "payments", "shipping")
HANDLERS: dict[str, Handler] = {
    "ReserveStock": reserve_stock,
    "ReleaseStock": release_stock,
    "ChargePayment": charge_payment,
    "RefundPayment": refund_payment,
    "ShipOrder": ship_order,
    "RecallOrder": recall_order,
}
