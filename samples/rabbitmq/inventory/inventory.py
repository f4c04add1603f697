"""The inventory service, in MassTransit's format. It keeps its stock in memory."""

import json
import os
import uuid
from typing import Any

import pika  # type: ignore

QUEUE = "inventory"
CONTRACTS = "urn:message:Shop.Contracts:"
Json = dict[str, Any]

stock = {"tea": 100, "kettle": 10}
reserved: dict[str, list[Json]] = {}  # by order, so a command that comes again has no effect
released: set[str] = set()


def reserve(order: str, lines: list[Json]) -> tuple[str, Json]:
    if order in released:
        raise ValueError("the order has been released")
    if order not in reserved:
        for line in lines:
            if stock[line["sku"]] < line["quantity"]:
                return "OutOfStock", {"sku": line["sku"]}
        for line in lines:
            stock[line["sku"]] -= line["quantity"]
        reserved[order] = lines
    return "StockReserved", {}


def release(order: str) -> None:
    released.add(order)
    for line in reserved.pop(order, []):
        stock[line["sku"]] += line["quantity"]


def answer(channel: Any, request: Json, address: str, message_type: str, message: Json) -> None:
    envelope = {
        "messageId": str(uuid.uuid4()),
        "requestId": request["requestId"],
        "conversationId": request["conversationId"],
        "messageType": [message_type],
        "message": message,
    }
    properties = pika.BasicProperties(content_type="application/vnd.masstransit+json", delivery_mode=2)
    channel.basic_publish(address.removeprefix("exchange:"), "", json.dumps(envelope), properties, mandatory=True)


def handle(channel: Any, request: Json) -> None:
    name, command = request["messageType"][0].removeprefix(CONTRACTS), request["message"]
    try:
        if name == "ReleaseStock":
            release(command["orderId"])
        else:
            reply, data = reserve(command["orderId"], command["lines"])
            answer(channel, request, request["responseAddress"], CONTRACTS + reply, data)
    except (KeyError, ValueError) as error:
        exception = {"exceptionType": type(error).__name__, "message": str(error)}
        fault = {"faultedMessageId": request["messageId"], "exceptions": [exception], "message": command}
        answer(
            channel, request, request["faultAddress"], f"urn:message:MassTransit:Fault[[Shop.Contracts:{name}]]", fault
        )
    print(name, command["orderId"], json.dumps(stock), flush=True)


def main() -> None:
    channel = pika.BlockingConnection(pika.URLParameters(os.environ["RABBITMQ_URL"])).channel()
    channel.confirm_delivery()
    channel.queue_declare(QUEUE, durable=True)
    for delivery, _, body in channel.consume(QUEUE):
        handle(channel, json.loads(body))
        channel.basic_ack(delivery.delivery_tag)


if __name__ == "__main__":
    main()
