#include "compiler/bpmn/xml.hpp"

#include <fmt/format.h>

#include <array>
#include <map>
#include <pugixml.hpp>
#include <sstream>

#include "compiler/source/unicode.hpp"

namespace skald::compiler::bpmn {
namespace {

using XmlAttributes = std::initializer_list<std::pair<const char*, std::string>>;

/// XML cannot hold most control characters, even escaped.
std::string xmlText(std::string_view text) {
  std::string clean;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    clean += printable(text.substr(0, end)) + '\n';
  }
  return clean + printable(text);
}

/// Leaves out those that are empty.
void setAttributes(pugi::xml_node node, XmlAttributes attributes) {
  for (const auto& [name, value] : attributes) {
    if (!value.empty()) node.append_attribute(name) = xmlText(value).c_str();
  }
}

pugi::xml_node addNode(pugi::xml_node parent, const char* tag, XmlAttributes attributes = {}) {
  const pugi::xml_node node = parent.append_child(tag);
  setAttributes(node, attributes);
  return node;
}

void addTextNode(pugi::xml_node parent, const char* tag, std::string_view text, XmlAttributes attributes = {}) {
  if (!text.empty()) addNode(parent, tag, attributes).text() = xmlText(text).c_str();
}

void addExpressionNode(pugi::xml_node parent, const char* tag, std::string_view text) {
  addTextNode(parent, tag, text, {{"xsi:type", "bpmn:tFormalExpression"}});
}

void addBoundsNode(pugi::xml_node parent, const Bounds& bounds) {
  addNode(parent, "dc:Bounds",
          {{"x", std::to_string(bounds.x)},
           {"y", std::to_string(bounds.y)},
           {"width", std::to_string(bounds.width)},
           {"height", std::to_string(bounds.height)}});
}

const char* tagOf(Kind kind) {
  constexpr std::array tags{"bpmn:startEvent",    "bpmn:endEvent",         "bpmn:intermediateThrowEvent",
                            "bpmn:boundaryEvent", "bpmn:exclusiveGateway", "bpmn:parallelGateway",
                            "bpmn:task",          "bpmn:serviceTask",      "bpmn:sendTask",
                            "bpmn:receiveTask",   "bpmn:userTask",         "bpmn:subProcess"};
  return tags.at(static_cast<std::size_t>(kind));
}

/// Ids are made of numbers alone, so no name can break one.
class XmlWriter {
 public:
  XmlWriter() {
    root_ = addNode(document_, "bpmn:definitions",
                    {{"xmlns:bpmn", "http://www.omg.org/spec/BPMN/20100524/MODEL"},
                     {"xmlns:bpmndi", "http://www.omg.org/spec/BPMN/20100524/DI"},
                     {"xmlns:dc", "http://www.omg.org/spec/DD/20100524/DC"},
                     {"xmlns:di", "http://www.omg.org/spec/DD/20100524/DI"},
                     {"xmlns:color", "http://www.omg.org/spec/BPMN/non-normative/color/1.0"},
                     {"xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance"},
                     {"id", "definitions"},
                     {"targetNamespace", "urn:skald"},
                     {"exporter", "Skald"}});
    collaboration_ = addNode(root_, "bpmn:collaboration", {{"id", "collaboration"}});
    diagram_ = addNode(root_, "bpmndi:BPMNDiagram", {{"id", "diagram"}});
    plane_ = addNode(diagram_, "bpmndi:BPMNPlane", {{"id", "plane"}, {"bpmnElement", "collaboration"}});
  }

