import json
import os
import re
import shutil
import signal
import subprocess
import unittest

from skald_server import TRIP, ServerTest, about, booking, eventually, skald

PAYLOAD = "card-4111"
TRACE = "0af7651916cd43dd8448eb211c80319c"


def run_some_trips(server):
    """Leaves one trip booked, one undoing a faulted call, one paused in Waiting and one terminated."""
    secret = {"note": PAYLOAD, "headers": {"tenant": PAYLOAD}}
    server.send(booking("booked", "0s", **secret))
    server.answer(server.take("rooms"), "RoomHeld")
    server.answer(server.take("bank"), "Charged")
    eventually(lambda: server.trip("booked")["state"] == "Booked")
    for key, action in [("paused", "pause"), ("ended", "terminate")]:
        server.send(booking(key, **secret))
        server.answer(server.take("rooms"), "RoomHeld")
        server.ask("POST", f"/v1/sagas/Trip/instances/{key}/repair", {"action": action, "reason": PAYLOAD})
    server.send(booking("faulted", id="m-1", traceparent=f"00-{TRACE}-b7ad6b7169203331-01", **secret))
    for _ in range(3):
        server.answer(server.take("rooms"), error={"message": PAYLOAD, "transient": True})
    server.send(about("TripApproved", "booked", id="m-2"))


class Metrics(ServerTest):
    def test_counts_follow_the_work_and_gauges_survive_a_crash(self):
        server = self.serve()
        self.assertEqual(server.metrics()['skald_faults_total{service="rooms",command="HoldRoom"}'], 0)
        run_some_trips(server)
        metrics = server.metrics()
        expected = {
            'skald_instances_started_total{saga="Trip"}': 4,
            'skald_instances_finished_total{saga="Trip",status="succeeded"}': 1,
            'skald_instances_finished_total{saga="Trip",status="failed"}': 1,
            'skald_instance_duration_seconds_count{saga="Payment"}': 1,
            'skald_steps_total{saga="Payment",outcome="applied"}': 2,
            'skald_attempts_total{service="rooms"}': 7,
            'skald_retries_total{service="rooms"}': 2,
            'skald_attempt_duration_seconds_count{service="rooms"}': 6,
            'skald_attempt_duration_seconds_count{service="billing"}': 1,
            'skald_faults_total{service="rooms",command="HoldRoom"}': 1,
            'skald_deadline_breaches_total{saga="Trip",deadline="Approval"}': 1,
            'skald_http_requests_total{route="POST /v1/messages",code="200"}': 4,
            'skald_http_request_duration_seconds_count{route="POST /v1/messages"}': 5,
            "skald_events_published_total": 2,
            "skald_dead_letters_total": 2,
        }
        self.assertEqual({name: metrics[name] for name in expected}, expected)
        self.assertGreater(metrics["skald_commit_duration_seconds_sum"], 0)

        server.stop(signal.SIGKILL)
        for metrics in (metrics, server.start().metrics()):
            gauges = ("skald_instances{", "skald_queue_depth", "skald_stored")
            self.assertEqual(
                {name: value for name, value in metrics.items() if name.startswith(gauges) and value},
                {
                    'skald_instances{saga="Payment",state="Taken",status="succeeded"}': 1,
                    'skald_instances{saga="Trip",state="Booked",status="succeeded"}': 1,
                    'skald_instances{saga="Trip",state="Holding",status="compensating"}': 1,
                    'skald_instances{saga="Trip",state="Waiting",status="paused"}': 1,
                    'skald_instances{saga="Trip",state="Waiting",status="failed"}': 1,
                    'skald_queue_depth{service="rooms"}': 1,
                    "skald_stored_dead_letters": 2,
                },
            )
            self.assertGreater(metrics['skald_queue_age_seconds{service="rooms"}'], 0)
            self.assertEqual(metrics['skald_queue_age_seconds{service="bank"}'], 0)

    def test_promtool_accepts_them(self):
        if not shutil.which("promtool"):
            self.skipTest("promtool is not installed")
        server = self.serve()
        run_some_trips(server)
        check = ["promtool", "check", "metrics"]
        text = server.get("/metrics").text
        result = subprocess.run(check, input=text, capture_output=True, text=True)
        self.assertEqual((result.returncode, result.stdout + result.stderr), (0, ""))
        self.assertNotEqual(subprocess.run(check, input=text + "x{\n", capture_output=True, text=True).returncode, 0)

    def test_requests_cannot_add_series(self):
        server = self.serve()

        def series_after(name):
            server.send([booking(name), {"type": name}, about("TripApproved", name + "x")])
            for target in (f"/{name}", f"/v1/sagas/{name}/instances", f"/v1/sagas/Trip/instances/{name}", "/metrics"):
                server.get(target)
            server.ask(name.upper(), "/metrics")
            server.work({"services": [name]})
            return set(server.metrics())

        self.assertEqual(series_after("first"), series_after("second"))


