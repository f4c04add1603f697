#include "compiler/cpp/expression_writer.hpp"

#include <fmt/format.h>

#include <array>

#include "compiler/model/evaluate.hpp"
#include "runtime/core/metered.hpp"
#include "runtime/core/require.hpp"

namespace skald::compiler::cpp {
namespace {

constexpr std::string_view noneText = "Value{}";
constexpr std::size_t longestInlineString = 200;

/// As its enumerator is spelled.
std::string builtinText(Builtin builtin) {
  static constexpr auto names = std::to_array<std::string_view>({"Size",
                                                                 "IsEmpty",
                                                                 "Contains",
                                                                 "Index",
                                                                 "ItemAt",
                                                                 "First",
                                                                 "Last",
                                                                 "Min",
                                                                 "Max",
                                                                 "Sum",
                                                                 "Keys",
                                                                 "Values",
                                                                 "ToList",
                                                                 "ToSet",
                                                                 "Sorted",
                                                                 "Reversed",
                                                                 "Take",
                                                                 "Drop",
                                                                 "Join",
                                                                 "Range",
                                                                 "Lesser",
                                                                 "Greater",
                                                                 "Abs",
                                                                 "ToDecimal",
                                                                 "ToInt",
                                                                 "Round",
                                                                 "RoundEven",
                                                                 "Floor",
                                                                 "Ceil",
                                                                 "Upper",
                                                                 "Lower",
                                                                 "Trim",
                                                                 "StartsWith",
                                                                 "EndsWith",
                                                                 "Substring",
                                                                 "Replace",
                                                                 "Split",
                                                                 "ParseInt",
                                                                 "ParseDecimal",
                                                                 "ParseUuid",
                                                                 "AddDays",
                                                                 "AddMonths",
                                                                 "AddBusinessDays",
                                                                 "NextAt",
                                                                 "Weekday",
                                                                 "LocalDate"});
  static_assert(names.size() == builtinCount);
  return fmt::format("Builtin::{}", names.at(static_cast<std::size_t>(builtin)));
}

std::string_view symbolOf(model::BinaryOperator op) {
  static constexpr std::array<std::string_view, 11> symbols{"+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">="};
  return symbols.at(static_cast<std::size_t>(op));
}

std::vector<Code> both(Code left, Code right) {
  std::vector<Code> operands;
  operands.push_back(std::move(left));
  operands.push_back(std::move(right));
  return operands;
}

/// A field that is not yet assigned stays boxed, so that it fares as it does in the VM.
std::vector<Code> operandsAs(Form& form, Code left, Code right) {
  if (left.mayBeUnassigned || right.mayBeUnassigned) form = Form::Boxed;
  return both(convert(std::move(left), form), convert(std::move(right), form));
}

}  // namespace

std::string fieldNumber(const model::Model& model, const model::ReadField& node) {
  const model::Record& record = model.records[model.typeOf(node.record).record];
  return fmt::format("{} /* {} */", node.field, identifier(record.fields.at(node.field).name));
}

ExpressionWriter::ExpressionWriter(SagaNames& saga, FunctionId function)
    : composer{saga.scope}, saga_{saga}, model_{saga.compilation.model} {
  std::map<std::size_t, std::uint64_t> byStart;
  const std::vector<Instruction>& code = saga.program.functions[function].code;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at].op == Op::Jump && code[at].a <= at) byStart[code[at].a] = effortToRepeat(at - code[at].a);
  }
  for (const auto& [start, effort] : byStart) loopEfforts_.push_back(effort);
}

std::uint32_t ExpressionWriter::lineOf(Span span) const {
  return saga_.compilation.sources[span.file].lineOf(span.begin);
}

const Code& ExpressionWriter::declare(model::LocalId local, bool mayBeUnassigned) {
  const model::Local& declared = model_.locals[local];
  return locals_[local] = {.text = composer.names.claim(declared.name.empty() ? "it" : declared.name),
                           .form = mayBeUnassigned ? Form::Boxed : formOf(declared.type),
                           .mayBeUnassigned = mayBeUnassigned};
}

Code ExpressionWriter::write(model::ExprId expr) {
  if (const auto found = substitutes_.find(expr); found != substitutes_.end()) return {found->second};
  const model::Expr& source = model_.exprs[expr];
  if (!std::holds_alternative<model::ReadConstant>(source.node) && saga_.inspector.isFoldable(expr)) {
    if (const Result<Value> value = model::evaluate(model_, expr)) return literal(*value, source.type);
  }
  const Site site{source.type, lineOf(source.span)};
  return std::visit(
      [&, this](const auto& node) -> Code {
        if constexpr (requires { this->write(node, site); }) {
          return this->write(node, site);
        } else {
          throw LeftToVm{};
        }
      },
      source.node);
}

