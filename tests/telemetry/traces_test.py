import json
import signal
import threading
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from skald_server import ServerTest, about, booking, eventually

TRACE, SPAN = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
OTHER_TRACE, OTHER_SPAN = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
PARENT, OTHER_PARENT = f"00-{TRACE}-{SPAN}-01", f"00-{OTHER_TRACE}-{OTHER_SPAN}-01"
SECRET = "collector-key-4111"


def trace_of(message):
    return message["traceparent"].split("-")[1]


def span_of(message):
    return message["traceparent"].split("-")[2]


class Collector(ThreadingHTTPServer):
    """Answers with each of `statuses` and then with 200, while it is `awake`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), CollectorHandler)
        self.statuses, self.requests, self.spans = [], [], []
        self.awake = threading.Event()
        self.awake.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, address):
        """Tests end by killing the server, perhaps in the middle of a request."""

    def config(self, interval="10ms"):
        return f"""[otlp]
            endpoint = "http://127.0.0.1:{self.server_port}"
            headers = {{ api-key = "{SECRET}" }}
            service_name = "travel"
            interval = "{interval}"
            """

    def named(self, name):
        return eventually(lambda: [span for span in self.spans if span["name"] == name])

    def ancestry(self, span):
        """The names from the first span that came here down to this one, after the id of that one's parent."""
        parent = [s for s in self.spans if (s["traceId"], s["spanId"]) == (span["traceId"], span.get("parentSpanId"))]
        return (self.ancestry(*parent) if parent else [span.get("parentSpanId")]) + [span["name"]]


class CollectorHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.awake.wait()
        status = self.server.statuses.pop(0) if self.server.statuses else 200
        self.server.requests.append((self.path, self.headers, body))
        if status == 200:
            self.server.spans += body["resourceSpans"][0]["scopeSpans"][0]["spans"]
        self.send_response(status)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


