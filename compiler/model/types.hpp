#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "compiler/model/ids.hpp"
#include "runtime/core/value.hpp"

namespace skald::compiler::model {

enum class TypeKind : std::uint8_t {
  Unknown,  ///< After an error. It fits everywhere.
  Bool,
  Int,
  Decimal,
  String,
  Uuid,
  Timestamp,
  Duration,
  Json,
  Optional,
  List,
  Set,
  Map,
  Record,
  Enum,
};

/// Each type is stored once, so equal types have equal ids. Optionals do not nest.
struct Type {
  TypeKind kind = TypeKind::Unknown;
  TypeId element;  ///< Of an optional, list or set; the value type of a map.
  TypeId key;      ///< Of a map.
  RecordId record;
  EnumId enumeration;

  auto operator<=>(const Type&) const = default;
};

inline constexpr std::array<std::string_view, 9> scalarNames{"unknown", "bool",      "int",      "decimal", "string",
                                                             "uuid",    "timestamp", "duration", "json"};

/// The types up to `Json` come first in every model.
constexpr TypeId scalarType(TypeKind kind) { return TypeId{static_cast<std::uint32_t>(kind)}; }

struct Field : Declared {
  std::string wireName;  ///< From `@name`, else the name.
  TypeId type;
  std::optional<Value> defaultValue;  ///< As written; an optional field without one may also be left out.
};

/// A `type`, the fields of a message, or the fields that a command's success replies share.
struct Record : Declared {
  std::vector<Field> fields;
  TypeId type;
  std::optional<MessageId> message;
};

struct EnumCase : Declared {
  std::string wireName;
};

struct Enum : Declared {
  std::vector<EnumCase> cases;
  TypeId type;
};

enum class MessageKind : std::uint8_t { Event, Command, Reply };

struct Message : Declared {
  MessageKind kind = MessageKind::Event;
  std::string wireName;  ///< From `@name`, else the name.
  RecordId record;

  // For commands only. An answer is a reply or an event, and may serve several commands.
  std::optional<ServiceId> service;  ///< Always set for a command.
  std::vector<MessageId> returns;
  std::vector<MessageId> rejects;
  std::optional<PolicyId> retry;  ///< Its own, else its service's.
  std::optional<RecordId>
      result;  ///< What `result` holds: the one success reply, or the fields that all share by name.
};

struct Service : Declared {
  std::vector<MessageId> commands;
  std::optional<PolicyId> retry;
};

struct Policy : Declared {
  std::int64_t immediate = 0;
  std::optional<std::int64_t> delayed = 0;  ///< Nothing means as many as fit `within`.
  Duration backoff{};
  double factor = 1;
  std::optional<Duration> max;
  double jitter = 0;
  std::optional<Duration> within;
};

}  // namespace skald::compiler::model
