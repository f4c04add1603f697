#include "runtime/server/rabbitmq/directory.hpp"

#include <algorithm>
#include <set>

#include "runtime/core/json.hpp"
#include "runtime/server/wire/type_names.hpp"

namespace skald::server {
namespace {

bool hasDotNetForms(const Program& program, TypeId id, std::set<TypeId>& seen) {
  if (!seen.insert(id).second) return false;
  const Type& type = program.types[id];
  const auto within = [&](TypeId inner) { return hasDotNetForms(program, inner, seen); };
  switch (type.kind) {
    case Kind::Enum:
    case Kind::Duration: return true;
    case Kind::Record: return std::ranges::any_of(type.fields, within, &Field::type);
    case Kind::Map: return within(type.key) || within(type.element);
    case Kind::List:
    case Kind::Set: return within(type.element);
    default: return false;
  }
}

/// That of the service which takes the command or gives the reply.
const QueueConfig* queueBehind(const MessageType& type, const Catalog::Topic& topic, const BusSettings& settings) {
  const bool isReply = type.kind == MessageKind::Reply && !topic.answersFor.empty();
  const auto found = settings.queues.find(isReply ? topic.answersFor.front() : type.service);
  return found == settings.queues.end() ? nullptr : &found->second;
}

void placeOnBus(Directory::Entry& entry, const std::string& wireName, const BusSettings& settings) {
  if (const auto event = settings.events.find(wireName); event != settings.events.end()) {
    entry.wire = event->second.wire.value_or(entry.wire);
    entry.exchange = event->second.exchange;
    entry.publishes = event->second.publishes;
    entry.subscribes = event->second.subscribes;
  }
  if (entry.exchange.empty()) entry.exchange = exchangeOf(entry.fullName, entry.wire);
}

/// A message does not say which version sent it, but only that one writes the same data again.
std::optional<std::string> restyled(const Directory::Entry& entry, const Message& message, JsonStyle style) {
  std::optional<std::string> best;
  for (const Catalog::Declaration& declaration : entry.declarations) {
    const Program& program = *declaration.program;
    if (program.saga != message.saga) continue;
    const TypeId shape = program.messages[declaration.type].shape;
    const auto value = decodeJson(program, shape, message.data);
    if (!value) continue;
    std::string again;
    if (entry.declarations.size() > 1) appendJson(again, program, shape, *value);
    if (!best || again == message.data) appendJson(best.emplace(), program, shape, *value, style);
    if (again == message.data) break;
  }
  return best;
}

}  // namespace

Directory::Directory(std::shared_ptr<const Catalog> catalog, const BusSettings& settings)
    : catalog_{std::move(catalog)} {
  for (const auto& [name, saga] : catalog_->sagas()) {
    declare(saga.current(), settings);
    for (const ProgramPointer& program : saga.programs) {
      if (program.get() != &saga.current()) declare(*program, settings);
    }
  }
  for (const auto& [wireName, entry] : entries_) byFoldedName_[foldName(entry.fullName)] = &entry;
  // A CloudEvent's type may be the wire name as it is, as over HTTP.
  for (const auto& [wireName, entry] : entries_) byFoldedName_.try_emplace(foldName(wireName), &entry);
  chooseSubscriptions(settings);
  addFault(settings);
}

void Directory::declare(const Program& program, const BusSettings& settings) {
  for (const MessageType& type : program.messages) {
    Entry& entry = entries_[type.wireName];
    entry.declarations.push_back({&program, program.messages.idOf(type)});
    std::set<TypeId> seen;
    entry.isPlainJson = entry.isPlainJson && !hasDotNetForms(program, type.shape, seen);
    if (entry.topic != nullptr) continue;
    entry.topic = catalog_->topic(type.wireName);
    const QueueConfig* queue = queueBehind(type, *entry.topic, settings);
    const std::string& space = queue != nullptr ? queue->typeNamespace : settings.rabbitMq.typeNamespace;
    entry.wire = queue != nullptr ? queue->wire : settings.rabbitMq.wire;
    entry.fullName = fullNameOf(type.wireName, type.wireName == type.name ? space : "");
    placeOnBus(entry, type.wireName, settings);
  }
  for (const MessageType& command : program.messages) {
    std::vector<std::string>& replies = entries_[command.wireName].replies;
    for (const auto* answers : {&command.returns, &command.rejects}) {
      for (const MessageId answer : *answers) {
        const std::string& name = entries_[program.messages[answer].wireName].fullName;
        if (std::ranges::count(replies, name) == 0) replies.push_back(name);
      }
    }
  }
}

void Directory::addFault(const BusSettings& settings) {
  const auto [position, isNew] = entries_.try_emplace("Fault");
  if (!isNew) return;
  Entry& entry = position->second;
  const auto event = settings.events.find("Fault");
  entry.wire = settings.rabbitMq.wire;
  if (event != settings.events.end()) entry.wire = event->second.wire.value_or(entry.wire);
  entry.fullName = entry.wire == BusWire::CloudEvents ? "Fault" : "Skald.Fault";
  placeOnBus(entry, "Fault", settings);
}

void Directory::chooseSubscriptions(const BusSettings& settings) {
  const auto isOnBus = [&](const std::string& service) { return settings.queues.contains(service); };
  for (const auto& [wireName, entry] : entries_) {
    const bool answersFromBus = std::ranges::any_of(entry.topic->answersFor, isOnBus);
    const bool isWanted = answersFromBus || (entry.isHeard() && entry.topic->kind != MessageKind::Reply);
    if (isWanted && entry.subscribes && entry.exchange.size() <= longestAmqpName) {
      subscriptions_.push_back({entry.exchange});
    }
  }
  // It is MassTransit's only word on a command whose body it cannot read.
  if (std::ranges::count(settings.queues, BusWire::MassTransit, [](const auto& queue) { return queue.second.wire; })) {
    subscriptions_.push_back({"MassTransit:ReceiveFault"});
  }
}

const Directory::Entry* Directory::named(std::string_view wireName) const {
  const auto found = entries_.find(wireName);
  return found == entries_.end() ? nullptr : &found->second;
}

const Directory::Entry* Directory::wanted(const std::vector<std::string>& types) const {
  for (const std::string& type : types) {
    const auto found = byFoldedName_.find(foldName(type));
    if (found != byFoldedName_.end() && (found->second->isHeard() || found->second->isAnswer())) return found->second;
  }
  return nullptr;
}

Message Directory::translate(const Entry& entry, Message message, BusWire wire) {
  const bool isPascalCase = wire == BusWire::NServiceBus;
  if (isPascalCase || (wire != BusWire::CloudEvents && !entry.isPlainJson)) {
    auto data = restyled(entry, message, isPascalCase ? JsonStyle::DotNetPascalCase : JsonStyle::DotNetCamelCase);
    if (data) message.data = std::move(*data);
  }
  message.type = entry.fullName;
  return message;
}

}  // namespace skald::server