class Propagation(ServerTest):
    def setUp(self):
        super().setUp()
        self.server = self.serve()

    def test_a_trace_id_finds_its_instances_whoever_began_it(self):
        server = self.server
        server.send(booking("own"))
        server.send(booking("given"), headers={"traceparent": PARENT})
        server.send(booking("also"), headers={"traceparent": PARENT})
        own = server.trip("own", "/history")["items"][0]["traceId"]
        server.send(booking("joined"), headers={"traceparent": f"00-{own}-{SPAN}-01"})

        def keys(query):
            return [item["key"] for item in server.get(f"/v1/instances?{query}").json["items"]]

        self.assertEqual(keys(f"trace={own}"), ["own", "joined"])
        self.assertEqual(keys(f"trace={TRACE.upper()}&order=newest"), ["also", "given"])
        self.assertEqual(keys(f"trace={PARENT}&key=also"), ["also"])
        self.assertEqual(keys(f"trace={OTHER_TRACE}"), [])
        self.assertEqual(server.get("/v1/instances?trace=12").verdict, "400 invalid_query")
        self.assertEqual(server.get("/v1/instances?order=up").verdict, "400 invalid_query")

    def test_context_and_headers_last_through_retries_timers_children_undos_and_crashes(self):
        server = self.server
        server.send(booking("t", "50ms", headers={"tenant": "a"}), headers={"traceparent": PARENT, "tracestate": "v=1"})
        sent = []
        for service, reply in [("rooms", None), ("rooms", None), ("rooms", "RoomHeld"), ("bank", "Declined"), ("rooms", "RoomFreed")]:
            sent.append(server.take(service))
            server.answer(sent[-1], reply) if reply else server.fail(sent[-1])
            server.stop(signal.SIGKILL)
            server.start()
        sent += server.get("/v1/events").json["items"]
        self.assertEqual([message["type"] for message in sent], ["HoldRoom"] * 3 + ["Charge", "FreeRoom", "TripEnded"])
        for message in sent:
            self.assertEqual((trace_of(message), message["tracestate"], message["headers"]), (TRACE, "v=1", {"tenant": "a"}))
        self.assertEqual(len({SPAN, *map(span_of, sent)}), 7)
        self.assertEqual({step["traceId"] for step in server.trip("t", "/history")["items"]}, {TRACE})

    def test_a_later_message_adds_its_headers_and_brings_its_trace(self):
        server = self.server
        server.send(booking("t", headers={"tenant": "a", "user": "b"}, traceparent=PARENT, tracestate="v=1"))
        server.answer(server.take("rooms"), "RoomHeld")
        server.send(about("TripApproved", "t", headers={"user": "c"}, traceparent=OTHER_PARENT))
        charge = server.take("bank")
        self.assertEqual((trace_of(charge), charge["headers"]), (OTHER_TRACE, {"tenant": "a", "user": "c"}))
        self.assertNotIn("tracestate", charge)

    def test_a_timer_passes_on_the_headers_of_the_message_that_set_it(self):
        self.server.send(booking("t", "20ms", headers={"tenant": "a"}))
        self.server.answer(self.server.take("rooms"), "RoomHeld", headers={"hotel": "b"})
        self.assertEqual(self.server.take("bank")["headers"], {"tenant": "a", "hotel": "b"})

    def test_a_worker_cannot_move_a_call_to_its_own_trace(self):
        self.server.send(booking("t", "0s", traceparent=PARENT))
        self.server.answer(self.server.take("rooms"), "RoomHeld", traceparent=OTHER_PARENT)
        self.assertEqual(trace_of(self.server.take("bank")), TRACE)

    def test_the_message_goes_before_the_header_and_a_malformed_context_is_ignored(self):
        malformed = ["x", PARENT.upper(), PARENT + "-0", "ff" + PARENT[2:], PARENT.replace(SPAN, "0" * 16)]
        cases = [(PARENT, TRACE), ("01" + PARENT[2:] + "-more", TRACE), *((text, OTHER_TRACE) for text in malformed)]
        for number, (own, trace) in enumerate(cases):
            self.server.send(booking(f"t{number}", traceparent=own), headers={"traceparent": OTHER_PARENT})
            self.assertEqual(trace_of(self.server.take("rooms")), trace, own)
        self.server.send(booking("u"), headers={"traceparent": "x" * 1000, "tracestate": "v=1"})
        call = self.server.take("rooms")
        self.assertRegex(call["traceparent"], "^00-[0-9a-f]{32}-[0-9a-f]{16}-01$")
        self.assertNotIn("tracestate", call)

    def test_runs_of_one_key_share_nothing(self):
        (self.folder / "ping.saga").write_text(
            """event Pinged { id: string }
            service echo { command Pong {} }
            saga Ping {
              key id: string reusable
              start on Pinged {
                send Pong {}
                goto Done
              }
              success Done
            }"""
        )
        self.server.stop()
        server = self.serve(sagas=[self.folder / "ping.saga"])
        server.send(about("Pinged", "p", headers={"tenant": "a"}, traceparent=PARENT))
        first = server.take("echo")
        server.send(about("Pinged", "p"))
        second = server.take("echo")
        self.assertNotEqual(trace_of(second), TRACE)
        self.assertNotIn("headers", second)
        server.fail(first)
        retry = server.take("echo")
        self.assertEqual((retry["id"], trace_of(retry), retry["headers"]), (first["id"], TRACE, {"tenant": "a"}))

    def test_limits(self):
        server = self.server
        self.assertEqual(server.send(booking("t", headers={f"h{n}": "" for n in range(101)})).verdict, "413 too_large")
        self.assertEqual(server.send(booking("t", headers={"h": "x" * 8200})).status, 422)
        state = ",".join(f"v{n}={'x' * 96}" for n in range(9))
        server.send(booking("t", headers={"large": "x" * 5000, "small": "x"}, traceparent=PARENT, tracestate=state))
        server.answer(server.take("rooms"), "RoomHeld")
        server.send(about("TripApproved", "t", headers={"own": "x" * 5000}))
        charge = server.take("bank")
        self.assertEqual((set(charge["headers"]), charge["tracestate"]), ({"own", "small"}, state[:499]))
        server.send(booking("u", traceparent=PARENT, tracestate="v=1\r\nHost: x"))
        self.assertNotIn("tracestate", server.take("rooms"))


