#include <ostream>
#include <skald/host_base.hpp>

#include "runtime/core/message.hpp"

namespace skald {
namespace {

Result<JsonMessage> untypedReplyOf(detail::Sent sent) { return std::move(sent.reply); }

}  // namespace

std::ostream& operator<<(std::ostream& out, const Decimal& value) { return out << value.text(); }
std::ostream& operator<<(std::ostream& out, const Uuid& value) { return out << value.text(); }
std::ostream& operator<<(std::ostream& out, Outcome value) { return out << nameOf(value); }
std::ostream& operator<<(std::ostream& out, Status value) { return out << nameOf(value); }

const std::string& Envelope::id() const { return message_->id; }
const std::string& Envelope::type() const { return message_->type; }
const std::string& Envelope::data() const { return message_->data; }
const std::string& Envelope::saga() const { return message_->saga; }
const std::string& Envelope::key() const { return message_->key; }
const std::string& Envelope::traceparent() const { return message_->traceparent; }
const std::string& Envelope::tracestate() const { return message_->tracestate; }
const std::vector<std::pair<std::string, std::string>>& Envelope::headers() const { return message_->headers; }
std::uint32_t Call::attempt() const { return message_->attempt; }
const std::string& Call::undoes() const { return message_->undoes; }

void HostBase::serve(std::string_view wireName, std::function<JsonMessage(Call&)> handler) {
  runtime_->serve(wireName, {[handler = std::move(handler)](const std::shared_ptr<detail::OpenCall>& open) {
                    open->answer(handler(open->call));
                  }});
}

Result<JsonMessage> HostBase::call(const JsonMessage& command, SendOptions options) {
  return sending(command, options, true, untypedReplyOf).await();
}

void HostBase::call(const JsonMessage& command, SendOptions options, Then<JsonMessage> done) {
  sending(command, options, true, untypedReplyOf).then(std::move(done));
}

void HostBase::Sending::operator()(detail::Runtime& runtime, Then<detail::Sent> done) {
  if (!message) return done(message.problem());
  runtime.send(std::move(*message), std::move(*options), forReply, std::move(done));
}

}  // namespace skald
