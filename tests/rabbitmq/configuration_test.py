from estate import KEYS, SAGAS, BusTest, broker
from rabbitmq_server import PASSWORD, USER
from skald_server import Server, eventually, skald

BUS = '[rabbitmq]\nurl = "amqp://ann:hunter2@127.0.0.1:1"\n'
PAYMENTS = BUS + '[services.payments]\nqueue = "payments"\n'
MISTAKES = [
    ('[rabbitmq]\nurl = "http://ann:hunter2@127.0.0.1"', 2, "must be a URL such as amqp://"),
    ('[rabbitmq]\nurl = "amqp://ann:12/hunter2@127.0.0.1"', 2, "%-encoded"),
    ('[rabbitmq]\nurl = "amqp://ann:hunter2@127.0.0.1?heartbeat=5"', 2, "takes no options"),
    (BUS + 'wire = "rebus"', 3, "nservicebus"),
    (BUS + 'inbox = "a/b"', 3, "only letters"),
    (BUS + 'audit_queue = "skald"', 1, "neither"),
    (BUS + 'namespace = "Shop:Contracts"', 3, "with dots"),
    (BUS + "prefetch = 0", 3, "prefetch"),
    (BUS + 'ca_file = "ca.pem"', 3, "needs an amqps://"),
    (BUS + 'queu_type = "quorum"', 3, "did you mean `queue_type`"),
    ('[events.OrderPaid]\nwire = "nservicebus"', 1, "needs a `[rabbitmq]` table"),
    (PAYMENTS + 'webhook = "http://127.0.0.1:1"', 4, "beside a `webhook`"),
    (PAYMENTS + "concurrency = 4", 5, "no effect on a queue"),
    (BUS + '[services.payments]\nqueue = "skald"', 4, "own inbox"),
]


class Configuration(BusTest):
    def test_mistakes_name_their_line_and_never_the_password(self):
        for config, line, complaint in MISTAKES:
            with self.subTest(config):
                said = self.refusal(config, sagas=SAGAS)
                self.assertIn(f"skald.toml:{line}: ", said)
                self.assertIn(complaint, said)
                self.assertNotIn("hunter2", said)

    def test_an_unknown_event_stops_the_start(self):
        server = Server(self.folder, BUS + "[events.OrderPayd]", sagas=SAGAS)
        self.assertIn("did you mean `OrderPaid`?", skald(*server.arguments).stderr)

    def fails_with(self, url, complaint, bus=""):
        self.server = self.serve(self.config(bus, url=url), sagas=SAGAS)
        eventually(lambda: any(complaint in line["detail"] for line in self.server.lines("broker unreachable")))
        self.assertEqual(self.server.get("/healthz").json, {"status": "degraded", "rabbitmq": "unreachable"})
        self.assertEqual((self.metric("skald_broker_up"), self.server.stop()), (0, 0))
        self.assertNotIn("s3cret", self.server.log())
        (self.folder / "log").unlink()

    def test_a_wrong_password_or_virtual_host_is_named(self):
        self.fails_with(broker().url.replace(PASSWORD, "s3cret-of-another"), "ACCESS_REFUSED")
        self.fails_with(broker().url + "/else%2Fwhere", "vhost else/where not found")

    def test_tls_checks_the_authority_and_the_host(self):
        url = f"amqps://{USER}:{PASSWORD}@localhost:{broker().tls_port}"
        trust = f'ca_file = "{KEYS}/localhost.pem"\n'
        self.fails_with(url, "cert verification failed")
        self.fails_with(url.replace("localhost", "127.0.0.1"), "hostname verification failed", trust)
        self.fails_with(
            url, "must be a pair", trust + f'certificate = "{KEYS}/client.pem"\nkey = "{KEYS}/localhost.key"'
        )

        self.endpoint(self.payments)
        own = f'certificate = "{KEYS}/client.pem"\nkey = "{KEYS}/client.key"\npassword = {{ env = "PASSWORD" }}'
        config = self.config(trust + own, url=url.replace(":" + PASSWORD, ""))
        self.server = self.serve(config, sagas=SAGAS, environment={"PASSWORD": PASSWORD})
        self.wait_until("connected")
        self.assertEqual(len(self.place(tags={"a": "x" * 300_000}).json["message"]["tags"]["a"]), 300_000)

    def test_its_queues_are_of_the_chosen_type_unless_they_are_there(self):
        quorum = {"x-queue-type": "quorum"}
        self.endpoint(self.payments, **quorum)
        self.join('queue_type = "quorum"\nprefetch = 1', has_queue=False)
        self.place()
        self.drain()
        for queue in (self.inbox, self.inbox + "_skipped"):
            self.channel.queue_declare(queue, durable=True, arguments=quorum)
        self.server.stop()
        self.join(has_queue=False)
        self.place("o-2")
