#include "runtime/server/api/cloud_events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/url/encode.hpp>
#include <boost/url/grammar/lut_chars.hpp>
#include <boost/url/grammar/vchars.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "runtime/core/limits.hpp"
#include "runtime/core/unicode.hpp"
#include "runtime/server/json/json_input.hpp"
#include "runtime/transport/base64.hpp"

namespace skald::server {
namespace {

using Attributes = std::vector<std::pair<std::string, std::string>>;

constexpr std::size_t mostAttributeBytes = 2 * limits::headerBytes;
constexpr auto unescapedInHeaders = boost::urls::grammar::lut_chars{boost::urls::grammar::vchars} - '"' - '%';

/// The attributes that are a message's own fields.
constexpr std::array<std::pair<std::string_view, std::string Message::*>, 8> messageAttributes{{
    {"id", &Message::id},
    {"type", &Message::type},
    {"traceparent", &Message::traceparent},
    {"tracestate", &Message::tracestate},
    {"causationid", &Message::causationId},
    {"conversationid", &Message::conversationId},
    {"replyto", &Message::replyTo},
    {"undoes", &Message::undoes},
}};
/// Any attribute that is in neither list is a header of the message.
constexpr std::array<std::string_view, 8> otherAttributes{"specversion", "source",  "subject",         "time",
                                                          "dataschema",  "attempt", "datacontenttype", "data"};

bool isExtension(std::string_view name) {
  return std::ranges::count(messageAttributes, name, [](const auto& entry) { return entry.first; }) == 0 &&
         std::ranges::count(otherAttributes, name) == 0;
}

std::string mediaTypeOf(std::string_view contentType) {
  return lowerCase(trimSpace(contentType.substr(0, contentType.find(';'))));
}

Problem badEvent(std::string message) { return {"invalid_message", std::move(message)}; }

/// One event as it is read, in any mode.
class CloudEventReader {
 public:
  void addAttribute(std::string name, std::string_view value) {
    if (!isUtf8(value)) fault(badEvent(fmt::format("the attribute `{}` is not UTF-8", excerptOf(name))));
    attributeBytes_ += name.size() + value.size() + 1;
    if (attributeBytes_ > mostAttributeBytes) {
      return fault({"too_large", fmt::format("a CloudEvent's attributes may take {} bytes", mostAttributeBytes)});
    }
    attributes_.emplace_back(std::move(name), value);
  }

  void readStructured(JsonInput& event) {
    if (event.kind() != JsonInput::Kind::object) return fault(badEvent("a CloudEvent must be a JSON object"));
    event.members([&](std::string_view name, JsonInput& value) {
      if (value.kind() == JsonInput::Kind::null) return;
      const std::string lower = lowerCase(name);
      if (lower == "data" || lower == "data_base64") return readData(lower == "data", value);
      if (value.kind() == JsonInput::Kind::object || value.kind() == JsonInput::Kind::array) {
        fault(badEvent(fmt::format("the attribute `{}` cannot be an object or an array", excerptOf(name))));
      }
      addAttribute(lower, value.text());
    });
  }

  void setBytes(std::string bytes) {
    data_ = std::move(bytes);
    dataIsChecked_ = false;
  }

  Incoming finish() {
    checkAttributes();
    Message& message = *incoming_.message;
    for (const auto& [name, field] : messageAttributes) message.*field = attribute(name);
    scopeIdToSource(incoming_, attribute("source"));
    if (const std::string_view time = attribute("time"); !time.empty()) {
      message.time = parseInstant(time);
      if (!message.time) fault(badEvent(R"(`time` must be a timestamp with an offset: "2027-03-27T12:00:00Z")"));
    }
    takeData();
    for (auto& entry : attributes_) {
      if (isExtension(entry.first)) message.headers.push_back(std::move(entry));
    }
    return std::move(incoming_);
  }

 private:
  void fault(Problem problem) {
    if (!incoming_.problem) incoming_.problem = std::move(problem);
  }

  [[nodiscard]] std::string_view attribute(std::string_view name) const {
    const auto found = std::ranges::find(attributes_, name, &Attributes::value_type::first);
    return found == attributes_.end() ? std::string_view{} : found->second;
  }

  void readData(bool plain, JsonInput& value) {
    if (data_) fault(badEvent("a CloudEvent has `data` or `data_base64`, never both"));
    if (plain) {
      data_ = value.raw();
      return;
    }
    auto bytes = decodeBase64(std::string{value.text()});
    if (!bytes) fault(badEvent("`data_base64` must be Base64"));
    setBytes(std::move(bytes).value_or(""));
  }

  void checkAttributes() {
    for (const std::string_view name : {"specversion", "id", "source", "type"}) {
      if (attribute(name).empty()) fault(badEvent(fmt::format("the CloudEvent has no `{}`", name)));
    }
    if (attribute("specversion") != "1.0") fault(badEvent(R"(`specversion` must be "1.0")"));
  }

  void takeData() {
    if (!data_ || incoming_.problem) return;
    try {
      JsonBody json{*data_};
      if (json.content().empty()) return;
      if (!json.content().starts_with('{')) return fault(notAnObject());
      if (!dataIsChecked_) json.read(json.content(), [](JsonInput& /*unread*/) {});
      incoming_.message->data = json.content();
    } catch (const Refused& refusal) {
      fault({refusal.problem.code, "in the CloudEvent's data: " + refusal.problem.message});
    }
  }

