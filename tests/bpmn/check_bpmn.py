"""Usage: check_bpmn.py SKALD

Draws the samples, constructs.saga and seeded random sagas, and checks each diagram against the BPMN schema, against the
rules for its flows, in bpmn-js, and for overlaps. SKALD_PICTURES names a folder for pictures of them.
"""

import itertools
import json
import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from skald_server import skald

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
SCHEMA = HERE / "node_modules/bpmn-moddle/resources/bpmn/xsd/BPMN20.xsd"
SEEDS = [int(os.environ["SKALD_SEED"])] if "SKALD_SEED" in os.environ else range(1, 21)
CONTAINERS = ("subProcess", "participant", "lane")


def random_saga(seed):
    """Leaves in randomly nested groups, each with a way to the next and further moves to any."""
    dice = random.Random(seed)
    count = dice.randint(2, 9)

    def move():
        target = dice.choice([f"S{dice.randrange(count)}", "Failed", "Done"])
        return f"compensate to {target}" + dice.choice(["", "", f" else S{dice.randrange(count)}"])

    def handlers():
        bodies = [move(), "publish Noted { id }", f"if n > 3 && n < 100000 {{ {move()} }}", f"send Undo {{}} {move()}"]
        triggers = dice.sample(["on Poke if n == 1", "on SomethingWithQuiteALongName if n > 2", "after 5m"], dice.randrange(3))
        return " ".join(f"{trigger} {{ {dice.choice(bodies)} }}" for trigger in triggers)

    text, depth = "", 0
    for leaf in range(count):
        if depth < 3 and dice.random() < 0.4:
            text += f"state G{leaf} {{ {handlers()}\n"
            depth += 1
        calls = "call Do {} undo Undo {} " * dice.randrange(3)
        after = f"S{leaf + 1}" if leaf + 1 < count else "Done"
        text += f"state S{leaf} {{ {calls} on {'done' if calls else 'Next'} {{ goto {after} }} {handlers()}"
        text += " after 1h { compensate to Failed } }\n"
        if depth and dice.random() < 0.4:
            text += "}\n"
            depth -= 1
    events = " ".join(f"event {name} {{ id: string }}" for name in "Go Next Poke Noted SomethingWithQuiteALongName".split())
    return f"""{events} service s {{ command Do {{}} command Undo {{}} }}
        saga Random {{ key id: string data {{ n: int = 0 }} start on Go {{ goto S0 }} on Next if n < 0 {{ n += 1 }} {handlers()}
        {text}{"}" * depth} success Done {{ commit }} failure Failed {{ commit }} }}"""


def kind(node):
    return node.tag.partition("}")[2]


def overlap(one, other):
    """Whether two boxes share more than a border. A box may be as thin as a line."""
    return all(one[axis] < other[axis] + other[axis + 2] and other[axis] < one[axis] + one[axis + 2] for axis in (0, 1))


def contains(outer, inner):
    return all(outer[axis] <= inner[axis] and inner[axis] + inner[axis + 2] <= outer[axis] + outer[axis + 2] for axis in (0, 1))


class Diagram:
    def __init__(self, path):
        self.path = path
        self.root = ElementTree.parse(path).getroot()
        self.nodes = {node.get("id"): node for node in self.root.iter() if node.get("id")}
        self.parents = {child.get("id"): node.get("id") for node in self.root.iter() for child in node}
        self.boxes = {
            shape.get("bpmnElement"): [int(shape.find("{*}Bounds").get(side)) for side in ("x", "y", "width", "height")]
            for shape in self.all("BPMNShape")
        }
        self.routes = {
            edge.get("bpmnElement"): [(int(point.get("x")), int(point.get("y"))) for point in edge.findall("{*}waypoint")]
            for edge in self.all("BPMNEdge")
        }

    def all(self, tag):
        return self.root.findall(f".//{{*}}{tag}")

    def named(self, tag, name):
        return next(node for node in self.all(tag) if node.get("name", "").startswith(name))

    def after(self, node):
        return [self.nodes[flow.get("targetRef")] for flow in self.all("sequenceFlow") if flow.get("sourceRef") == node.get("id")]

    def events_on(self, activity):
        return {event.get("name"): event for event in self.all("boundaryEvent") if event.get("attachedToRef") == activity.get("id")}

    def surrounds(self, outer, inner):
        while inner and inner != outer:
            inner = self.parents.get(inner)
        return inner == outer or kind(self.nodes[outer]) in ("participant", "lane")

    def segments(self):
        for flow, route in self.routes.items():
            for (x1, y1), (x2, y2) in itertools.pairwise(route):
                yield flow, [min(x1, x2), min(y1, y2), abs(x2 - x1), abs(y2 - y1)]