std::vector<Code> ExpressionWriter::boxed(const std::vector<model::ExprId>& exprs) {
  std::vector<Code> operands;
  operands.reserve(exprs.size());
  for (const model::ExprId expr : exprs) operands.push_back(boxed(expr));
  return operands;
}

Code ExpressionWriter::literal(const Value& value, model::TypeId type) {
  switch (value.kind()) {
    case Kind::None: return {std::string{noneText}};
    case Kind::Bool: return {value.asBool() ? "true" : "false", Form::Bool};
    case Kind::Int: return {intLiteral(value.asInt()), Form::Int};
    case Kind::Decimal: return {decimalLiteral(value.asDecimal()), Form::Decimal, 0, value.asDecimal() < 0};
    case Kind::Duration:
      return {fmt::format("Value::duration(Duration{{{}}} /* {} */)", value.asDuration().count(),
                          formatDuration(value.asDuration()))};
    case Kind::Enum: {
      const model::Type& given = model_.types[type];
      const model::Type& content = given.kind == model::TypeKind::Optional ? model_.types[given.element] : given;
      const std::string& name = model_.enums[content.enumeration].cases.at(value.asEnumCase()).name;
      return {fmt::format("Value::enumCase({} /* {} */)", value.asEnumCase(), identifier(name))};
    }
    case Kind::String:
      if (value.asText().size() > longestInlineString) break;
      return {.text = stringLiteral(value.asText()) + "_text"};
    default: break;
  }
  const std::uint32_t index = saga_.constants.indexOf(value);
  require(index < saga_.program.constants.size(), "the bytecode loads each constant that generated C++ does");
  return {fmt::format("constant({})", index)};
}

Code ExpressionWriter::now(std::uint32_t line) {
  const auto given = context_.find(model::ContextValue::Now);
  return given != context_.end() ? Code{given->second} : Code{"Value::timestamp(saga.now())", Form::Boxed, line};
}

Code ExpressionWriter::record(std::vector<Code> fields, std::uint32_t line, std::string_view label) {
  const std::string comment = label.empty() ? "" : fmt::format("/* {} */ ", identifier(label));
  if (fields.empty()) return {fmt::format("Value::record({}std::span<Value>{{}})", comment)};
  return composer.call(fmt::format("record({}{{", comment), std::move(fields), "})", Form::Boxed, line);
}

Code ExpressionWriter::builtin(Builtin which, std::vector<Code> arguments, std::uint32_t line) {
  return composer.call(fmt::format("builtin(saga, {}, {{", builtinText(which)), std::move(arguments), "})", Form::Boxed,
                       line);
}

Code ExpressionWriter::member(Code whole, std::string_view access, Form form, std::uint32_t line) {
  Code part = composer.sequence({&whole, 1}, line);
  part.text = fmt::format("{}.{}", whole.operand(), access);
  part.form = form;
  if (whole.mayBeUnassigned) part.failsAt = line;
  return part;
}

Code ExpressionWriter::collection(std::string_view kind, const std::vector<model::ExprId>& items, std::uint32_t line) {
  if (items.empty()) return {fmt::format("Value::collection(Kind::{})", kind)};
  return composer.call(fmt::format("collection(Kind::{}, {{", kind), boxed(items), "})", Form::Boxed, line);
}

Code ExpressionWriter::arithmetic(model::BinaryOperator op, Code left, Code right, Form form, std::uint32_t line) {
  static constexpr std::array<std::string_view, 5> functions{"add(", "subtract(", "multiply(", "divide(", "remainder("};
  std::vector<Code> operands = operandsAs(form, std::move(left), std::move(right));
  if (form != Form::Decimal) {
    const bool spends = form == Form::Boxed && op == model::BinaryOperator::Add;
    return composer.call(spends ? "add(saga, " : functions.at(static_cast<std::size_t>(op)), std::move(operands), ")",
                         form, line);
  }
  Code whole = composer.sequence(operands, line);
  whole.text = fmt::format("{} {} {}", operands[0].operand(), symbolOf(op), operands[1].operand());
  whole.form = form;
  whole.failsAt = line;
  whole.needsParentheses = true;
  return whole;
}

