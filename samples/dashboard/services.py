"""Stands in for every service of the samples. A word in an instance's key decides what goes wrong for it."""

import json
import random
import time
import urllib.error
import urllib.request
from typing import Any

Json = dict[str, Any]

SUCCESSES: dict[str, tuple[str, str]] = {  # a command's reply, and that reply's one field
    "ReserveStock": ("StockReserved", ""),
    "ChargePayment": ("PaymentCharged", "paymentId"),
    "ShipOrder": ("OrderShipped", "tracking"),
    "BookFlight": ("FlightBooked", "reference"),
    "BookHotel": ("HotelBooked", "reference"),
    "BookCar": ("CarBooked", "reference"),
    "ChargeCard": ("CardCharged", "chargeId"),
    "AllocateGoods": ("GoodsAllocated", ""),
    "CaptureFunds": ("FundsCaptured", ""),
    "BuyLabel": ("LabelBought", "tracking"),
    "PayWage": ("WagePaid", "transferId"),
    "ChargePeriod": ("PeriodCharged", "chargeId"),
}


def failure(message: str, transient: bool = False) -> Json:
    return {"error": {"message": message, "transient": transient}}


MISHAPS: dict[tuple[str, str], Json] = {
    ("declined", "ChargePayment"): {"type": "PaymentDeclined", "data": {"reason": "the card has expired"}},
    ("sold-out", "ReserveStock"): {"type": "OutOfStock", "data": {"sku": "kettle"}},
    ("flaky", "ChargePayment"): failure("the gateway timed out", transient=True),
    ("lost", "ShipOrder"): failure("the carrier refused the parcel"),
    ("stuck", "ShipOrder"): failure("the carrier refused the parcel"),
    ("no-rooms", "BookHotel"): {"type": "NoRooms", "data": {}},
    ("no-rooms", "CancelFlight"): failure("the fare cannot be cancelled online"),
}

refused_refunds: set[str] = set()  # each fails only once, so that a retry from the dashboard helps


def call(server: str, target: str, body: object = None) -> Any:
    """The answer, also if it is a rejection."""
    request = urllib.request.Request(server + target, None if body is None else json.dumps(body).encode())
    try:
        with urllib.request.urlopen(request) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        if error.code != 409:
            raise
        return json.load(error)


def result_of(command: Json) -> Json:
    type, key = command["type"], command["key"]
    for (word, spoiled), result in MISHAPS.items():
        if word in key and type == spoiled:
            return result
    if "stuck" in key and type == "RefundPayment" and key not in refused_refunds:
        refused_refunds.add(key)
        return failure("the payment provider has locked the account")
    if type not in SUCCESSES:
        return {}
    reply, field = SUCCESSES[type]
    return {"type": reply, "data": {field: f"{field[:3]}-{key}"} if field else {}}


def serve(server: str) -> None:
    definitions = call(server, "/v1/definitions")["items"]
    services = sorted({service for saga in definitions for service in saga["services"]} - {"shipments", "approvals"})
    results: list[Json] = []
    while True:
        poll = {"services": services, "results": results, "max": 100, "wait": "20s", "lease": "1h"}
        work = call(server, "/v1/work", poll)["work"]
        time.sleep(random.uniform(0.01, 0.2))
        answered = [each for each in work if not ("slow" in each["key"] and each["type"] == "ShipOrder")]
        results = [{"id": command["id"], **result_of(command)} for command in answered]
