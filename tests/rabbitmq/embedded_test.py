import os
import subprocess

from estate import BusTest


class Embedded(BusTest):
    def host(self, config, *services):
        (self.folder / "bus.toml").write_text(config)
        command = [os.environ["EMBEDDED_HOST"], self.folder / "data", self.folder / "bus.toml", *services]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.addCleanup(process.kill)
        return lambda: process.communicate(timeout=60)[0]

    def test_a_program_calls_a_service_over_the_broker(self):
        self.endpoint(self.payments)
        output = self.host(self.config(), "payments")
        request = self.receive(self.payments).json["requestId"]
        self.send("Charged", {"orderId": "o-1", "receipt": "r"}, requestId=request)
        self.assertEqual(output(), "Paid\n")

    def test_settings_that_would_have_no_effect_are_refused(self):
        self.assertIn("belongs in `remoteServices`", self.host(self.config())())
        self.assertIn("`tls` is not a setting", self.host(self.config(more="[tls]\nproxy = true"), "payments")())
