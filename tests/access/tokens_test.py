import hashlib
import re
import socket
import unittest

from skald_server import ServerTest, about, booking, skald

HOLDERS = {
    "shop": ["--role", "send"],
    "hotel": ["--role", "work", "--service", "rooms"],
    "teller": ["--role", "work", "--service", "bank"],
    "both": ["--role", "send,work", "--service", "bank"],
    "Zoë B": ["--role", "read"],
    "auditor": ["--role", "inspect"],
    "ops": ["--role", "operate"],
}
SECRET = "correct-horse-battery-staple"


class Roles(ServerTest):
    def setUp(self):
        super().setUp()
        made = {name: self.make_token(name, *flags) for name, flags in HOLDERS.items()}
        self.tokens = {name: token for name, (token, _) in made.items()}
        self.server = self.serve('[log]\nlevel = "debug"\n' + "".join(section for _, section in made.values()))
        self.server.token = self.tokens["ops"]

    def sent_by(self, name, message):
        return self.server.send(message, token=self.tokens[name]).verdict

    def open_call(self):
        self.assertEqual(self.sent_by("shop", booking("t")), "200 applied")
        return self.server.take("rooms", token=self.tokens["hotel"])

    def test_each_route_takes_only_its_role(self):
        allowed = {
            "anyone": {None, *HOLDERS},
            "any token": set(HOLDERS),
            "send or work": {"shop", "hotel", "teller", "both", "ops"},
            "work": {"hotel", "teller", "both", "ops"},
            "read": {"Zoë B", "auditor", "ops"},
            "inspect": {"auditor", "ops"},
            "operate": {"ops"},
        }
        paths = self.server.get("/openapi.json").json["paths"]
        self.server.token = None
        self.assertGreater(len(paths), 10)
        for path, operations in paths.items():
            for method, operation in operations.items():
                for name in [None, *HOLDERS]:
                    with self.subTest(method=method, path=path, name=name):
                        answer = self.server.ask(method.upper(), re.sub("{.*?}", "x", path), token=self.tokens.get(name))
                        if name in allowed[operation["x-role"]]:
                            self.assertNotIn(answer.status, (401, 403))
                        else:
                            self.assertEqual(answer.verdict, "403 forbidden" if name else "401 unauthorized")
                            self.assertEqual(answer.type, "application/problem+json")

    def test_any_token_can_ask_who_it_is(self):
        self.server.token = None
        for name, roles in [("shop", ["send"]), ("hotel", ["work"]), ("both", ["send", "work"]), ("Zoë B", ["read"])]:
            self.assertEqual(self.server.get("/v1/me", token=self.tokens[name]).json, {"actor": name, "roles": roles})
        for token in (None, "wrong"):
            self.assertEqual(self.server.get("/v1/me", token=token).verdict, "401 unauthorized")

    def test_only_a_whole_bearer_token_counts(self):
        token, self.server.token = self.server.token, None
        digest = hashlib.sha256(token.encode()).hexdigest()
        for header in ["", "Bearer", token, f"Basic {token}", f"Bearer {token[:-1]}", f"Bearer {token}0", f"Bearer {digest}"]:
            answer = self.server.get("/metrics", headers={"Authorization": header})
            self.assertEqual(answer.verdict, "401 unauthorized")
            self.assertTrue(answer.headers["WWW-Authenticate"].startswith("Bearer"))
        self.assertEqual(self.server.get("/metrics", headers={"Authorization": f"bearer  {token}"}).status, 200)
        self.assertEqual(self.server.get("/nowhere").status, 401)

    def test_a_token_does_not_outlast_its_request(self):
        connection = self.server.connect()
        self.addCleanup(connection.close)
        for headers, status in [({"Authorization": f"Bearer {self.server.token}"}, 200), ({}, 401)]:
            connection.request("GET", "/v1/definitions", headers=headers)
            response = connection.getresponse()
            response.read()
            self.assertEqual(response.status, status)

    def test_a_stranger_is_refused_before_the_body(self):
        with socket.create_connection(("127.0.0.1", self.server.port), timeout=60) as client:
            client.sendall(b"POST /v1/messages HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 30000000\r\n\r\n")
            self.assertTrue(client.recv(4096).startswith(b"HTTP/1.1 401"))
        self.server.token = None
        self.assertEqual(self.server.ask("GET", "/healthz", b"x").verdict, "400 invalid_http")

    def test_the_actor_is_the_name_of_the_token(self):
        self.assertEqual(self.sent_by("shop", booking("t", actor="ops")), "200 applied")
        self.server.answer(self.server.take("rooms"), "RoomHeld", token=self.tokens["hotel"])
        self.server.ask("POST", "/v1/sagas/Trip/instances/t/repair", {"action": "pause", "actor": "x", "reason": "r"})
        self.assertEqual([step["actor"] for step in self.server.trip("t", "/history")["items"]], ["shop", "hotel", "ops"])

    def test_a_worker_takes_and_extends_only_its_own_calls(self):
        call = self.open_call()
        teller, hotel = self.tokens["teller"], self.tokens["hotel"]
        for services in (["rooms"], ["bank", "ROOMS"]):
            self.assertEqual(self.server.work({"services": services}, token=teller).verdict, "403 forbidden")
        self.assertEqual(self.server.work({"extend": [call["id"]]}, token=teller).json["expired"], [call["id"]])
        self.assertEqual(self.server.work({"extend": [call["id"]]}, token=hotel).json["expired"], [])
        self.sent_by("shop", booking("u"))
        self.assertEqual(self.server.work({"services": []}, token=teller).json["work"], [])

    def test_only_its_own_worker_answers_a_call(self):
        call = self.open_call()
        for result in ({}, {"type": "RoomHeld"}, {"type": "Declined"}, {"error": "down"}):
            self.assertEqual(self.server.answer(call, token=self.tokens["teller"], **result)["error"]["code"], "forbidden")
        # Both services answer with Declined, so only the instance can tell whose call it fits.
        answers = [about("RoomHeld", "t"), about("room_held", "t"), about("Declined", "t")]
        answers += [about("RoomHeld", "t", replyTo=call["id"]), {"replyTo": call["id"], "error": "down"}]
        for name in ("shop", "teller", "both"):
            for answer in answers:
                self.assertEqual(self.sent_by(name, answer), "403 forbidden", (name, answer))
            batch = self.server.send(answers, token=self.tokens[name]).json
            self.assertEqual({item["error"]["code"] for item in batch}, {"forbidden"})
        self.assertEqual(len(self.server.trip("t", "/history")["items"]), 1)
        self.assertEqual(self.server.get("/v1/dead-letters").json["items"], [])
        self.assertEqual(self.sent_by("hotel", about("RoomHeld", "t")), "200 applied")

    def test_an_event_that_answers_a_call_needs_its_worker(self):
        self.server.fail(self.open_call(), transient=False)
        self.assertEqual(self.server.take("rooms")["type"], "FreeRoom")
        self.assertEqual(self.sent_by("shop", about("RoomFreed", "t")), "403 forbidden")
        self.assertEqual(self.sent_by("hotel", about("RoomFreed", "t")), "200 applied")
        self.assertEqual(self.server.trip("t")["state"], "Cancelled")

    def test_a_worker_sends_nothing_but_answers(self):
        early = [booking("t"), about("RoomFreed", "t"), about("RoomHeld", "t"), {"type": "Pay", "data": {"payment": "p"}}]
        for message in early:
            self.assertEqual(self.sent_by("hotel", message), "403 forbidden", message)
        self.assertEqual(self.sent_by("both", booking("t")), "200 applied")

    def test_any_host_name_but_no_other_origin(self):
        self.assertEqual(self.server.get("/metrics", headers={"Host": "sagas.example"}).status, 200)
        self.assertEqual(self.server.get("/metrics", headers={"Origin": "http://127.0.0.1:1"}).verdict, "403 foreign_origin")

    def test_the_command_line(self):
        listing = ["list", "--server", self.server.url]
        self.assertIn("set SKALD_TOKEN", skald(*listing).stderr)
        self.assertIn("Trip", skald(*listing, SKALD_TOKEN=self.tokens["Zoë B"] + "\r\n").stdout)
        self.assertIn("needs the role `read`", skald(*listing, "--token", self.tokens["shop"]).stderr)
        self.assertIn("does not know this token", skald(*listing, "--token", "wrong").stderr)
        self.assertIn("no spaces", skald(*listing, "--token", "a\r\nHost: b").stderr)
        self.assertNotIn(SECRET, skald("list", "--help", SKALD_TOKEN=SECRET).stdout)

    def test_no_token_reaches_the_log_the_api_or_the_store(self):
        self.server.fail(self.open_call(), transient=False)
        stray = self.tokens["shop"]
        shown = [self.server.get("/metrics", token=stray).text, self.server.get("/metrics", token=stray + "x").text]
        shown.append(self.server.get(f"/{stray}?access_token={stray}", token="wrong").text)
        for path, operations in self.server.get("/openapi.json").json["paths"].items():
            if "get" in operations:
                shown.append(self.server.get(path.replace("{saga}", "Trip").replace("{key}", "t").replace("{", "").replace("}", "")).text)
        self.server.stop()
        self.assertEqual([line["status"] for line in self.server.lines("request refused")], [403, 401, 401])
        stored = [file.read_bytes().decode("latin-1") for file in (self.folder / "data").iterdir() if file.is_file()]
        everything = "".join([*shown, *stored, self.server.log()])
        self.assertIn("HoldRoom", everything)
        for token in self.tokens.values():
            self.assertNotIn(token[6:40], everything)
            self.assertNotIn(hashlib.sha256(token.encode()).hexdigest(), everything)