Code ExpressionWriter::comparison(model::BinaryOperator op, Code left, Code right, Form form, std::uint32_t line) {
  const bool equal = op == model::BinaryOperator::Equal;
  std::vector<Code> operands = operandsAs(form, std::move(left), std::move(right));
  Code whole;
  if (form != Form::Boxed) {
    whole = composer.sequence(operands, line);
    whole.text = fmt::format("{} {} {}", operands[0].operand(), symbolOf(op), operands[1].operand());
  } else if (!equal && op != model::BinaryOperator::NotEqual) {
    whole = composer.call("compare(saga, ", std::move(operands), fmt::format(") {} 0", symbolOf(op)), form, line);
  } else {
    whole = operands[1].text == noneText ? member(std::move(operands[0]), "isNone()", form, line)
                                         : composer.call("same(saga, ", std::move(operands), ")", form, line);
    if (!equal) whole.text.insert(0, "!");
  }
  whole.form = Form::Bool;
  whole.needsParentheses = form != Form::Boxed || !equal;
  return whole;
}

Code ExpressionWriter::invoke(FunctionId function, const std::vector<model::ExprId>& arguments, Form result,
                              std::uint32_t line) {
  const std::vector<Parameter>& parameters = saga_.plan.routines[function.index].parameters;
  std::vector<Code> operands{{"saga"}};
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const auto* local = std::get_if<model::LocalId>(&parameters[index]);
    operands.push_back(local != nullptr ? write(arguments.at(index), formOf(model_.locals[*local].type)) : now(line));
  }
  return composer.call(saga_.functions[function.index] + "(", std::move(operands), ")", result, line);
}

Lines ExpressionWriter::loop(model::LocalId element, model::ExprId collection, std::uint32_t line,
                             const std::function<Lines(const Code&)>& body) {
  const model::Expr& source = model_.exprs[collection];
  const auto* call = std::get_if<model::CallBuiltin>(&source.node);
  const bool counts = call != nullptr && call->builtin == Builtin::Range && !substitutes_.contains(collection);
  Lines lines;
  Code items = counts ? write(call->arguments.front(), Form::Int) : boxed(collection);
  const Code name = declare(element);
  if (counts) {
    Code end = composer.stored(composer.call("rangeEnd(saga, ", {items}, ")", Form::Int, lineOf(source.span)), line);
    use(lines, fmt::format("for (std::int64_t {0} = 0; {0} < ", name.text), std::move(end),
        fmt::format("; ++{}) {{", name.text), line);
  } else {
    use(lines, fmt::format("for ({} {} : ", borrowedTypeOf(name.form), name.text),
        composer.call(fmt::format("Each<{}>{{", typeOf(name.form)), {items}, "}", Form::Boxed, line), ") {", line);
  }
  require(!loopEfforts_.empty(), "the bytecode has each loop that generated C++ has");
  const std::uint64_t effort = loopEfforts_.front();
  loopEfforts_.pop_front();
  append(lines, body(name));
  lines.push_back({fmt::format("saga.spend({});", effort), line, true});
  lines.push_back({"}"});
  return lines;
}

Code ExpressionWriter::write(const model::ReadConstant& node, Site site) {
  const model::Constant& constant = model_.constants[node.constant];
  Code code = literal(constant.value, site.type);
  code.text = fmt::format("{} /* {} */", code.text, identifier(constant.name));
  return code;
}

Code ExpressionWriter::write(const model::ReadSlot& node, Site site) {
  if (node.slot == model::keySlot) return {"saga.key()"};
  const bool mayBeUnassigned = !saga_.plan.saga->slots[node.slot].initial;
  const bool isUnboxed = mayBeUnassigned && formOf(site.type) != Form::Boxed;
  return {.text = fmt::format("saga.slot({})", saga_.of(node.slot)),
          .failsAt = isUnboxed ? site.line : 0,
          .mayBeUnassigned = mayBeUnassigned};
}

Code ExpressionWriter::write(const model::ReadContext& node, Site site) {
  if (const auto given = context_.find(node.value); given != context_.end()) return {given->second};
  const auto ask = [&](const char* text) { return Code{text, Form::Boxed, site.line}; };
  switch (node.value) {
    case model::ContextValue::Now: return now(site.line);
    case model::ContextValue::NewId: return ask("Value::uuid(saga.newId())");
    case model::ContextValue::MetaId: return ask("saga.meta(MetaField::Id)");
    case model::ContextValue::MetaActor: return ask("saga.meta(MetaField::Actor)");
    case model::ContextValue::MetaTime: return ask("saga.meta(MetaField::Time)");
    case model::ContextValue::MetaHeaders: return ask("saga.meta(MetaField::Headers)");
    default: throw LeftToVm{};
  }
}

