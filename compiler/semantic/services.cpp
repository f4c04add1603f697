#include <cmath>

#include "compiler/semantic/declarations.hpp"
#include "compiler/semantic/expressions.hpp"

namespace skald::compiler::semantic {
namespace {

struct PolicySetting {
  std::string_view name;
  TypeId type;
  double least;
  double most;  ///< Seconds for a duration.
  std::string_view range;
};

constexpr double tenYears = 3650.0 * 86400;
constexpr std::array policySettings = std::to_array<PolicySetting>({
    {"immediate", intType, 0, 1000, "from 0 to 1000"},
    {"delayed", intType, 0, 1e9, "from 0 to 1000000000"},
    {"backoff", durationType, 0, tenYears, "from 0s to 3650d"},
    {"factor", decimalType, 1, 1000, "from 1 to 1000"},
    {"max", durationType, 0.001, tenYears, "from 1ms to 3650d"},
    {"jitter", decimalType, 0, 1, "from 0 to 1"},
    {"within", durationType, 0.001, tenYears, "from 1ms to 3650d"},
});

double magnitudeOf(const Value& value) {
  if (value.kind() == Kind::Int) return static_cast<double>(value.asInt());
  if (value.kind() == Kind::Duration) return std::chrono::duration<double>{value.asDuration()}.count();
  const Decimal number = value.asDecimal();
  return static_cast<double>(number.coefficient()) / std::pow(10.0, number.scale());
}

void applySettings(model::Policy& policy, const Names<Value>& values) {
  for (const auto& [name, value] : values) {
    if (name == "immediate") policy.immediate = value.asInt();
    if (name == "delayed") policy.delayed = value.asInt();
    if (name == "backoff") policy.backoff = value.asDuration();
    if (name == "factor") policy.factor = magnitudeOf(value);
    if (name == "max") policy.max = value.asDuration();
    if (name == "jitter") policy.jitter = magnitudeOf(value);
    if (name == "within") policy.within = value.asDuration();
  }
  if (!values.contains("delayed") && policy.within && policy.backoff > Duration{}) policy.delayed.reset();
}

}  // namespace

void Declarations::resolvePolicy(const ast::Policy& syntax, model::PolicyId id) {
  Names<Value> values;
  Names<Span> given;
  for (const auto& [name, expr] : syntax.settings) {
    const auto* const setting = std::ranges::find(policySettings, name.text, &PolicySetting::name);
    if (setting == policySettings.end()) {
      Diagnostic& error = workspace_.error(Code::BadPolicy, name.span, "a policy has no setting `{}`", name.text);
      error.help = "the settings are `immediate`, `delayed`, `backoff`, `factor`, `max`, `jitter` and `within`";
      Suggestion suggestion{name.text};
      for (const PolicySetting& known : policySettings) suggestion.consider(known.name);
      suggestion.offer(error, name.span);
    } else if (const auto [first, isNew] = given.try_emplace(name.text, name.span); !isNew) {
      workspace_.duplicate(name, first->second);
    } else if (auto value = Expressions{workspace_, *this, Setting::Constant}.fold(expr, setting->type)) {
      if (magnitudeOf(*value) < setting->least || magnitudeOf(*value) > setting->most) {
        workspace_.error(Code::BadPolicy, expr.span, "`{}` must be {}", name.text, setting->range);
      }
      values.emplace(name.text, std::move(*value));
    }
  }
  applySettings(workspace_.model.policies[id], values);
}

model::PolicyId Declarations::policy(const ast::Name& name) {
  const Declaration* declaration = need(Space::Policies, name, "retry policy");
  return declaration != nullptr ? model::PolicyId{declaration->row} : policyFor({}, "standard");
}

model::PolicyId Declarations::policyFor(std::optional<MessageId> command, const std::string& fallback) {
  if (command && workspace_.model.messages[*command].retry) return *workspace_.model.messages[*command].retry;
  // A fingerprint leaves these out, so that a new release of Skald does not change it.
  return model::PolicyId{namesIn(libraries_.at("retry"), Space::Policies).at(fallback)->row};
}

void Declarations::linkService(const ast::Service& syntax) {
  model::Model& model = workspace_.model;
  const model::ServiceId id = model.services.add({declaredBy(syntax)});
  Declaration& service =
      all_.emplace_back(Declaration{DeclarationKind::Service, &syntax, id.index, Declaration::Progress::Done});
  current_ = &service;
  if (syntax.retry) model.services[id].retry = policy(*syntax.retry);
  for (const ast::Command& command : syntax.commands) {
    current_ = bySyntax_.at(&command);
    current_->uses.insert(hashOf(service));
    const MessageId message{current_->row};
    model.services[id].commands.push_back(message);
    model.messages[message].service = id;
    model.messages[message].retry = command.retry ? policy(*command.retry) : model.services[id].retry;
    linkCommand(command, message);
    current_->links = hashOf(*current_);
  }
  current_ = nullptr;
}

void Declarations::linkCommand(const ast::Command& syntax, MessageId id) {
  model::Message& command = workspace_.model.messages[id];
  std::map<MessageId, Span> listed;
  for (const ast::Answer& answer : syntax.answers) {
    const Declaration* found = find(Space::Types, answer.name);
    if (found == nullptr) {
      Diagnostic& error = reportUnknown(Space::Types, answer.name, "message", Suggestion{answer.name.text});
      if (error.help.empty()) error.help = fmt::format("write `{} {{ }}` to declare it here", answer.name.text);
      continue;
    }
    const bool clashes = answer.declares && found->syntax->digest != answer.digest;
    const std::optional<MessageId> reply = clashes ? std::nullopt : message(answer.name);
    if (!reply) continue;
    if (answer.declares && found->syntax != &answer) noteRepeat(answer, *reply);
    if (workspace_.model.messages[*reply].kind == MessageKind::Command) {
      workspace_.error(Code::WrongMessageKind, answer.name.span, "`{}` is a command, so it cannot be an answer",
                       answer.name.text);
    } else if (const auto [first, isNew] = listed.try_emplace(*reply, answer.name.span); !isNew) {
      workspace_.duplicate(answer.name, first->second);
    } else {
      (answer.succeeds ? command.returns : command.rejects).push_back(*reply);
    }
  }
  command.result = resultOf(command);
}

void Declarations::noteRepeat(const ast::Answer& repeat, MessageId reply) {
  workspace_.forIndexOnly([&] {
    const std::vector<model::Field>& fields = workspace_.model.recordOf(reply).fields;
    for (std::size_t index = 0; index < std::min(fields.size(), repeat.fields.size()); ++index) {
      workspace_.noteMention(repeat.fields[index].name.span, fields[index].span);
    }
    for (const ast::Field& one : repeat.fields) field(one);
  });
}

std::optional<model::RecordId> Declarations::resultOf(const model::Message& command) {
  const model::Model& model = workspace_.model;
  if (command.returns.empty()) return std::nullopt;
  if (command.returns.size() == 1) return model.messages[command.returns[0]].record;
  const model::RecordId shared = workspace_.addRecord({command.name + "Result", command.span});
  for (const model::Field& field : model.recordOf(command.returns[0]).fields) {
    const auto hasField = [&](MessageId reply) {
      const model::Record& record = model.recordOf(reply);
      const Positions& names = workspace_.membersOf(record.type);
      return names.contains(field.name) && record.fields[names.at(field.name)].type == field.type;
    };
    if (std::ranges::all_of(command.returns, hasField)) workspace_.addField(shared, field);
  }
  return shared;
}

}  // namespace skald::compiler::semantic