  [[nodiscard]] Problem notAnObject() const {
    const std::string type = mediaTypeOf(attribute("datacontenttype"));
    if (type.empty() || type.ends_with("json")) return badEvent("the CloudEvent's data must be a JSON object");
    return {"unsupported_media_type", fmt::format("the CloudEvent's data must be JSON, not {}", excerptOf(type))};
  }

  Incoming incoming_;
  Attributes attributes_;
  std::size_t attributeBytes_ = 0;
  std::optional<std::string> data_;
  bool dataIsChecked_ = true;
};

/// A value may be in quotes. A `%` that begins no escape comes from a sender that does not encode.
std::string decodeHeaderValue(std::string_view value) {
  std::string text;
  const bool quoted = value.size() >= 2 && value.front() == '"' && value.back() == '"';
  if (quoted) value = value.substr(1, value.size() - 2);
  for (std::size_t at = 0; at < value.size(); ++at) {
    if (quoted && value[at] == '\\' && at + 1 < value.size()) ++at;
    text += value[at];
  }
  const auto escaped = boost::urls::make_pct_string_view(text);
  return escaped ? escaped->decode() : text;
}

std::optional<MessagesBody> readBinaryEvent(std::string_view contentType, const HttpHeaders& headers,
                                            std::string& body) {
  const auto marksEvent = [](const auto& header) {
    return header.first == "ce-specversion" || header.first == "ce-id" || header.first == "ce-type";
  };
  if (std::ranges::none_of(headers, marksEvent)) return std::nullopt;
  CloudEventReader reader;
  reader.addAttribute("datacontenttype", contentType);
  for (const auto& [name, value] : headers) {
    if (name.starts_with("ce-")) reader.addAttribute(name.substr(3), decodeHeaderValue(value));
  }
  reader.setBytes(body);
  return MessagesBody{.items = {reader.finish()}};
}

MessagesBody readStructuredEvents(std::string& body, bool isBatch) {
  std::vector<CloudEventReader> readers;
  const auto add = [&](JsonInput& value) {
    refuseFullBatch(readers.size());
    readers.emplace_back().readStructured(value);
  };
  JsonBody json{body};
  bool fits = false;
  json.read(json.content(), [&](JsonInput& root) {
    fits = (root.kind() == JsonInput::Kind::array) == isBatch;
    if (fits) isBatch ? root.items(add) : add(root);
  });
  if (!fits) {
    throw Refused{badEvent(fmt::format("{} takes an object, and {} an array", cloudEventType, cloudEventBatchType))};
  }
  // Only now is the parser free for data that came as Base64.
  MessagesBody events{.isBatch = isBatch};
  for (CloudEventReader& reader : readers) events.items.push_back(reader.finish());
  return events;
}

Attributes attributesOf(const Message& message) {
  Attributes attributes{{"specversion", "1.0"},
                        {"source", "/sagas/" + boost::urls::encode(message.saga, boost::urls::unreserved_chars)}};
  for (const auto& [name, field] : messageAttributes) {
    if (!(message.*field).empty()) attributes.emplace_back(name, message.*field);
  }
  if (!message.key.empty()) attributes.emplace_back("subject", message.key);
  if (message.time) attributes.emplace_back("time", formatInstant(*message.time));
  for (const auto& [written, value] : message.headers) {
    std::string name = foldName(written);
    const bool fits = !name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789") == name.npos;
    if (fits && isExtension(name) && std::ranges::count(attributes, name, &Attributes::value_type::first) == 0) {
      attributes.emplace_back(std::move(name), value);
    }
  }
  return attributes;
}

}  // namespace

std::optional<MessagesBody> readCloudEvents(std::string_view contentType, const HttpHeaders& headers,
                                            std::string& body) {
  constexpr std::string_view family = "application/cloudevents";
  const std::string type = contentType.size() < family.size() ? std::string{} : mediaTypeOf(contentType);
  if (!type.starts_with(family)) return readBinaryEvent(contentType, headers, body);
  if (type != cloudEventType && type != cloudEventBatchType) {
    throw Refused{{"unsupported_media_type", fmt::format("CloudEvents must be JSON, not {}", excerptOf(type))}};
  }
  return readStructuredEvents(body, type == cloudEventBatchType);
}

void scopeIdToSource(Incoming& incoming, std::string_view source) {
  Message& message = *incoming.message;
  if (message.id.empty()) return;
  incoming.sendersId = message.id;
  message.id = fmt::format("{} {}", boost::urls::encode(source, unescapedInHeaders), message.id);
  if (message.id.size() > limits::keyBytes && !incoming.problem) {
    incoming.problem = badEvent(fmt::format("`source` and `id` together may take {} bytes", limits::keyBytes - 1));
  }
}

void writeCloudEvent(JsonWriter& json, const Message& message) {
  json.object([&] {
    for (const auto& [name, value] : attributesOf(message)) json.field(name, value);
    if (message.attempt != 0) json.field("attempt", message.attempt);
    json.field("datacontenttype", "application/json");
    json.name("data").raw(message.data);
  });
}

HttpHeaders cloudEventHeaders(const Message& message) {
  HttpHeaders headers;
  for (const auto& [name, value] : attributesOf(message)) {
    headers.emplace_back("ce-" + name, boost::urls::encode(value, unescapedInHeaders));
  }
  if (message.attempt != 0) headers.emplace_back("ce-attempt", std::to_string(message.attempt));
  return headers;
}

}  // namespace skald::server