Code ExpressionWriter::write(const model::InState& node, Site /*site*/) {
  return {fmt::format("saga.inState({})", saga_.of(node.state)), Form::Bool};
}

Code ExpressionWriter::write(const model::Succeeded& node, Site /*site*/) {
  return {fmt::format("saga.succeeded({})", saga_.of(node.command)), Form::Bool};
}

Code ExpressionWriter::write(const model::Undone& node, Site /*site*/) {
  return {fmt::format("saga.undone({})", saga_.of(node.command)), Form::Bool};
}

Code ExpressionWriter::write(const model::ReadField& node, Site site) {
  return member(boxed(node.record), fmt::format("field({})", fieldNumber(model_, node)), Form::Boxed, site.line);
}

Code ExpressionWriter::write(const model::IfPresent& node, Site site) {
  Code subject = composer.stored(boxed(node.subject), site.line);
  locals_[node.present] = {subject.text};
  Code absent = member(std::move(subject), "isNone()", Form::Bool, site.line);
  return composer.choose(std::move(absent), {std::string{noneText}}, boxed(node.access), site.line);
}

Code ExpressionWriter::write(const model::Index& node, Site site) {
  if (model_.typeOf(node.collection).kind != model::TypeKind::List) {
    return builtin(Builtin::Index, boxed({node.collection, node.index}), site.line);
  }
  Code list = boxed(node.collection);
  std::vector<Code> operands = both(std::move(list), write(node.index, Form::Int));
  Code item = composer.sequence(operands, site.line);
  item.text = fmt::format("{}.item({})", operands[0].operand(), operands[1].text);
  item.failsAt = site.line;
  return item;
}

Code ExpressionWriter::write(const model::Unary& node, Site site) {
  const Form form = formOf(site.type);
  Code operand = write(node.operand);
  if (node.op == model::UnaryOperator::Negate && (form != Form::Int || operand.mayBeUnassigned)) {
    return composer.call("negate(", {convert(std::move(operand), Form::Boxed)}, ")", Form::Boxed, site.line);
  }
  operand = convert(std::move(operand), form);
  if (form == Form::Int) return composer.call("subtract(0, ", {operand}, ")", form, site.line);
  Code whole = composer.sequence({&operand, 1}, site.line);
  whole.text = "!" + operand.operand();
  whole.form = form;
  whole.needsParentheses = true;
  return whole;
}

Code ExpressionWriter::write(const model::Binary& node, Site site) {
  using enum model::BinaryOperator;
  if (node.op == OrElse) return orElse(node, site);
  if (node.op == In) {
    std::vector<Code> operands = boxed({node.left, node.right});
    Code ordered = composer.sequence(operands, site.line);
    Code whole = builtin(Builtin::Contains, {operands[1], operands[0]}, site.line);
    append(ordered.before, std::exchange(whole.before, {}));
    whole.before = std::move(ordered.before);
    return whole;
  }
  Code left = write(node.left);
  Code right = write(node.right);
  if (node.op == And || node.op == Or) {
    const Code decided{node.op == Or ? "true" : "false", Form::Bool};
    left = convert(std::move(left), Form::Bool);
    right = convert(std::move(right), Form::Bool);
    return node.op == Or ? composer.choose(std::move(left), decided, std::move(right), site.line)
                         : composer.choose(std::move(left), std::move(right), decided, site.line);
  }
  const Form form = formOf(node.left) == formOf(node.right) ? formOf(node.left) : Form::Boxed;
  return node.op <= Remainder ? arithmetic(node.op, std::move(left), std::move(right), form, site.line)
                              : comparison(node.op, std::move(left), std::move(right), form, site.line);
}

Code ExpressionWriter::orElse(const model::Binary& node, Site site) {
  const Form form = formOf(site.type);
  Code subject = composer.stored(boxed(node.left), site.line);
  Code present = convert({subject.text}, form);
  Code absent = member(std::move(subject), "isNone()", Form::Bool, site.line);
  return composer.choose(std::move(absent), write(node.right, form), std::move(present), site.line);
}

Code ExpressionWriter::write(const model::Conditional& node, Site site) {
  Code condition = write(node.condition, Form::Bool);
  Code whenTrue = write(node.whenTrue, formOf(site.type));
  return composer.choose(std::move(condition), std::move(whenTrue), write(node.whenFalse, formOf(site.type)),
                         site.line);
}