class Export(ServerTest):
    def setUp(self):
        super().setUp()
        self.collector = self.enterContext(Collector())
        self.addCleanup(self.collector.shutdown)
        self.addCleanup(self.collector.awake.set)

    def test_each_span_has_its_cause_for_a_parent(self):
        collector, server = self.collector, self.serve(self.collector.config())
        server.send(booking("t", "20ms", note=SECRET, id="m-1", traceparent=PARENT, headers={"h": SECRET}))
        attempts = []
        for reply in (None, None, "RoomHeld"):
            attempts.append(server.take("rooms"))
            server.answer(attempts[-1], reply) if reply else server.fail(attempts[-1])
        server.answer(server.take("bank"), "Declined")
        server.answer(server.take("rooms"), "RoomFreed")
        self.assertEqual(
            collector.ancestry(*collector.named("send TripEnded")),
            [SPAN, "Trip TripBooked", "send HoldRoom", "Trip RoomHeld", "Trip timeout", "send Pay", "Payment Pay"]
            + ["send Charge", "Payment Declined", "send Unpaid", "Trip Unpaid", "send FreeRoom", "Trip RoomFreed"]
            + ["send TripEnded"],
        )
        self.assertEqual({collector.ancestry(span)[0] for span in collector.spans}, {SPAN})
        self.assertEqual(len({span["spanId"] for span in collector.spans}), len(collector.spans))
        sent = list(map(span_of, attempts))
        self.assertEqual([span["spanId"] for span in collector.named("send HoldRoom")], sent)
        failures = collector.named("Trip HoldRoom")
        self.assertEqual([(span["parentSpanId"], span["status"]["code"]) for span in failures], [(sent[0], 2), (sent[1], 2)])

        (start,) = collector.named("Trip TripBooked")
        attributes = {each["key"]: each["value"] for each in start["attributes"]}
        self.assertEqual(attributes["skald.key"], {"stringValue": "t"})
        self.assertEqual(attributes["messaging.message.id"], {"stringValue": "m-1"})
        self.assertLessEqual(int(start["startTimeUnixNano"]), int(start["endTimeUnixNano"]))
        path, headers, body = collector.requests[0]
        self.assertEqual((path, headers["Content-Type"], headers["api-key"]), ("/v1/traces", "application/json", SECRET))
        self.assertEqual(body["resourceSpans"][0]["resource"]["attributes"][0]["value"], {"stringValue": "travel"})
        self.assertNotIn(SECRET, json.dumps(collector.spans))

    def test_roots_links_and_a_worker_s_own_span(self):
        collector, server = self.collector, self.serve(self.collector.config())
        server.send(booking("t"))
        call = server.take("rooms")
        server.answer(call, "RoomHeld", traceparent=f"00-{trace_of(call)}-{SPAN}-01")
        server.send(about("TripApproved", "t", traceparent=OTHER_PARENT))
        (approval,), (start,) = collector.named("Trip TripApproved"), collector.named("Trip TripBooked")
        self.assertNotIn("parentSpanId", start)
        self.assertEqual(collector.named("Trip RoomHeld")[0]["parentSpanId"], SPAN)
        self.assertEqual((approval["traceId"], approval["parentSpanId"]), (OTHER_TRACE, OTHER_SPAN))
        self.assertEqual(approval["links"], [{"traceId": start["traceId"], "spanId": start["spanId"]}])

    def test_shutting_down_sends_one_batch_without_what_is_not_sampled(self):
        server = self.serve(self.collector.config("1m"))
        server.send(booking("quiet", traceparent=PARENT[:-1] + "0"))
        self.assertTrue(server.take("rooms")["traceparent"].endswith("-00"))
        server.send([booking(f"t{n}") for n in range(50)])
        self.assertEqual(server.stop(), 0)
        self.assertEqual((len(self.collector.requests), len(self.collector.spans)), (1, 100))

    def test_a_busy_collector_is_asked_again_and_a_refusal_is_counted(self):
        self.collector.statuses = [503, 200, 400]
        server = self.serve(self.collector.config())
        server.send(booking("t"))
        eventually(lambda: server.metrics()["skald_spans_exported_total"] == 2)
        server.send(booking("u"))
        eventually(lambda: server.metrics()["skald_spans_dropped_total"] == 2)
        self.assertEqual([line["detail"] for line in server.lines("span export failed")], ["HTTP 503", "HTTP 400"])
        self.assertNotIn(SECRET, server.log())

    def test_a_collector_that_hangs_holds_nothing_up(self):
        self.collector.awake.clear()
        server = self.serve(self.collector.config())
        wide = {"traceparent": PARENT, "tracestate": "v=" + "x" * 500}
        answer = server.send([booking(f"{n:0500}", id=f"{n:0500}") for n in range(5000)], headers=wide)
        self.assertEqual({item["outcome"] for item in answer.json}, {"applied"})
        dropped = server.metrics()["skald_spans_dropped_total"]
        self.assertGreater(dropped, 0)
        self.collector.awake.set()
        eventually(lambda: len(self.collector.spans) == 10_000 - dropped)
        self.collector.awake.clear()
        server.send(booking("last"))
        self.assertEqual(server.stop(), 0)
        self.assertNotIn("stopping before", server.log())


unittest.main()