def setUpModule():
    global diagrams, opened
    folder = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    for seed in SEEDS:
        (folder / f"seed_{seed}.saga").write_text(random_saga(seed))
    diagrams = {}
    for source in [*ROOT.glob("samples/*/*.saga"), HERE / "constructs.saga", *folder.glob("*.saga")]:
        result = skald("graph", source, "--format", "bpmn")
        if source.parent == folder and "error[E03" in result.stderr:
            continue
        assert result.returncode == 0, result.stderr
        (folder / f"{source.stem}.bpmn").write_text(result.stdout)
        diagrams[source.stem] = Diagram(folder / f"{source.stem}.bpmn")
    assert 2 * sum(name.startswith("seed_") for name in diagrams) >= len(SEEDS), "too few random sagas compile"
    paths = [diagram.path for diagram in diagrams.values()]
    opened = json.loads(subprocess.check_output(["node", HERE / "open_in_modeller.mjs", *paths]))


def for_each_diagram(check):
    def test(self):
        for name, diagram in diagrams.items():
            with self.subTest(name):
                check(self, diagram)

    return test


class EveryDiagram(unittest.TestCase):
    @for_each_diagram
    def test_is_valid(self, diagram):
        result = subprocess.run(["xmllint", "--noout", "--nonet", "--schema", SCHEMA, diagram.path], capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)

    @for_each_diagram
    def test_opens_whole_and_without_warnings(self, diagram):
        result = opened[str(diagram.path)]
        self.assertEqual(result["warnings"], [])
        self.assertEqual(result["overflowing"], [])
        shaped = ("Event", "Task", "task", "Gateway", "Flow", "association", *CONTAINERS)
        self.assertLessEqual({id for id, node in diagram.nodes.items() if kind(node).endswith(shaped) and id != "plane"}, set(result["drawn"]))

    @for_each_diagram
    def test_flows_stay_in_their_scope_and_reach_everything(self, diagram):
        for flow in diagram.all("sequenceFlow") + diagram.all("association"):
            self.assertEqual(len({diagram.parents[flow.get(end)] for end in ("id", "sourceRef", "targetRef")}), 1)
        for id, node in diagram.nodes.items():
            if not kind(node).endswith(("Event", "Task", "task", "Gateway", "subProcess")):
                continue
            begins = kind(node) in ("startEvent", "boundaryEvent") or node.get("isForCompensation")
            self.assertEqual(node.find("{*}incoming") is None, bool(begins), id)
            if kind(node).endswith(("Event", "Gateway")) and node.find("{*}compensateEventDefinition") is None:
                self.assertEqual(node.find("{*}outgoing") is None, kind(node) == "endEvent", id)

    @for_each_diagram
    def test_shapes_and_labels_do_not_overlap(self, diagram):
        labels = opened[str(diagram.path)]["labels"].items()
        for (one, box), (other, other_box) in itertools.combinations([*diagram.boxes.items(), *labels], 2):
            if kind(diagram.nodes[one]) in CONTAINERS and one != other and diagram.surrounds(one, other):
                self.assertTrue(contains(box, other_box) or (kind(diagram.nodes[one]) != "subProcess" and not overlap(box, other_box)), (one, other))
            elif kind(diagram.nodes[other]) not in ("participant", "lane"):
                is_attached = diagram.nodes[other].get("attachedToRef") == one and other_box is diagram.boxes[other]
                self.assertEqual(overlap(box, other_box), is_attached and box is diagram.boxes.get(one), (one, other))

    @for_each_diagram
    def test_flows_are_square_and_cross_no_shape_or_label(self, diagram):
        labels = opened[str(diagram.path)]["labels"].items()
        for flow, segment in diagram.segments():
            self.assertEqual(segment[2:].count(0), 1, flow)
            for id, box in [*diagram.boxes.items(), *labels]:
                if kind(diagram.nodes[id]) not in CONTAINERS or not diagram.surrounds(id, flow):
                    self.assertFalse(overlap(segment, box), (flow, id))

    @for_each_diagram
    def test_flows_touch_both_their_ends(self, diagram):
        for flow, route in diagram.routes.items():
            for end, point in (("sourceRef", route[0]), ("targetRef", route[-1])):
                self.assertTrue(contains(diagram.boxes[diagram.nodes[flow].get(end)], [*point, 0, 0]), flow)


