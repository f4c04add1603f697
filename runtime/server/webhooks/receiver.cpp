#include "runtime/server/webhooks/receiver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <ctime>

#include "runtime/core/limits.hpp"
#include "runtime/core/unicode.hpp"
#include "runtime/server/api/cloud_events.hpp"
#include "runtime/transport/base64.hpp"
#include "runtime/transport/signature.hpp"

namespace skald::server {
namespace {

constexpr std::size_t longestAnswer = limits::messageBytes + limits::mebibyte;
constexpr std::chrono::seconds longestRetryAfter = std::chrono::hours{1};

std::optional<std::time_t> parseHttpDate(std::string_view text) {
  const std::string terminated{text};
  for (const char* form : {"%a, %d %b %Y %H:%M:%S GMT", "%a, %d-%b-%y %H:%M:%S GMT", "%a %b %d %H:%M:%S %Y"}) {
    std::tm parts{};
    if (::strptime(terminated.c_str(), form, &parts) != nullptr) return ::timegm(&parts);
  }
  return std::nullopt;
}

/// A date counts from the receiver's own `Date`, as its clock may differ.
Duration retryAfterOf(const HttpAnswer& answer) {
  const std::string_view text = answer.header("retry-after");
  std::int64_t seconds = 0;
  if (const auto date = parseHttpDate(text)) {
    seconds = *date - parseHttpDate(answer.header("date")).value_or(std::time(nullptr));
  } else if (std::from_chars(text.begin(), text.end(), seconds).ec == std::errc::result_out_of_range) {
    return longestRetryAfter;
  }
  return std::clamp(std::chrono::seconds{seconds}, {}, longestRetryAfter);
}

std::string startOf(std::string_view body) {
  constexpr std::size_t shownCharacters = 300;
  const std::string_view start = firstCodePoints(trimSpace(body), shownCharacters);
  return isUtf8(start) ? std::string{start} : excerptOf(start);
}

HttpPost postOf(Wire wire, std::span<const Message* const> messages,
                const std::function<void(JsonWriter&)>& writeOwnForm) {
  HttpPost post;
  JsonWriter json{post.body};
  const Message& first = *messages.front();
  switch (wire) {
    case Wire::Skald: writeOwnForm(json); break;
    case Wire::CloudEvents:
      post.contentType = cloudEventType;
      writeCloudEvent(json, first);
      break;
    case Wire::CloudEventsBinary:
      post.headers = cloudEventHeaders(first);
      post.body = first.data;
      break;
    case Wire::CloudEventsBatch:
      post.contentType = cloudEventBatchType;
      json.list(messages, [](JsonWriter& out, const Message* event) { writeCloudEvent(out, *event); });
  }
  return post;
}

}  // namespace

Receiver::Receiver(boost::asio::io_context& context, WebhookConfig config, std::string_view place)
    : config_{std::move(config)} {
  auto opened = HttpSender::open(context, config_.endpoint, longestAnswer);
  if (!opened) throw Refused{{"invalid_config", fmt::format("{}: {}", place, opened.problem().message)}};
  sender_ = std::move(*opened);
}

void Receiver::send(std::span<const Message* const> messages, const std::function<void(JsonWriter&)>& writeOwnForm,
                    std::function<void(Delivered)> done) {
  HttpPost post = postOf(config_.wire, messages, writeOwnForm);
  const Message& first = *messages.front();
  const std::string id = messages.size() == 1 ? first.id : fmt::format("{}_{}", first.id, messages.back()->id);
  const std::string timestamp = std::to_string(std::time(nullptr));
  post.headers.insert(post.headers.end(),
                      {{"Idempotency-Key", id}, {"webhook-id", id}, {"webhook-timestamp", timestamp}});
  if (!config_.signingKeys.empty()) {
    post.headers.emplace_back("webhook-signature", signWebhook(config_.signingKeys, id, timestamp, post.body));
  }
  if (messages.size() == 1) post.headers.emplace_back("traceparent", first.traceparent);
  if (messages.size() == 1 && !first.tracestate.empty()) post.headers.emplace_back("tracestate", first.tracestate);
  sender_->post(post, [this, done = std::move(done)](Result<HttpAnswer> answer) { done(judge(std::move(answer))); });
}

Delivered Receiver::judge(Result<HttpAnswer> answer) const {
  if (!answer) {
    const std::string& cause = answer.problem().message;
    return FailedDelivery{.error = {cause, true}, .summary = cause, .unreachable = true};
  }
  const unsigned status = answer->status;
  if (status / 100 == 2) return std::move(*answer);
  const bool transient = status == 408 || status == 429 || status >= 500;
  const std::string detail =
      status / 100 == 3 ? "redirects are not followed" : startOf(withoutSecrets(std::move(answer->body)));
  const std::string summary = fmt::format("{} answered {}", config_.endpoint.authority, status);
  return FailedDelivery{{detail.empty() ? summary : fmt::format("{}: {}", summary, detail), transient},
                        summary,
                        transient ? retryAfterOf(*answer) : Duration{}};
}

/// An error page may repeat the path or a header of the request.
std::string Receiver::withoutSecrets(std::string text) const {
  constexpr std::size_t shortestSecret = 8;
  const auto hide = [&](std::string_view secret) {
    while (!secret.empty()) {
      const std::string_view word = secret.substr(0, secret.find_first_of(" /?&="));
      if (word.size() >= shortestSecret) boost::algorithm::replace_all(text, word, "***");
      secret.remove_prefix(std::min(secret.size(), word.size() + 1));
    }
  };
  hide(config_.endpoint.target.reveal());
  for (const auto& [name, value] : config_.endpoint.headers) hide(value.reveal());
  for (const Secret& key : config_.signingKeys) {
    hide(key.reveal());
    hide(encodeBase64(key.reveal()));
  }
  return text;
}

}  // namespace skald::server