  void write(const Process& process) {
    prefix_ = fmt::format("p{}", ++processes_);
    addNode(collaboration_, "bpmn:participant",
            {{"id", prefix_ + "_pool"}, {"name", process.name}, {"processRef", prefix_}});
    setAttributes(addShape(prefix_ + "_pool", process.bounds), {{"isHorizontal", "true"}});
    top_ = root_.insert_child_before("bpmn:process", diagram_);
    setAttributes(top_, {{"id", prefix_}, {"name", process.name}, {"isExecutable", "false"}});
    addTextNode(top_, "bpmn:documentation", process.documentation);
    writeLanes(process);

    // The schema fixes the order of an element's children, so each kind of child has a pass of its own.
    nodes_.clear();
    for (const Element& element : process.elements)
      nodes_.push_back(startElement(element, process.elements.idOf(element)));
    for (const Flow& flow : process.flows) addTextNode(nodes_[flow.to.index], "bpmn:incoming", idOf(process, flow));
    for (const Flow& flow : process.flows) addTextNode(nodes_[flow.from.index], "bpmn:outgoing", idOf(process, flow));
    for (const Element& element : process.elements)
      finishElement(element, nodes_[process.elements.idOf(element).index]);
    for (const Flow& flow : process.flows) writeFlow(process, flow);
    for (const Element& element : process.elements) {
      if (element.undo) writeAssociation(process, element);
    }
  }

  [[nodiscard]] std::string text() const {
    std::ostringstream out;
    out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
    document_.save(out, "  ", pugi::format_indent | pugi::format_no_declaration);
    return std::move(out).str();
  }

 private:
  [[nodiscard]] std::string idOf(ElementId element) const {
    return fmt::format("{}_node{}", prefix_, element.index + 1);
  }
  [[nodiscard]] std::string idOf(const Process& process, const Flow& flow) const {
    return fmt::format("{}_flow{}", prefix_, &flow - process.flows.data() + 1);
  }
  [[nodiscard]] pugi::xml_node parentOf(const Element& element) const {
    return element.parent ? nodes_[element.parent->index] : top_;
  }

  pugi::xml_node addShape(const std::string& id, const Bounds& bounds) {
    const pugi::xml_node shape = addNode(plane_, "bpmndi:BPMNShape", {{"id", id + "_di"}, {"bpmnElement", id}});
    addBoundsNode(shape, bounds);
    return shape;
  }

  pugi::xml_node addEdge(const std::string& id, const std::vector<Point>& route) {
    const pugi::xml_node edge = addNode(plane_, "bpmndi:BPMNEdge", {{"id", id + "_di"}, {"bpmnElement", id}});
    for (const auto& [x, y] : route) addNode(edge, "di:waypoint", {{"x", std::to_string(x)}, {"y", std::to_string(y)}});
    return edge;
  }

  void writeLanes(const Process& process) {
    if (process.lanes.empty()) return;
    const pugi::xml_node set = addNode(top_, "bpmn:laneSet", {{"id", prefix_ + "_lanes"}});
    std::vector<pugi::xml_node> lanes;
    for (const Lane& lane : process.lanes) {
      const std::string id = fmt::format("{}_lane{}", prefix_, lanes.size() + 1);
      lanes.push_back(addNode(set, "bpmn:lane", {{"id", id}, {"name", lane.name}}));
      setAttributes(addShape(id, lane.bounds), {{"isHorizontal", "true"}});
    }
    for (const Element& element : process.elements) {
      addTextNode(lanes[element.lane], "bpmn:flowNodeRef", idOf(process.elements.idOf(element)));
    }
  }

  pugi::xml_node startElement(const Element& element, ElementId id) {
    const pugi::xml_node node = addNode(top_, tagOf(element.kind),
                                        {{"id", idOf(id)},
                                         {"name", element.name},
                                         {"attachedToRef", element.host ? idOf(*element.host) : ""},
                                         {"cancelActivity", element.interrupts ? "" : "false"},
                                         {"parallelMultiple", element.needsAllSignals ? "true" : ""},
                                         {"isForCompensation", element.isUndo ? "true" : ""}});
    addTextNode(node, "bpmn:documentation", element.documentation);
    const pugi::xml_node shape = addShape(idOf(id), element.bounds);
    setAttributes(shape, {{"isExpanded", element.kind == Kind::SubProcess ? "true" : ""},
                          {"isMarkerVisible", element.kind == Kind::ExclusiveGateway ? "true" : ""}});
    if (element.look) {
      const auto [fill, line] = graph::coloursOf(*element.look);
      setAttributes(shape, {{"color:background-color", std::string{fill}}, {"color:border-color", std::string{line}}});
    }
    if (element.label || element.look) {
      const pugi::xml_node label = addNode(shape, "bpmndi:BPMNLabel", {{"color:color", element.look ? "#22242a" : ""}});
      if (element.label) addBoundsNode(label, *element.label);
    }
    return node;
  }

