import json
import signal
import unittest
from datetime import UTC, datetime, timedelta

from returns import EXAMPLES, RETURNS, STORIES, at, observe, request, run_of, runs, seen, steps, stories
from skald_server import TRIP, ServerTest, booking, eventually, skald


class Observing(ServerTest):
    def returns(self, config=""):
        return self.serve(config, sagas=(RETURNS,))

    def test_each_story_is_shown_for_what_it_is_and_survives_a_kill(self):
        server = self.returns()
        self.assertEqual(observe(server, EXAMPLES[::-1]).json, {"accepted": len(EXAMPLES), "refused": []})
        server.stop(signal.SIGKILL)
        server = self.serve(sagas=(TRIP,))
        self.assertEqual(stories(server), STORIES)
        counts = server.get("/v1/choreographies/returns").json["runs"]
        self.assertEqual([counts[name] for name in ("total", "running", "overdue", "failed", "completed")], [8, 1, 1, 1, 5])
        self.assertEqual({(run["kind"], run["authority"]) for run in runs(server)}, {("choreography", "reconstructed")})
        self.assertEqual((self.folder / "data" / "observations.db").stat().st_mode & 0o777, 0o600)

    def test_a_step_has_its_times_retries_and_effects_and_no_payload(self):
        server = self.returns()
        emitted = [{"messageId": "m-2", "messageType": "urn:message:Shop:ParcelReceived"}]
        handler = ("Shop.Warehouse", "m-1", "ReturnRequested")
        observe(server, request("m-1", sentAt=at(0), data={"card": "a-secret"}))
        observe(server, seen("retrying", *handler, startedAt=at(0.0125), endedAt=at(1), error="busy"))
        observe(server, seen("handled", *handler, attempt=2, startedAt=at(2), endedAt=at(2.04), emitted=emitted))
        first, second = run_of(server, "m-2")["steps"]
        self.assertEqual([first[name] for name in ("application", "handoffMs", "handlerMs", "retries")], ["warehouse", 12.5, 40, 1])
        self.assertEqual(first["attempts"][0]["error"], {"type": None, "message": "busy"})
        self.assertEqual([(one["type"], one["declared"]) for one in first["emitted"]], [("ParcelReceived", True)])
        self.assertEqual([second[name] for name in ("application", "cause", "after", "status")], ["billing", "m-1", 0, "awaited"])
        self.assertFalse(any(b"a-secret" in file.read_bytes() for file in (self.folder / "data").iterdir()))

    def test_causes_tell_apart_two_runs_of_one_key(self):
        server = self.returns()
        observe(server, seen("sent", "warehouse", "p", "ParcelReceived", key="k", causeId="a", sentAt=at(-1)))
        self.assertEqual([(run["id"], run["findingKinds"]) for run in runs(server)], [("a", ["missing_evidence"])])
        observe(server, [request("a", key="k", sentAt=at(-9)), request("b", key="k", sentAt=at(-5))])
        self.assertEqual([(run["id"], run["messageCount"], run["findingKinds"]) for run in runs(server)], [("b", 1, []), ("a", 2, [])])

    def test_a_gap_is_missing_evidence_and_not_lateness(self):
        server = self.returns()
        observe(server, request("a", key="k", sentAt=at(-30 * 86400)))
        observe(server, seen("sent", "billing", "c", "RefundRefused", key="k", causeId="lost", sentAt=at(0)))
        run = run_of(server, "a")
        self.assertEqual(steps(run)[0], ("warehouse", "ReturnRequested", "missing", "none"))
        self.assertEqual((run["findingKinds"], run["messages"][1]["link"]), (["missing_evidence"], "key"))

    def test_time_alone_makes_a_run_overdue_and_an_answer_makes_it_late(self):
        server = self.returns()
        sent = datetime.now(UTC) - timedelta(days=14, seconds=-0.5)
        observe(server, request("a", sentAt=sent.isoformat()))
        eventually(lambda: runs(server, status="overdue"))
        observe(server, seen("sent", "warehouse", "b", "ParcelReceived", causeId="a"))
        self.assertEqual(stories(server), {None: ("running", ["late"])})

    def test_lists_filter_search_and_page(self):
        server = self.returns()
        observe(server, EXAMPLES)
        keys = lambda **query: [run["key"] for run in runs(server, **query)]
        everything = runs(server)
        self.assertEqual(everything, sorted(everything, key=lambda run: run["startedAt"], reverse=True))
        self.assertEqual(keys(status="failed", choreography="Returns"), ["r-failed"])
        self.assertEqual(keys(finding="undeclared_reaction"), ["r-undeclared"])
        failed = run_of(server, runs(server, key="r-failed")[0]["id"])
        for text in ("r-failed", failed["messages"][1]["id"], failed["traceId"].upper(), f"00-{failed['traceId']}-00f067aa0ba902b7-01"):
            self.assertEqual(keys(q=text), ["r-failed"])
        self.assertEqual(keys(q="r-failed", status="running") + keys(message="r-failed") + keys(q="'%\0"), [])
        paged, cursor = [], ""
        while cursor is not None:
            page = server.get(f"/v1/choreography-runs?limit=3&after={cursor}").json
            paged, cursor = paged + page["items"], page["next"]
        self.assertEqual(paged, everything)
        for query, verdict in (("status=x", "400 invalid_query"), ("after=zz", "400 invalid_cursor"), ("choreography=X", "404 unknown_choreography")):
            self.assertEqual(server.get(f"/v1/choreography-runs?{query}").verdict, verdict)

    def test_bad_observations_are_named_and_the_rest_are_kept(self):
        server = self.returns()
        lines = [request("a"), request(""), request("b", sentAt="noon"), 7, request("c", causeId="c"), request("d" * 257), seen("done", "x", "e", "T")]
        answer = observe(server, ("\ufeff" + "\r\n\r\n".join(map(json.dumps, lines))).encode()).json
        self.assertEqual([(one["index"], one["message"].split()[0]) for one in answer["refused"]],
                         [(1, "`messageId`"), (2, "`sentAt`"), (3, "an"), (4, "`causeId`"), (5, "`messageId`"), (6, "`outcome`")])
        self.assertEqual(observe(server, {}).verdict, "422 invalid_observation")
        self.assertEqual(observe(server, b"[{").verdict, "400 invalid_json")
        self.assertEqual(observe(server, [request("f")] * 10_001).verdict, "413 batch_too_long")
        self.assertEqual([run["id"] for run in runs(server)], ["a"])

    def test_storage_is_bounded_by_count_and_age_and_drops_whole_runs(self):
        server = self.returns("[choreographies]\nmax_messages = 9")
        for number in range(10):
            observe(server, [request(f"a{number}"), seen("sent", "warehouse", f"b{number}", "ParcelReceived", causeId=f"a{number}")])
        self.assertEqual([(run["id"], run["messageCount"]) for run in runs(server)], [(f"a{number}", 2) for number in (9, 8, 7, 6)])
        server.stop()
        server = self.returns('[choreographies]\nkeep = "1s"')
        eventually(lambda: not runs(server))

    def test_a_run_past_the_limit_says_so(self):
        server = self.returns()
        observe(server, [request("m0"), *(seen("sent", "x", f"m{number + 1}", "Echo", causeId=f"m{number}") for number in range(1100))])
        (run,) = runs(server)
        self.assertEqual((run["messageCount"], run["findingKinds"]), (1000, ["undeclared_reaction", "truncated"]))

    def test_deploying_judges_what_was_observed_before(self):
        server = self.serve('[choreographies.applications]\nanalytics = ["loyalty"]')
        command = lambda *arguments: skald(*arguments, SKALD_SERVER=server.url).stdout
        observe(server, EXAMPLES)
        self.assertEqual(command("deploy", RETURNS), "Choreography Returns is deployed.\n")
        eventually(lambda: stories(server) == STORIES)
        changed = self.folder / "returns.saga"
        changed.write_text(RETURNS.read_text().replace("analytics on RefundIssued", "analytics on ParcelReceived, RefundIssued"))
        self.assertIn("is replaced", command("deploy", changed))
        eventually(lambda: stories(server)["r-undeclared"] == ("completed", ["undeclared_message"]))
        self.assertIn("billing failed to handle ParcelReceived: the card has expired", command("runs", "show", "Returns", "r-failed"))
        self.assertEqual([run["key"] for run in json.loads(command("runs", "list", "--status", "failed", "--json"))["items"]], ["r-failed"])
        command("choreographies", "remove", "Returns")
        self.assertEqual((command("choreographies", "list"), runs(server)), ("No choreographies.\n", []))

    def test_roles(self):
        made = {role: self.make_token(f"a-{role}", "--role", role) for role in ("send", "read")}
        server = self.returns("\n".join(section for _, section in made.values()))
        sender, reader = (made[role][0] for role in ("send", "read"))
        self.assertEqual([observe(server, request("a"), token=token).status for token in (None, reader, sender)], [401, 403, 200])
        self.assertEqual([server.get("/v1/choreographies/Returns/runs/a", token=token).status for token in (sender, reader)], [403, 200])
        self.assertEqual(server.ask("DELETE", "/v1/choreographies/Returns", token=reader).status, 403)

    def test_sagas_go_on_when_the_observations_are_damaged(self):
        (self.folder / "data").mkdir()
        (self.folder / "data" / "observations.db").write_text("not a database" * 100)
        server = self.serve()
        self.assertEqual(server.send(booking("t")).verdict, "200 applied")
        answer = observe(server, request("a"))
        self.assertEqual(answer.verdict, "503 store_unavailable")
        self.assertIn("may be deleted", answer.text)

    def test_a_queue_that_others_need_is_not_read(self):
        self.assertIn("needs a `[rabbitmq]`", self.refusal("[choreographies]\ntap = true"))
        self.assertIn("the inbox", self.refusal('[rabbitmq]\nurl = "amqp://127.0.0.1:1"\n[choreographies]\naudit_queues = ["skald"]'))


unittest.main()
