#pragma once

#include <simdjson.h>

#include <functional>
#include <string_view>

#include "runtime/core/result.hpp"

namespace skald::server {

/// A value of the document being read, which can be read once. Whatever is left unread is still checked.
class JsonInput {
 public:
  using Kind = simdjson::ondemand::json_type;
  /// Of a whole body. It is far above what the engine takes, so that a message which is too deep fails alone.
  static constexpr std::size_t deepest = 256;

  JsonInput(simdjson::ondemand::document& document, simdjson::ondemand::value value, std::size_t depth);

  [[nodiscard]] Kind kind() const { return kind_; }
  /// As it was written, so that no number is rounded.
  std::string_view raw();
  /// A string's content; anything else as it was written.
  std::string_view text();

  /// Calls `visit(name, value)`. It must be an object.
  void members(const auto& visit) {
    isRead_ = true;
    for (auto member : simdjson::ondemand::object(value_.get_object())) {
      const std::string_view name = member.unescaped_key();
      JsonInput inner{document_, member.value(), depth_ + 1};
      visit(name, inner);
      inner.finish();
    }
  }
  /// Calls `visit(value)`. It must be an array.
  void items(const auto& visit) {
    isRead_ = true;
    for (simdjson::ondemand::value item : simdjson::ondemand::array(value_.get_array())) {
      JsonInput inner{document_, item, depth_ + 1};
      visit(inner);
      inner.finish();
    }
  }
  void finish();

 private:
  simdjson::ondemand::document& document_;
  simdjson::ondemand::value value_;
  std::size_t depth_;
  Kind kind_;
  bool isRead_ = false;
};

/// A request's body, which is read as one document or line by line. Everything here throws `Refused`.
class JsonBody {
 public:
  /// The text gains spare capacity, and must outlive this.
  explicit JsonBody(std::string& text);

  /// Without a byte order mark or surrounding space.
  [[nodiscard]] std::string_view content() const { return content_; }
  [[nodiscard]] bool looksLikeLines() const;
  /// Visits those that are not blank.
  void forEachLine(const std::function<void(std::string_view)>& visit) const;
  /// Reads a part of `content` that holds one object or array; false, with no visit, if it holds another value.
  /// The problems are `invalid_json`, with the line and column in the whole body, and `too_deep`.
  bool read(std::string_view part, const std::function<void(JsonInput&)>& visit);

 private:
  const std::string& text_;
  std::string_view whole_;
  std::string_view content_;
  simdjson::ondemand::parser ownParser_;
};

[[nodiscard]] std::string_view withoutJsonSpace(std::string_view text);

}  // namespace skald::server
