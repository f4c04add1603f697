import os
import subprocess
import sys

from estate import HERE, BusTest, broker

SAMPLE = HERE.parents[1] / "samples/rabbitmq"


class Sample(BusTest):
    def participant(self, *command):
        process = subprocess.Popen(command, env=os.environ | self.environment, stdout=subprocess.PIPE, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process.stdout

    def test_participants_in_two_languages_serve_the_checkout(self):
        subprocess.run(["npm", "run", "--silent", "build"], cwd=SAMPLE / "payments", check=True)
        self.environment = {"RABBITMQ_URL": broker().url}
        self.endpoint(self.client)
        self.subscribe("Shop.Contracts:OrderAccepted")
        config = (SAMPLE / "skald.toml").read_text()
        self.server = self.serve(config, sagas=[SAMPLE / "checkout.saga"], environment=self.environment)
        inventory = self.participant(sys.executable, SAMPLE / "inventory/inventory.py")
        self.participant("node", SAMPLE / "payments/dist/payments.js")

        orders = [
            ("tea", 2, 12.5, "Accepted"),
            ("kettle", 9, 810, "Cancelled"),
            ("kettle", 11, 1, "Rejected"),
            ("pot", 1, 1, "Abandoned"),
        ]
        for number, (sku, quantity, total, end) in enumerate(orders):
            order = {"orderId": f"o-{number}", "lines": [{"sku": sku, "quantity": quantity}], "total": total}
            self.server.send({"type": "OrderSubmitted", "data": order})
            self.reaches(end, order["orderId"], "Checkout")
        self.assertEqual(self.receive(self.client).json["message"], {"orderId": "o-0", "paymentId": "p-1"})
        handled = [inventory.readline() for _ in range(6)]
        self.assertEqual(handled[-1], 'ReleaseStock o-3 {"tea": 98, "kettle": 10}\n')
