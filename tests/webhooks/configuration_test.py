"""The file that `skald run --config` reads."""

import unittest

from skald_server import skald
from support import KEY, SAGA, SECRET, WithServer

PAYMENTS = "[services.payments]\n"
HOOK = PAYMENTS + 'webhook = "http://127.0.0.1:%(port)d"\n'

# A file, the line of its mistake, and what the error says. "hunter2" stands for a secret.
MISTAKES = [
    ("[servics.payments]", 1, "`servics` is not a setting; did you mean `services`?"),
    (PAYMENTS + "\nconcurency = 3", 3, "`services.payments.concurency` is not a setting; did you mean `concurrency`?"),
    (PAYMENTS + "xyz = 3", 2, "the choices are: webhook"),
    (PAYMENTS + 'concurrency = "3"', 2, "must be a whole number from 1 to"),
    (PAYMENTS + "concurrency = 0", 2, "must be a whole number from 1 to"),
    (PAYMENTS + 'rate = "fast"', 2, "100/s"),
    (PAYMENTS + 'rate = "0/s"', 2, "100/s"),
    (PAYMENTS + 'breaker = { pause = "5s", max_pause = "1s" }', 2, 'must be a duration from "5s"'),
    (PAYMENTS + 'secret = "hunter2-hunter2-hunter2"', 2, "needs a `webhook`"),
    (PAYMENTS + 'webhook = "hunter2"', 2, "must be a URL"),
    (PAYMENTS + 'webhook = "http://me:hunter2@127.0.0.1:%(port)d"', 2, "cannot hold a password"),
    (PAYMENTS + 'queue = "payments"', 2, "`[rabbitmq]`"),
    (PAYMENTS + "[services.Payments]", 1, "has two tables"),
    (HOOK + "timeout = 30", 3, "with its unit"),
    (HOOK + 'secret = "hunter2"', 3, "at least 16 bytes"),
    (HOOK + 'secret = "whsec_hunter2!"', 3, "Base64"),
    (HOOK + "secret = hunter2", 3, "need quotes"),
    (HOOK + "secret = thunter2", 3, "need quotes"),
    (HOOK + "secret = 2hunter2", 3, "need quotes"),
    (HOOK + "timeout = 5s", 3, "need quotes"),
    (HOOK + "timeout = 1.5s", 3, "need quotes"),
    (HOOK + "timeout = 5 s", 3, "need quotes"),
    (PAYMENTS + "rate = 100/s", 2, "need quotes"),
    (PAYMENTS + "breaker = { pause = 5s }", 2, "need quotes"),
    ("listen = 127.0.0.1:0", 1, "need quotes"),
    (HOOK + 'secret "hunter2"', 3, "expected '='"),
    (HOOK + 'secret = { env = "SKALD_TEST_UNSET" }', 3, "SKALD_TEST_UNSET, which is not set"),
    (HOOK + 'secret = { env = "hunter2" }', 3, "is not set"),
    (HOOK + 'secret = { file = "hunter2" }', 3, "cannot be read"),
    (HOOK + 'wire = "cloudevent"', 3, "did you mean `cloudevents`?"),
    (HOOK + 'wire = "cloudevents-batch"', 3, "cannot be a batch"),
    (HOOK + 'headers = { X = "hunter2\\r\\nY: z" }', 3, "line break"),
    (HOOK + 'headers = { Content-Length = "1" }', 3, "is set by Skald"),
    (HOOK.replace("http:", "https:") + 'ca_file = "skald.toml"', 1, "PEM"),
    ("[services]\nwebhook = 1", 2, "[services.NAME]"),
    ("[services.paymnts]", 1, "no service `paymnts`; did you mean `payments`?"),
    ("[subscribers.crm]", 1, "needs `webhook"),
    (HOOK.replace("services", "subscribers") + 'events = ["Payd"]', 1, "no event `Payd`; did you mean `Paid`?"),
    ('store = "mysql://me:hunter2@127.0.0.1"', 1, "`store` must start with postgresql://"),
    ("\n[rabbitmq]", 2, "needs `url"),
]


class Configuration(WithServer):
    def setUp(self):
        super().setUp()
        self.config = self.folder / "skald.toml"

    def complaint(self):
        result = skald("run", SAGA, "--data", self.folder / "data", "--listen", "127.0.0.1:0", "--config", self.config)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        return result.stderr

    def test_a_mistake_is_named_with_its_line_and_without_secrets(self):
        for text, line, complaint in MISTAKES:
            with self.subTest(text):
                self.config.write_text(text % {"port": self.receiver.server_port})
                error = self.complaint()
                self.assertIn(f"skald.toml:{line}: ", error)
                self.assertIn(complaint, error)
                self.assertNotIn("hunt", error)

    def test_a_file_that_cannot_be_read(self):
        self.assertIn("No such file", self.complaint())
        for content, complaint in [("[services]".encode("utf-16"), "UTF-16"), (b"#" * 2_000_000, "1 MiB")]:
            self.config.write_bytes(content)
            self.assertIn(complaint, self.complaint())
        self.config = self.folder
        self.assertIn("directory", self.complaint())

    def test_files_as_people_save_them(self):
        (self.folder / "key").write_bytes(f"\ufeff{SECRET}\r\n".encode())
        lines = ["\ufeff# Payments", "[services.Payments]", f'webhook = "{self.receiver.url}"', "", "rate = '600 / m'"]
        self.start("\r\n".join([*lines, 'secret = { file = "key" }', 'wire = "Skald"', "breaker = false"]))
        self.send("Placed", id="a")
        self.assertTrue(self.receiver.take().is_signed_by(KEY))


unittest.main()
