"""`table`, `graph` and `routing`."""

import json
import subprocess
import unittest

from returns import RETURNS, SAMPLE
from skald_server import TRIP, ServerTest, skald

SOURCE = """
@name("Shop.Orders.Placed") event Placed { id: string }
event Paid { id: string }
service billing { command ChargeCard { id: string } }
choreography Checkout {
  key id
  starts with Placed
  orderDesk on Placed sends ChargeCard
  billing on ChargeCard publishes Paid
  optional stats on Paid
  ends with Paid
}
"""


def binding(source, destination, kind="queue", key="", vhost="/"):
    return {"vhost": vhost, "source": source, "destination": destination, "destination_type": kind, "routing_key": key}


class Source(ServerTest):
    def routing(self, bindings, *flags, types=None, encoding="utf-8"):
        (self.folder / "checkout.saga").write_text(SOURCE)
        queues = [{"vhost": "/", "name": name} for name in {"charge-card", *(one["destination"] for one in bindings if one["destination_type"] == "queue")}]
        exchanges = [{"vhost": "/", "name": name, **settings} for name, settings in (types or {}).items()]
        export = self.folder / "export.json"
        export.write_text(json.dumps({"queues": queues, "exchanges": exchanges, "bindings": bindings}), encoding)
        self.result = skald("routing", self.folder / "checkout.saga", export, "--json", *flags)
        found = json.loads(self.result.stdout).get("subscriptions", [])
        return {(one["verdict"], one["queue"] or one["service"]) for one in found if one["message"] == "Placed"}

    def test_bindings_are_followed_through_exchanges_and_round_circles(self):
        chain = [binding("Shop.Orders:Placed", "Shop:IOrder", "exchange"), binding("Shop:IOrder", "Shop.Orders:Placed", "exchange"),
                 binding("Shop:IOrder", "Shop.OrderDesk", "exchange"), binding("Shop.OrderDesk", "Shop.OrderDesk")]
        self.assertEqual(self.routing(chain, encoding="utf-16"), {("routed", "Shop.OrderDesk")})
        self.assertEqual(self.result.returncode, 0)
        spied = [*chain, binding("Shop:IOrder", "spy"), binding("Shop:IOrder", "billing-orders")]
        self.assertEqual(self.routing(spied, "--ignore", "s*"), {("routed", "Shop.OrderDesk"), ("undeclared", "billing-orders")})
        self.assertEqual(self.result.returncode, 1)

    def test_what_only_looks_like_the_type_is_no_route(self):
        lookalikes = [binding("Placed", "Placed"), binding("Other:Placed", "order-desk"), binding("MassTransit:Fault--Shop.Orders:Placed--", "order-desk")]
        self.assertEqual(self.routing(lookalikes, "--queue", "orderDesk=Placed"), {("missing", "orderDesk")})

    def test_a_queue_can_be_given_to_a_service(self):
        bindings = [binding("Shop.Orders:Placed", "take-order")]
        self.assertEqual(self.routing(bindings), {("missing", "orderDesk"), ("undeclared", "take-order")})
        self.assertEqual(self.routing(bindings, "--queue", "orderDesk=take-*"), {("routed", "take-order")})

    def test_topics_and_alternate_exchanges(self):
        bindings = [binding("bus", "order-desk", key="Shop.*.Placed"), binding("bus", "stats", key="Shop.Paid"), binding("bus", "all", key="#"), binding("bus", "deep", key="*.Placed")]
        self.assertEqual(self.routing(bindings, types={"bus": {"type": "topic"}}), {("routed", "order-desk"), ("undeclared", "all")})
        spilling = {"Shop.Orders:Placed": {"type": "fanout", "arguments": {"alternate-exchange": "rest"}}}
        self.assertEqual(self.routing([binding("rest", "order-desk")], types=spilling), {("routed", "order-desk")})

    def test_virtual_hosts_are_not_mixed(self):
        bindings = [binding("Shop.Orders:Placed", "order-desk", vhost="test")]
        self.routing(bindings)
        self.assertIn("--vhost: /, test", self.result.stdout + self.result.stderr)
        self.assertEqual(self.routing(bindings, "--vhost", "/"), {("missing", "orderDesk")})

    def test_the_sample_has_its_two_mistakes(self):
        result = skald("routing", RETURNS, SAMPLE / "definitions.json")
        self.assertIn("1 subscription missing and 1 undeclared.", result.stdout)
        self.assertIn("it is not JSON", skald("routing", RETURNS, RETURNS).stderr)

    def test_a_saved_table_is_checked_in_each_format_and_beside_a_saga(self):
        source, saved = self.folder / "both.saga", self.folder / "table"
        for text in (RETURNS.read_text(), TRIP.read_text() + RETURNS.read_text()):
            source.write_text(text)
            for format in ("md", "csv", "json"):
                table = skald("table", source, "--format", format).stdout
                saved.write_text(table)
                self.assertRegex(skald("table", source, "--check", saved).stdout, "^[^\n]* matches .*Choreography Returns")
                saved.write_text(table.replace("14d", "15d"))
                self.assertIn("15d`, but the choreography has `14d`", skald("table", source, "--check", saved).stdout)

    def test_graphs(self):
        drawn = subprocess.run(["dot", "-Tsvg"], input=skald("graph", RETURNS, "--format", "dot").stdout, capture_output=True, text=True)
        self.assertEqual((drawn.stderr, drawn.stdout.count('class="edge"'), drawn.stdout.count('class="cluster"')), ("", 11, 6))
        self.assertIn('-->|"ParcelReceived"|', skald("graph", RETURNS).stdout)
        self.assertIn("takes Returns", skald("graph", RETURNS, "--choreography", "Other").stderr)


unittest.main()