class Configuration(ServerTest):
    def test_loopback_needs_no_token_and_refuses_other_names(self):
        server = self.serve()
        self.assertEqual(server.send(booking("t")).verdict, "200 applied")
        self.assertEqual(server.trip("t", "/history")["items"][0]["actor"], "anonymous")
        self.assertEqual(server.get("/metrics", headers={"Host": "sagas.example"}).verdict, "403 foreign_host")

    def test_another_address_needs_tokens_and_tls(self):
        token, section = self.make_token("ops", "--role", "operate")
        self.assertIn("with no tokens", self.refusal("", host="0.0.0.0"))
        self.assertIn("without TLS", self.refusal(section, host="0.0.0.0"))
        self.assertIn("needs tokens", self.refusal("[tls]\nproxy = true", host="0.0.0.0"))
        server = self.serve(section + "[tls]\nproxy = true", host="0.0.0.0")
        self.assertIn("http://0.0.0.0:", server.greeting)
        self.assertEqual([server.get(path).status for path in ("/healthz", "/metrics")], [200, 401])
        proxied = {"Host": "sagas.example", "Origin": "https://sagas.example"}
        self.assertEqual(server.send(booking("t"), token=token, headers=proxied).verdict, "200 applied")

    def test_tokens_from_the_environment_a_file_and_several_hashes(self):
        (self.folder / "token").write_bytes(b"\xef\xbb\xbf" + SECRET.encode() + b"-2\r\n")
        hashes = [hashlib.sha256(f"{SECRET}-{n}".encode()).hexdigest() for n in (3, 4)]
        config = f"""
            tokens.a = {{ roles = ["read"], token = {{ env = "READER" }} }}
            tokens.b = {{ roles = "Read", token = {{ file = "token" }} }}
            tokens.c = {{ roles = ["read", "work"], services = ["hotel"], sha256 = ["{hashes[0]}", "{hashes[1].upper()}"] }}"""
        server = self.serve(config, environment={"READER": f"{SECRET}-1"})
        self.assertEqual([server.get("/metrics", token=f"{SECRET}-{n}").status for n in range(1, 6)], [200] * 4 + [401])
        self.assertEqual(server.lines("a token names a service that no saga calls")[0]["service"], "hotel")

    def test_mistakes_are_named_and_no_secret_is_quoted(self):
        digest = f'sha256 = "{"0" * 64}"'
        for section, complaint in [
            (f'roles = ["read"]\ntoken = "{SECRET}"', "skald.toml:3: `tokens.a.token` must not stand in this file"),
            (f'roles = ["read"]\ntoken = {SECRET}', "skald.toml:3: this is not TOML"),
            (f'roles = ["read"]\nsha256 = "{SECRET}"', "64 hexadecimal digits"),
            (f'roles = ["read"]\ntoken.env = "{SECRET}"', "is not set"),
            (f'roles = ["read"]\ntoken.file = "{SECRET}"', "cannot be read"),
            ('roles = ["read"]\ntoken.env = "SHORT"', "at least 20"),
            ('roles = ["read"]', "needs `sha256` or `token`"),
            (digest, "needs `roles`"),
            (f'roles = ["admin"]\n{digest}', "unknown role"),
            (f'roles = ["work"]\n{digest}', "needs `services`"),
            (f'roles = ["send"]\nservices = ["bank"]\n{digest}', 'with the role "work"'),
            (f'roles = ["read"]\n{digest}\n[tokens.b]\nroles = ["send"]\n{digest}', "same token as `tokens.a`"),
            (f'roles = ["read"]\n{digest}\n[tokens.system]', "the audit trail uses"),
        ]:
            said = self.refusal(f"[tokens.a]\n{section}\n", environment={"SHORT": "horse"})
            self.assertIn(complaint, said)
            self.assertNotIn("horse", said)
        self.assertIn("is empty", self.refusal("[tokens]"))

    def test_making_a_token(self):
        made = skald("token", "shop", "--role", "send")
        token = made.stderr.split()[-1]
        digest = hashlib.sha256(token.encode()).hexdigest()
        self.assertEqual(made.stdout, f'\n[tokens.shop]\nroles = ["send"]\nsha256 = "{digest}"\n')
        self.assertNotEqual(token, self.make_token("shop", "--role", "send")[0])
        for flags in ([], ["--role", "admin"], ["--role", "work"], ["--role", "send", "--service", "bank"]):
            self.assertEqual(skald("token", "shop", *flags).returncode, 2)


unittest.main()
