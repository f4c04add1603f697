#include "tools/cli/support/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "runtime/core/limits.hpp"

namespace skald::cli {
namespace {

// The server's answers wrap users' data in a few levels of their own.
constexpr std::size_t maxJsonDepth = 2 * limits::nesting;

class TreeBuilder final : public nlohmann::json::json_sax_t {
 public:
  bool null() override { return add(Json::Kind::Null, {}); }
  bool boolean(bool value) override { return add(Json::Kind::Literal, value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return add(Json::Kind::Literal, std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(Json::Kind::Literal, std::to_string(value)); }
  bool number_float(number_float_t /*rounded*/, const string_t& written) override {
    return add(Json::Kind::Literal, written);
  }
  bool string(string_t& value) override { return add(Json::Kind::String, value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Json::Kind::Object); }
  bool start_array(std::size_t /*size*/) override { return open(Json::Kind::Array); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t& name) override {
    name_ = name;
    return true;
  }
  bool parse_error(std::size_t column, const std::string& /*token*/, const nlohmann::json::exception& cause) override {
    // The library's text is a code, a position, " - ", the cause, and an echo of the input that can be very long.
    std::string_view text = cause.what();
    text = text.substr(0, std::min(text.find("; last read"), text.find(" parsing '")));
    const std::size_t dash = text.find(" - ");
    text.remove_prefix(dash == std::string_view::npos ? text.find(' ') + 1 : dash + 3);
    error = fmt::format("not valid JSON at column {}: {}", column, text);
    return false;
  }

  Json takeRoot() { return std::move(open_.front().children.front()); }

  std::string error;

 private:
  bool add(Json::Kind kind, std::string text) {
    open_.back().children.push_back({.kind = kind, .name = std::exchange(name_, {}), .text = std::move(text)});
    return true;
  }
  bool open(Json::Kind kind) {
    open_.push_back({.kind = kind, .name = std::exchange(name_, {})});
    if (open_.size() > maxJsonDepth) error = fmt::format("JSON nested more than {} deep", limits::nesting);
    return error.empty();
  }
  bool close() {
    Json finished = std::move(open_.back());
    open_.pop_back();
    open_.back().children.push_back(std::move(finished));
    return true;
  }

  std::vector<Json> open_{1};
  std::string name_;
};

void appendDump(std::string& out, const Json& json) {
  switch (json.kind) {
    case Json::Kind::Null: out += "null"; return;
    case Json::Kind::Literal: out += json.text; return;
    case Json::Kind::String: out += jsonString(json.text); return;
    case Json::Kind::Array:
    case Json::Kind::Object: break;
  }
  const bool isObject = json.kind == Json::Kind::Object;
  out += isObject ? '{' : '[';
  for (const Json& child : json.children) {
    if (&child != json.children.data()) out += ',';
    if (isObject) out.append(jsonString(child.name)).push_back(':');
    appendDump(out, child);
  }
  out += isObject ? '}' : ']';
}

}  // namespace

Result<Json> Json::parse(std::string_view source) {
  // The parser would take a NUL for the end of the text, and drop the rest.
  if (const std::size_t nul = source.find('\0'); nul != std::string_view::npos) {
    return Problem{"invalid_json", fmt::format("not valid JSON at column {}: a NUL byte", nul + 1)};
  }
  TreeBuilder builder;
  if (!nlohmann::json::sax_parse(source, &builder)) return Problem{"invalid_json", builder.error};
  return builder.takeRoot();
}

const Json& Json::operator[](std::string_view member) const {
  static const Json absent;
  const auto found = std::ranges::find(children, member, &Json::name);
  return found == children.end() ? absent : *found;
}

std::string Json::dump() const {
  std::string out;
  appendDump(out, *this);
  return out;
}

std::string jsonString(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string messageData(std::string_view typed) {
  const auto data = Json::parse(typed);
  if (data) return data->dump();
  const bool namesFile = typed.ends_with(".json") || typed.ends_with(".jsonl");
  throw Refused{{data.problem().code, namesFile ? "the data must be the JSON itself, not the name of a file"
                                                : "the data is " + data.problem().message}};
}

}  // namespace skald::cli