Code ExpressionWriter::write(const model::Convert& node, Site site) {
  Code operand = write(node.operand);
  if (node.conversion == model::Conversion::ToText) {
    const TypeId type = saga_.plan.shapes.types.at(model_.exprs[node.operand].type);
    return composer.call(fmt::format("toText(saga, program(), TypeId{{{}}}, ", type.index),
                         {convert(std::move(operand), Form::Boxed)}, ")", Form::Boxed, site.line);
  }
  if (node.conversion != model::Conversion::IntToDecimal) return operand;
  if (formOf(node.operand) != Form::Int || operand.mayBeUnassigned) {
    return builtin(Builtin::ToDecimal, {convert(std::move(operand), Form::Boxed)}, site.line);
  }
  operand = convert(std::move(operand), Form::Int);
  operand.text = fmt::format("Decimal{{{}}}", operand.text);
  operand.form = Form::Decimal;
  operand.needsParentheses = false;
  return operand;
}

Code ExpressionWriter::write(const model::Interpolate& node, Site site) {
  if (node.parts.empty()) return literal(Value::string(""), site.type);
  Code text = boxed(node.parts.front());
  for (const model::ExprId part : std::span{node.parts}.subspan(1)) {
    text = arithmetic(model::BinaryOperator::Add, std::move(text), boxed(part), Form::Boxed, site.line);
  }
  return text;
}

Code ExpressionWriter::write(const model::MakeCollection& node, Site site) {
  return collection(model_.types[site.type].kind == model::TypeKind::Set ? "Set" : "List", node.elements, site.line);
}

Code ExpressionWriter::write(const model::MakeMap& node, Site site) {
  std::vector<model::ExprId> parts;
  for (const auto& [key, value] : node.entries) parts.insert(parts.end(), {key, value});
  return collection("Map", parts, site.line);
}

Code ExpressionWriter::write(const model::MakeRecord& node, Site site) {
  return record(boxed(node.fields), site.line, model_.records[node.record].name);
}

Code ExpressionWriter::write(const model::CallFunction& node, Site site) {
  const Form result = formOf(model_.functions[node.function].body);
  return invoke(saga_.plan.functions.at(node.function), node.arguments, result, site.line);
}

Code ExpressionWriter::write(const model::CallBuiltin& node, Site site) {
  std::vector<Code> arguments = boxed(node.arguments);
  if (node.builtin == Builtin::Size && model_.typeOf(node.arguments[0]).kind != model::TypeKind::String) {
    return composer.call("sizeOf(", std::move(arguments), ")", Form::Int, site.line);
  }
  return builtin(node.builtin, std::move(arguments), site.line);
}

Code ExpressionWriter::write(const model::Iterate& node, Site site) {
  Code target{composer.temporary(), formOf(site.type)};
  std::string initial = node.iteration == model::Iteration::All ? "true" : "false";
  if (target.form == Form::Int) initial = "0";
  if (target.form == Form::Boxed) initial = write(model::MakeCollection{}, site).text;
  target.before.push_back({fmt::format("{} {} = {};", typeOf(target.form), target.text, initial), site.line});
  append(target.before, loop(node.element, node.collection, site.line,
                             [&](const Code& element) { return step(node, target.text, element, site); }));
  return target;
}

Lines ExpressionWriter::step(const model::Iterate& node, const std::string& target, const Code& element, Site site) {
  Lines lines;
  const auto collect = [&](const Code& item) {
    use(lines, "", composer.call(target + ".add(", {convert(item, Form::Boxed)}, ")", Form::Boxed, site.line), ";", 0);
  };
  switch (node.iteration) {
    case model::Iteration::Map: collect(write(node.body)); break;
    case model::Iteration::Filter:
      use(lines, "if (", write(node.body, Form::Bool), ") {", site.line);
      collect(element);
      lines.push_back({"}"});
      break;
    case model::Iteration::Count:
      use(lines, "if (", write(node.body, Form::Bool), fmt::format(") ++{};", target), site.line);
      break;
    case model::Iteration::Any:
    case model::Iteration::All:
      use(lines, target + " = ", write(node.body, Form::Bool), ";", site.line);
      lines.push_back({fmt::format("if ({}{}) break;", node.iteration == model::Iteration::All ? "!" : "", target)});
  }
  return lines;
}

}  // namespace skald::compiler::cpp
