#include "runtime/server/json/json_input.hpp"

#include <fmt/core.h>

#include "runtime/server/json/json_mistake.hpp"

namespace skald::server {

JsonInput::JsonInput(simdjson::ondemand::document& document, simdjson::ondemand::value value, std::size_t depth)
    : document_{document}, value_{value}, depth_{depth}, kind_{value_.type()} {
  if (depth > deepest) throw Refused{{"too_deep", fmt::format("the JSON is nested more than {} deep", deepest)}};
}

void JsonInput::finish() {
  if (std::exchange(isRead_, true)) return;
  simdjson::error_code error = simdjson::SUCCESS;
  switch (kind_) {
    case Kind::object: return members([](std::string_view, JsonInput&) {});
    case Kind::array: return items([](JsonInput&) {});
    case Kind::string: error = value_.get_string().error(); break;
    case Kind::number: error = value_.get_double().error(); break;
    case Kind::boolean: error = value_.get_bool().error(); break;
    case Kind::null: error = withoutJsonSpace(value_.raw_json_token()) == "null" ? error : simdjson::N_ATOM_ERROR;
  }
  if (error != simdjson::SUCCESS) throw simdjson::simdjson_error{error};
}

std::string_view JsonInput::raw() {
  const std::string_view token = value_.raw_json_token();
  finish();
  if (kind_ != Kind::object && kind_ != Kind::array) return withoutJsonSpace(token);
  const char* next = document_.current_location();
  return withoutJsonSpace({token.begin(), next});
}

std::string_view JsonInput::text() {
  if (kind_ != Kind::string) return raw();
  isRead_ = true;
  return value_.get_string();
}

JsonBody::JsonBody(std::string& text) : text_{text} {
  text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
  whole_ = text;
  if (whole_.starts_with("\xff\xfe") || whole_.starts_with("\xfe\xff")) {
    throw Refused{{"invalid_json", "the body is UTF-16; send it as UTF-8"}};
  }
  if (whole_.starts_with("\ufeff")) whole_.remove_prefix(3);
  content_ = withoutJsonSpace(whole_);
}

// Inside one JSON value, an object can start a line only after one of `:[,`.
bool JsonBody::looksLikeLines() const {
  const std::size_t end = content_.find('\n');
  if (end == std::string_view::npos) return false;
  const char last = withoutJsonSpace(content_.substr(0, end)).back();
  return last != ':' && last != '[' && last != ',' && withoutJsonSpace(content_.substr(end)).starts_with('{');
}

void JsonBody::forEachLine(const std::function<void(std::string_view)>& visit) const {
  for (std::string_view rest = content_; !rest.empty();) {
    const std::size_t end = std::min(rest.find('\n'), rest.size());
    std::string_view line = withoutJsonSpace(rest.substr(0, end));
    rest = withoutJsonSpace(rest.substr(end));
    if (line.starts_with("\ufeff")) line.remove_prefix(3);  // of files that were joined
    if (!line.empty()) visit(line);
  }
}

bool JsonBody::read(std::string_view part, const std::function<void(JsonInput&)>& visit) {
  if (part.empty()) throw Refused{{"invalid_json", "the body is empty, but must be JSON"}};
  // A parser keeps the memory of its largest document.
  constexpr std::size_t largestForSharedParser = 262'144;
  thread_local simdjson::ondemand::parser sharedParser;
  auto& parser = part.size() <= largestForSharedParser ? sharedParser : ownParser_;

  const bool isContainer = part.front() == '{' || part.front() == '[';
  const auto refuseMistake = [&](std::string_view otherwise) {
    std::optional<Problem> mistake = findJsonMistake(whole_, part);
    if (mistake || isContainer) throw Refused{mistake.value_or(Problem{"invalid_json", std::string{otherwise}})};
    return false;
  };
  if (!isContainer || (part.back() != '}' && part.back() != ']')) return refuseMistake("the JSON does not end");
  try {
    const auto room = static_cast<std::size_t>(text_.data() + text_.capacity() - part.data());
    simdjson::ondemand::document document = parser.iterate(part, room);
    JsonInput root{document, document.get_value(), 1};
    visit(root);
    root.finish();
    if (document.current_location().error() == simdjson::SUCCESS) return refuseMistake("more follows the JSON");
  } catch (const simdjson::simdjson_error& error) {
    return refuseMistake(error.what());
  }
  return true;
}

std::string_view withoutJsonSpace(std::string_view text) {
  const auto isSpace = [](char byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; };
  while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace skald::server
