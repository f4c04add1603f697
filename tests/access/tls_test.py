import json
import socket
import ssl
import subprocess
import unittest

from skald_server import ServerTest, booking, skald

FILES = '[tls]\ncertificate = "server.pem"\nkey = "server.key"\n'


class Tls(ServerTest):
    def setUp(self):
        super().setUp()
        self.certificate = self.certify("server")

    def certify(self, name, subject="IP:127.0.0.1", protection=("-noenc",)):
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -days 1 -subj /CN=test".split()
        command += ["-addext", f"subjectAltName={subject}", "-out", f"{name}.pem", "-keyout", f"{name}.key", *protection]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        return self.folder / f"{name}.pem"

    def serve_tls(self, more="", **options):
        server = self.serve(FILES + more, **options)
        server.tls = ssl.create_default_context(cafile=self.certificate)
        return server

    def connect(self, server):
        plain = socket.create_connection(("127.0.0.1", server.port), timeout=60)
        return self.enterContext(server.tls.wrap_socket(plain, server_hostname="127.0.0.1", suppress_ragged_eofs=False))

    def test_a_public_address_with_large_messages_in_both_versions(self):
        token, section = self.make_token("ops", "--role", "operate")
        server = self.serve_tls(section, host="0.0.0.0")
        self.assertIn("https://0.0.0.0:", server.greeting)
        self.assertEqual(server.get("/metrics").status, 401)
        server.token = token
        note = "".join(map(str, range(900_000)))
        for version in (ssl.TLSVersion.TLSv1_3, ssl.TLSVersion.TLSv1_2):
            server.tls.maximum_version = version
            self.assertEqual(server.send(booking(version.name, note=note), headers={"Origin": server.url}).status, 200)
            self.assertTrue(server.take("rooms")["data"]["note"] == note)
        shown = skald("show", "Trip", "TLSv1_2", "--json", "--server", server.url, "--ca-file", self.certificate, "--token", token)
        self.assertTrue(json.loads(shown.stdout)["data"]["note"] == note)
        self.assertEqual(server.stop(), 0)

    def test_pipelined_requests_end_with_a_proper_close(self):
        client = self.connect(self.serve_tls())
        client.sendall(b"GET /healthz HTTP/1.1\r\n\r\n" * 20 + b"GET /healthz HTTP/1.1\r\nConnection: close\r\n\r\n")
        self.assertEqual(b"".join(iter(lambda: client.recv(65536), b"")).count(b"200 OK"), 21)

    def test_a_stream_of_events(self):
        server = self.serve_tls()
        client = self.connect(server)
        client.sendall(b"GET /v1/events HTTP/1.1\r\nAccept: text/event-stream\r\n\r\n")
        server.send(booking("t"))
        server.answer(server.take("rooms"), "Declined")
        with client.makefile() as lines:
            self.assertIn("TripEnded", next(line for line in lines if line.startswith("data:")))

    def test_other_protocols_cost_only_their_connection(self):
        server = self.serve_tls()
        with socket.create_connection(("127.0.0.1", server.port), timeout=60) as client:
            client.sendall(b"\x16\x03\x01\x00\x05hello" + bytes(100))
            self.assertNotIn(b"HTTP", b"".join(iter(lambda: client.recv(4096), b"")))
        self.assertIn("starts with https://", skald("list", "--server", f"127.0.0.1:{server.port}").stderr)
        self.assertEqual(server.get("/healthz").status, 200)

    def test_the_command_line_verifies_the_server(self):
        server = self.serve_tls()
        listing = ["list", "--server", server.url]
        self.assertIn("Trip", skald(*listing, SKALD_CA_FILE=str(self.certificate)).stdout)
        self.assertRegex(skald(*listing).stderr, "not trusted.*--ca-file")
        self.assertIn("not trusted", skald(*listing, "--ca-file", self.certify("other")).stderr)
        self.assertIn("No such file", skald(*listing, "--ca-file", self.folder / "none").stderr)
        by_name = skald("list", "--server", f"https://localhost:{server.port}", "--ca-file", self.certificate)
        self.assertIn("hostname mismatch", by_name.stderr)
        server.stop()
        self.certify("server", "DNS:localhost")
        server.start()
        self.assertIn("IP address mismatch", skald("list", "--server", server.url, "--ca-file", self.certificate).stderr)
        self.assertIn("Trip", skald("list", "--server", f"https://localhost:{server.port}", "--ca-file", self.certificate).stdout)

    def test_the_command_line_tells_a_server_without_tls(self):
        self.assertIn("http://?", skald("list", "--server", f"https://127.0.0.1:{self.serve().port}").stderr)

    def test_files_that_cannot_be_used(self):
        self.certify("other")
        self.certify("locked", protection=("-passout", "pass:phrase"))
        for certificate, key, complaint in [
            ("server.pem", "none", "skald.toml:3: `tls.key` cannot be read"),
            ("server.pem", "other.key", "other.key is not the key of the first certificate"),
            ("server.pem", "server.pem", "server.pem must be a private key"),
            ("server.key", "server.key", "server.key must be a certificate"),
            ("locked.pem", "locked.key", "with no passphrase"),
        ]:
            self.assertIn(complaint, self.refusal(f'[tls]\ncertificate = "{certificate}"\nkey = "{key}"'))
        self.assertIn("needs the files", self.refusal('[tls]\nkey = "server.key"'))
        self.assertIn("with no tokens", self.refusal(FILES, host="0.0.0.0"))


unittest.main()
