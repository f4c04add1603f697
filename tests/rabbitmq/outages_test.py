import json
import signal
import threading
import time

import pika
from estate import MASSTRANSIT, BusTest, broker, connect
from skald_server import eventually

DEPTH = 'skald_queue_depth{service="payments"}'


def order(key):
    return {"type": "OrderPlaced", "data": {"orderId": key}}


class Payments(threading.Thread):
    """Answers each charge, and acknowledges it only once the broker has the answer."""

    def __init__(self, test):
        super().__init__(daemon=True)
        self.test, self.ids, self.allowance, self.stopping = test, {}, 0, False

    def run(self):
        while not self.stopping:
            try:
                with connect() as connection:
                    self.serve(connection.channel())
            except (pika.exceptions.AMQPError, OSError):
                time.sleep(0.1)

    def serve(self, channel):
        channel.basic_qos(prefetch_count=50)
        channel.tx_select()
        last = None
        for method, _, body in channel.consume(self.test.payments, inactivity_timeout=0.02):
            while len(self.ids) >= self.allowance and not self.stopping:
                time.sleep(0.01)
            if method:
                self.answer(channel, json.loads(body))
                last = method.delivery_tag
            if last and (not method or last % 25 == 0):
                channel.tx_commit()
                channel.basic_ack(last, multiple=True)
                channel.tx_commit()
                last = None
            if self.stopping:
                return

    def answer(self, channel, command):
        key = command["message"]["orderId"]
        self.ids.setdefault(key, set()).add(command["messageId"])
        reply = self.test.envelope("Charged", {"orderId": key, "receipt": "r"}, requestId=command["requestId"])
        channel.basic_publish(
            self.test.inbox, "", json.dumps(reply), pika.BasicProperties(MASSTRANSIT, delivery_mode=2)
        )