class Meaning(unittest.TestCase):
    def test_a_timeout_compensates_and_fails(self):
        order = diagrams["order"]
        events = order.events_on(order.named("serviceTask", "Shipping"))
        self.assertEqual(events["after 2d"].findtext(".//{*}timeDuration"), "PT48H")
        (link,) = [one for one in order.all("association") if one.get("sourceRef") == events[None].get("id")]
        undo = order.nodes[link.get("targetRef")]
        self.assertEqual((undo.get("name"), undo.get("isForCompensation")), ("Recall Order\n(shipping)", "true"))
        (thrown,) = order.after(events["after 2d"])
        caught = order.events_on(order.named("subProcess", "Order"))[thrown.get("name")]
        self.assertEqual(*(event.find("{*}escalationEventDefinition").get("escalationRef") for event in (thrown, caught)))
        (rollback,) = order.after(caught)
        self.assertIsNotNone(rollback.find("{*}compensateEventDefinition"))
        (end,) = order.after(rollback)
        self.assertEqual(order.nodes[end.find("{*}errorEventDefinition").get("errorRef")].get("errorCode"), "Abandoned")
        self.assertEqual(order.named("endEvent", "Completed").findall("{*}errorEventDefinition"), [])

    def test_calls_run_in_parallel_or_fan_out(self):
        trip, payroll = diagrams["trip"], diagrams["payroll"]
        fork = trip.named("subProcess", "Booking").find("{*}parallelGateway")
        self.assertEqual([task.get("name").split()[1] for task in trip.after(fork)], ["Flight", "Hotel", "Car"])
        wages = payroll.named("serviceTask", "Pay Wage")
        self.assertIsNotNone(wages.find("{*}multiInstanceLoopCharacteristics"))
        self.assertIn("10 at a time", wages.get("name"))

    def test_timers_and_deadlines(self):
        diagram = diagrams["constructs"]
        timers = {
            event.get("name"): (kind(timer[0]), timer[0].text, event.get("cancelActivity", "true"))
            for event in diagram.all("boundaryEvent")
            for timer in event.findall("{*}timerEventDefinition")
        }
        self.assertEqual(timers["deadline Everything in 1d12h until Done"], ("timeDuration", "PT36H", "false"))
        self.assertEqual(timers["after 1500ms"], ("timeDuration", "PT1.5S", "true"))
        self.assertEqual(timers["every 90m"], ("timeCycle", "R/PT1H30M", "false"))
        self.assertEqual(timers["at due"], ("timeDate", "due", "true"))
        self.assertEqual(timers['at "2040-01-01T00:00:00Z"'], ("timeDate", "2040-01-01T00:00:00Z", "true"))

    def test_text_stays_text(self):
        diagram = diagrams["constructs"]
        self.assertIn('Says <b>"hello"</b> & ]]> goodbye.', diagram.named("process", "Größe version 3").findtext("{*}documentation"))
        conditions = [node.text for node in diagram.all("conditionExpression")]
        self.assertIn(r'''go.id == "</bpmn:process><!-- & ' \" ]]>"''', conditions)

    def test_a_choreography_has_a_lane_for_each_service(self):
        diagram = diagrams["constructs"]
        self.assertEqual([lane.get("name") for lane in diagram.all("lane")], ["packing", "front", "back", "audit"])
        for lane in diagram.all("lane"):
            for member in lane:
                self.assertTrue(contains(diagram.boxes[lane.get("id")], diagram.boxes[member.text]))
        (fork,) = diagram.after(diagram.named("intermediateThrowEvent", "Right"))
        self.assertEqual([task.get("name") for task in diagram.after(fork)], ["on Right", "on Right\n(optional)"])

    def test_a_saga_past_the_limit_is_refused(self):
        actions = "".join(f"action a{n}() {{ a{n + 1}() a{n + 1}() }}\n" for n in range(14))
        with tempfile.NamedTemporaryFile("w", suffix=".saga") as source:
            source.write(f"""event Go {{ id: string }} saga Big {{ key id: string start on Go {{ a0() goto Done }}
                {actions} action a14() {{ publish Go {{ id }} }} success Done }}""")
            source.flush()
            result = skald("graph", source.name, "--format", "bpmn")
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("more than 10000 BPMN elements", result.stderr)


if __name__ == "__main__":
    unittest.main()