  void finishElement(const Element& element, pugi::xml_node node) {
    if (element.parent) parentOf(element).append_move(node);
    if (element.isFanOut) addNode(node, "bpmn:multiInstanceLoopCharacteristics");
    for (const Signal& signal : element.signals) {
      if (element.isEvent()) {
        writeSignal(signal, node);
      } else {
        setAttributes(node, {{"messageRef", declare("message", signal.text)}});
      }
    }
  }

  void writeSignal(const Signal& signal, pugi::xml_node event) {
    using enum Signal::Type;
    const auto refer = [&](const std::string& kind) {
      addNode(event, fmt::format("bpmn:{}EventDefinition", kind).c_str(),
              {{(kind + "Ref").c_str(), declare(kind, signal.text)}});
    };
    const auto timer = [&](const char* tag) {
      addExpressionNode(addNode(event, "bpmn:timerEventDefinition"), tag, signal.text);
    };
    switch (signal.type) {
      case Message: refer("message"); break;
      case Error: refer("error"); break;
      case Escalation: refer("escalation"); break;
      case After: timer("bpmn:timeDuration"); break;
      case At: timer("bpmn:timeDate"); break;
      case Every: timer("bpmn:timeCycle"); break;
      case Condition:
        addExpressionNode(addNode(event, "bpmn:conditionalEventDefinition"), "bpmn:condition", signal.text);
        break;
      case Compensate: addNode(event, "bpmn:compensateEventDefinition"); break;
      case Terminate: addNode(event, "bpmn:terminateEventDefinition"); break;
    }
  }

  /// The id of a message, error or escalation.
  const std::string& declare(const std::string& kind, const std::string& name) {
    const auto [place, isNew] = declared_.try_emplace({kind, name}, fmt::format("{}{}", kind, declared_.size() + 1));
    if (isNew) {
      setAttributes(root_.insert_child_before(("bpmn:" + kind).c_str(), collaboration_),
                    {{"id", place->second}, {"name", name}, {(kind + "Code").c_str(), kind == "message" ? "" : name}});
    }
    return place->second;
  }

  void writeFlow(const Process& process, const Flow& flow) {
    const std::string id = idOf(process, flow);
    const pugi::xml_node node =
        addNode(parentOf(process.elements[flow.from]), "bpmn:sequenceFlow",
                {{"id", id}, {"name", flow.name}, {"sourceRef", idOf(flow.from)}, {"targetRef", idOf(flow.to)}});
    addExpressionNode(node, "bpmn:conditionExpression", flow.condition);
    if (flow.isDefault) setAttributes(nodes_[flow.from.index], {{"default", id}});
    const pugi::xml_node edge = addEdge(id, flow.route);
    if (flow.label) addBoundsNode(addNode(edge, "bpmndi:BPMNLabel"), *flow.label);
  }

  void writeAssociation(const Process& process, const Element& event) {
    const std::string source = idOf(process.elements.idOf(event));
    addNode(parentOf(event), "bpmn:association",
            {{"id", source + "_undo"},
             {"associationDirection", "One"},
             {"sourceRef", source},
             {"targetRef", idOf(*event.undo)}});
    const Bounds& handler = process.elements[*event.undo].bounds;
    const Point corner{event.bounds.centre().x, handler.centre().y};
    addEdge(source + "_undo", {{corner.x, event.bounds.bottom()}, corner, {handler.x, corner.y}});
  }

  pugi::xml_document document_;
  pugi::xml_node root_;
  pugi::xml_node collaboration_;
  pugi::xml_node diagram_;
  pugi::xml_node plane_;
  pugi::xml_node top_;
  std::vector<pugi::xml_node> nodes_;
  std::map<std::pair<std::string, std::string>, std::string> declared_;
  std::string prefix_;
  std::size_t processes_ = 0;
};

}  // namespace

std::string writeXml(std::span<const Process> processes) {
  XmlWriter writer;
  for (const Process& process : processes) writer.write(process);
  return writer.text();
}

}  // namespace skald::compiler::bpmn