class Logs(ServerTest):
    def test_lines_name_the_key_the_message_and_the_trace_but_no_payload(self):
        server = self.serve('log.level = "debug"')
        run_some_trips(server)
        server.stop()
        start = next(line for line in server.lines("step") if line.get("messageId") == "m-1")
        self.assertEqual([start[name] for name in ("level", "saga", "key", "traceId")], ["debug", "Trip", "faulted", TRACE])
        self.assertEqual([(line["attempt"], line["traceId"]) for line in server.lines("retry")], [(2, TRACE), (3, TRACE)])
        fault, refused = server.lines("dead letter")
        self.assertEqual((fault["key"], fault["code"], fault["traceId"]), ("faulted", "retries_exhausted", TRACE))
        (breach,) = server.lines("deadline breached")
        self.assertEqual((refused["messageId"], refused["traceId"]), ("m-2", breach["traceId"]))
        self.assertEqual([line["key"] for line in server.lines("repair")], ["paused", "ended"])
        self.assertNotIn(PAYLOAD, server.log())

    def test_text_and_levels(self):
        server = self.serve('[log]\nlevel = "warning"\nformat = "text"')
        run_some_trips(server)
        lines = [re.match(r"\S+Z (.*?) saga=\"Trip\" key=", line)[1] for line in server.log().splitlines()]
        self.assertEqual(lines, ["warning deadline breached", "warning dead letter", "warning dead letter"])

    def test_a_log_that_nobody_reads_stops_nothing(self):
        os.mkfifo(self.folder / "log")
        pipe = os.open(self.folder / "log", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, pipe)
        server = self.serve('log.level = "debug"')
        self.assertEqual(server.send([booking(f"t{n}") for n in range(6000)]).status, 200)
        text = os.read(pipe, 2**24)
        server.send(booking("last"))
        lines = [json.loads(line) for line in (text + os.read(pipe, 2**24)).splitlines()]
        *kept, notice, last = lines
        self.assertEqual((notice["message"], last["key"]), ("lines were dropped", "last"))
        self.assertEqual(len(kept) + notice["count"], 6000)
        server.send([booking(f"u{n}") for n in range(1000)])
        self.assertEqual(server.stop(), 0)

    def test_changes_of_version_name_their_actor(self):
        token, config = self.make_token("ana", "--role", "operate")
        server = self.serve(config)
        (self.folder / "next.saga").write_text(TRIP.read_text().replace("saga Trip {", "saga Trip version 2 {"))
        for command in (["deploy", self.folder / "next.saga"], ["activate", "Trip", 1], ["retire", "Trip", 2]):
            self.assertEqual(skald(*command, SKALD_SERVER=server.url, SKALD_TOKEN=token).returncode, 0)
        for change, version in (("deployed", 2), ("activated", 1), ("retired", 2)):
            [line] = [line for line in server.lines(f"version {change}") if line["saga"] == "Trip"]
            self.assertEqual((line["version"], line["actor"]), (version, "ana"))

    def test_a_flood_is_cut_short(self):
        server = self.serve()
        server.send([booking("t"), *(booking("t", note=str(n)) for n in range(1000))])
        self.assertEqual(server.metrics()["skald_dead_letters_total"], 1000)
        self.assertLess(len(server.lines("dead letter")), 1000)
        self.assertEqual(server.lines("more lines are left out this second")[0]["like"], "dead letter")


unittest.main()