class Outages(BusTest):
    def assert_no_attempt_was_spent(self):
        self.assertEqual((self.metric('skald_retries_total{service="payments"}'), self.dead_letters()), (0, []))

    def test_commands_wait_for_a_queue_that_is_missing_and_abandoned_ones_are_dropped(self):
        self.join(has_queue=False)
        self.server.send([order("o-1"), order("o-2")])
        waiting = eventually(lambda: self.server.lines("messages wait for the broker"))
        self.assertEqual((waiting[0]["detail"], self.metric(DEPTH)), (f"there is no queue {self.payments}", 2))
        self.server.send({"type": "OrderWithdrawn", "data": {"orderId": "o-1"}})
        self.endpoint(self.payments)
        sent = [self.receive(self.payments).json for _ in range(2)]
        self.assertEqual(
            [(one["messageType"][0], one["message"]["orderId"]) for one in sent],
            [(self.urn("Charge"), "o-2"), (self.urn("Refund"), "o-1")],
        )
        self.assert_no_attempt_was_spent()

    def test_commands_and_events_wait_for_queues_that_are_full(self):
        full = {"x-max-length": 1, "x-overflow": "reject-publish"}
        self.endpoint(self.payments, **full)
        self.endpoint(self.inbox + "-paid", **full)
        self.subscribe(self.topic("OrderPaid"), self.inbox + "-paid")
        self.join(has_queue=False)
        keys = {"o-1", "o-2"}
        self.server.send([order(key) for key in keys])
        eventually(lambda: self.server.lines("messages wait for the broker"))
        self.assertEqual({self.receive(self.payments).json["message"]["orderId"] for _ in keys}, keys)
        self.server.send([{"type": "Charged", "data": {"orderId": key, "receipt": "r"}} for key in keys])
        eventually(lambda: self.server.lines("subscriber failed"))
        self.server.stop(signal.SIGKILL)
        self.server.start()
        seen = set()
        eventually(lambda: seen.add(self.receive(self.inbox + "-paid").json["message"]["orderId"]) or seen == keys)
        self.assert_no_attempt_was_spent()

    def test_a_deleted_inbox_is_made_again(self):
        self.join()
        self.channel.queue_delete(self.inbox)
        eventually(lambda: len(self.server.lines("broker connected")) == 3)
        self.place()

    def test_a_broker_that_has_frozen_is_noticed_by_its_heartbeats(self):
        self.join('heartbeat = "1s"')
        broker().send_signal(signal.SIGSTOP)
        try:
            self.server.send(order("o-1"))
            eventually(lambda: self.metric("skald_broker_disconnections_total") >= 2)
            self.assertEqual(self.metric(DEPTH), 1)
        finally:
            broker().send_signal(signal.SIGCONT)
        self.assertIn("heartbeat", self.server.log())
        self.assertEqual(self.receive(self.payments).json["message"]["orderId"], "o-1")
        self.assert_no_attempt_was_spent()

    def test_an_alarm_holds_up_publishing_and_no_more(self):
        self.join()
        broker().control("set_vm_memory_high_watermark", "0")
        try:
            self.server.send(order("o-1"))
            self.wait_until("blocked")
            self.assertEqual(self.server.send(order("o-2")).verdict, "200 applied")
            self.assertEqual((self.metric("skald_broker_blocked"), self.metric(DEPTH)), (1, 2))
        finally:
            broker().control("set_vm_memory_high_watermark", "0.4")
        self.assertEqual([self.receive(self.payments).json["message"]["orderId"] for _ in range(2)], ["o-1", "o-2"])
        self.wait_until("connected")
        self.assert_no_attempt_was_spent()

    def test_nothing_is_lost_or_applied_twice_while_skald_and_the_broker_are_killed(self):
        keys = [f"o-{number}" for number in range(3000)]
        self.join("prefetch = 100")
        self.subscribe(self.topic("OrderPaid"))
        self.server.stop()
        batch = connect().channel()
        batch.tx_select()
        for key in keys[:-500]:
            body = json.dumps(self.envelope("OrderPlaced", {"orderId": key}))
            batch.basic_publish(self.topic("OrderPlaced"), "", body, pika.BasicProperties(MASSTRANSIT, delivery_mode=2))
        batch.tx_commit()
        batch.connection.close()
        payments = Payments(self)
        payments.start()
        self.addCleanup(payments.join)
        self.addCleanup(setattr, payments, "stopping", True)
        self.server.start()

        def after(answered):
            payments.allowance = answered + 300
            eventually(lambda: len(payments.ids) >= answered)

        for answered in (1, 400, 800):
            after(answered)
            self.server.stop(signal.SIGKILL)
            self.server.start()
        after(1200)
        self.server.send([order(key) for key in keys[-500:-250]])
        broker().stop(signal.SIGKILL)
        try:
            self.wait_until("unreachable")
            self.server.send([order(key) for key in keys[-250:]])
            self.assertGreaterEqual(self.metric(DEPTH), 250)
        finally:
            broker().start()
            self.reconnect()
        after(len(keys))

        eventually(lambda: self.metric('skald_instances{saga="Order",state="Paid",status="succeeded"}') == len(keys))
        events = {}
        for method, _, body in self.channel.consume(self.client, auto_ack=True, inactivity_timeout=60):
            self.assertTrue(method, f"only {len(events)} events have come")
            event = json.loads(body)
            events.setdefault(event["message"]["orderId"], set()).add(event["messageId"])
            if len(events) == len(keys):
                break
        self.assertEqual({len(ids) for ids in [*events.values(), *payments.ids.values()]}, {1})
        revisions, cursor = [], ""
        while cursor is not None:
            page = self.server.get(f"/v1/sagas/Order/instances?limit=1000&after={cursor}").json
            revisions += [item["revision"] for item in page["items"]]
            cursor = page.get("next") or None
        self.assertEqual(revisions, [2] * len(keys))
        self.assert_no_attempt_was_spent()
