#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/graph/diagram.hpp"
#include "runtime/core/id.hpp"

namespace skald::compiler::bpmn {

inline constexpr std::size_t maxElements = 10'000;

struct Point {
  int x = 0;
  int y = 0;

  bool operator==(const Point&) const = default;
};

struct Bounds {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  [[nodiscard]] int right() const { return x + width; }
  [[nodiscard]] int bottom() const { return y + height; }
  [[nodiscard]] Point centre() const { return {x + width / 2, y + height / 2}; }
};

/// Events, then gateways, then activities.
enum class Kind : std::uint8_t {
  StartEvent,
  EndEvent,
  ThrowEvent,
  BoundaryEvent,
  ExclusiveGateway,
  ParallelGateway,
  Task,
  ServiceTask,
  SendTask,
  ReceiveTask,
  UserTask,
  SubProcess,
};

/// What an event catches or throws.
struct Signal {
  enum class Type : std::uint8_t { Message, Error, Escalation, After, At, Every, Condition, Compensate, Terminate };

  Type type = Type::Message;
  std::string text;  ///< The name of a message, error or escalation; else the time or condition.
};

struct Element;
using ElementId = Id<Element>;

struct Element {
  Kind kind = Kind::Task;
  std::string name;
  std::vector<Signal> signals;  ///< A task has one message at most.
  std::string documentation;
  std::optional<graph::Look> look;
  std::optional<ElementId> parent;  ///< The sub-process that it is in.
  std::optional<ElementId> host;    ///< Of a boundary event.
  std::optional<ElementId> undo;    ///< The task that a compensation boundary event runs.
  std::size_t lane = 0;
  bool interrupts = true;
  bool needsAllSignals = false;
  bool isUndo = false;
  bool isFanOut = false;

  Bounds bounds;
  std::optional<Bounds> label;

  [[nodiscard]] bool isEvent() const { return kind <= Kind::BoundaryEvent; }
  [[nodiscard]] bool isActivity() const { return kind >= Kind::Task; }
};

struct Flow {
  ElementId from;
  ElementId to;
  std::string name;
  std::string condition;
  bool isDefault = false;
  bool isAside = false;  ///< It is never the one that is drawn straight.

  std::vector<Point> route;
  std::optional<Bounds> label;
};

struct Lane {
  std::string name;
  Bounds bounds;
};

/// Where the next flow starts, and what it says.
struct Tail {
  std::optional<ElementId> from;  ///< Unset where the flows are added later.
  std::string name;
  std::string condition;
  bool isDefault = false;
  bool isAside = false;
};
/// Empty when no path gets this far.
using Tails = std::vector<Tail>;

/// One pool. An element comes after its parent and its host, and its first flow is the one that is drawn straight.
struct Process {
  std::string name;
  std::string documentation;
  Table<Element> elements;
  std::vector<Flow> flows;
  std::vector<Lane> lanes;
  Bounds bounds;

  /// Adds an element after `tails`. Throws `Refused` past `maxElements`.
  ElementId add(Element element, const Tails& tails = {});
  void connect(const Tails& tails, ElementId to);
};

}  // namespace skald::compiler::bpmn
