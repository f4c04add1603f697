#pragma once

#include <skald/detail/handlers.hpp>
#include <skald/instances.hpp>

namespace skald {

/// Answers one call, from any thread and at any time. Only the first answer counts. If every copy is destroyed without
/// one, the call has failed transiently.
template <IsCommand Command>
class Responder {
 public:
  explicit Responder(std::shared_ptr<detail::OpenCall> open) : open_{std::move(open)} {}

  [[nodiscard]] const Call& call() const { return open_->call; }
  void reply(const ReplyOf<Command>& reply) const { open_->answer(detail::encodeMessage(reply)); }
  /// As if the handler had thrown it.
  void fail(const std::exception_ptr& cause) const { open_->fail(cause); }

 private:
  std::shared_ptr<detail::OpenCall> open_;
};

template <class T>
concept IsPublishable = IsEvent<T> || std::is_same_v<T, JsonMessage>;

/// What `Host` and `TestHost` share, so that one function can set up either.
///
/// Setting up throws `Refused` for a mistake. All else gives a `Result`, and has a second form that takes a callback,
/// which runs once: where handlers run, or at once if the request cannot reach the engine. It must not throw.
class HostBase {
 public:
  template <class T>
  using Then = detail::Completion<T>;

  HostBase(const HostBase&) = delete;
  HostBase& operator=(const HostBase&) = delete;

  /// Hosts every version of the saga that its source declares.
  template <class Saga>
  Instances<Saga> add() {
    runtime_->add(detail::SagaTraits<Saga>::programs());
    return instances<Saga>();
  }
  /// Hosts the sagas of a file from `skald compile --target bytecode`.
  void load(const std::filesystem::path& bytecode) { runtime_->load(bytecode); }

  /// The handler takes `(Command&)` or `(Command&, Call&)` and returns a reply. It may run on several threads at once.
  template <IsCommand... Commands, class Handler>
    requires(sizeof...(Commands) > 0)
  void serve(Handler handler) {
    const auto shared = std::make_shared<Handler>(std::move(handler));
    (runtime_->serve(detail::MessageTraits<Commands>::wireName, detail::commandHandler<Commands>(shared)), ...);
  }
  /// For a handler that answers after it has returned.
  template <IsCommand Command>
  void serveLater(std::function<void(Command&, Responder<Command>)> handler) {
    const auto run = [handler = std::move(handler)](const std::shared_ptr<detail::OpenCall>& open) {
      auto command = detail::decodeOrGiveUp<Command>(open->call);
      handler(command, Responder<Command>{open});
    };
    runtime_->serve(detail::MessageTraits<Command>::wireName, {run, true});
  }
  void serve(std::string_view wireName, std::function<JsonMessage(Call&)> handler);

  /// The handler takes `(Event&)` or `(Event&, const Envelope&)`. It gets each such event that a saga has published,
  /// in order and at least once. The store keeps its position under `name`, by default the event's wire name.
  template <IsEvent Event, class Handler>
  void subscribe(Handler handler, std::string name = {}) {
    const auto run = [shared = std::make_shared<Handler>(std::move(handler))](const Envelope& envelope) {
      auto event = detail::decodeOrGiveUp<Event>(envelope);
      static_assert(std::is_void_v<decltype(detail::invokeHandler(*shared, event, envelope))>,
                    "a subscriber returns nothing, and is no coroutine");
      detail::invokeHandler(*shared, event, envelope);
    };
    subscribe(detail::MessageTraits<Event>::wireName, run, std::move(name));
  }
  void subscribe(std::string_view wireName, std::function<void(const Envelope&)> handler, std::string name = {}) {
    runtime_->subscribe(wireName, std::move(name), std::move(handler));
  }

  /// Ends setting up. Refuses a command that nothing serves, and a stored version that has changed.
  void start() { runtime_->start(); }
  /// Ends all waits, lets running handlers finish and closes the store. Calls with no answer yet are delivered again
  /// after the next start. Refused inside a handler or callback.
  void stop() { runtime_->stop(); }

  /// Adds versions to a host that is running. Refuses a command that nothing serves, and an unsafe `migrate` block.
  template <class Saga>
  Result<> deploy() {
    return deploying(detail::SagaTraits<Saga>::programs()).await();
  }
  template <class Saga>
  void deploy(Then<std::monostate> done) {
    deploying(detail::SagaTraits<Saga>::programs()).then(std::move(done));
  }
  Result<> deploy(const std::filesystem::path& bytecode) { return deploying(bytecode).await(); }
  void deploy(const std::filesystem::path& bytecode, Then<std::monostate> done) {
    deploying(bytecode).then(std::move(done));
  }

  /// A message that is rejected gives a problem.
  template <IsPublishable Event>
  Result<Accepted> publish(const Event& event, SendOptions options = {}) {
    return sending(event, options, false, acceptedOf).await();
  }
  template <IsPublishable Event>
  void publish(const Event& event, SendOptions options, Then<Accepted> done) {
    sending(event, options, false, acceptedOf).then(std::move(done));
  }

  /// Gives a command to the hosted saga that handles it, and waits for the reply.
  template <IsCommand Command>
  Result<ReplyOf<Command>> call(const Command& command, SendOptions options = {}) {
    return sending(command, options, true, replyOf<Command>).await();
  }
  template <IsCommand Command>
  void call(const Command& command, SendOptions options, Then<ReplyOf<Command>> done) {
    sending(command, options, true, replyOf<Command>).then(std::move(done));
  }
  Result<JsonMessage> call(const JsonMessage& command, SendOptions options = {});
  void call(const JsonMessage& command, SendOptions options, Then<JsonMessage> done);

  template <class Saga>
  [[nodiscard]] Instances<Saga> instances() {
    return {*runtime_, std::string{detail::SagaTraits<Saga>::name}};
  }
  [[nodiscard]] Instances<AnySaga> instances(std::string saga) { return {*runtime_, std::move(saga)}; }

 protected:
  explicit HostBase(std::unique_ptr<detail::Runtime> runtime) : runtime_{std::move(runtime)} {}
  ~HostBase() = default;

 private:
  static Result<Accepted> acceptedOf(detail::Sent sent) { return std::move(sent.accepted); }
  template <class Command>
  static Result<ReplyOf<Command>> replyOf(const detail::Sent& sent) {
    return detail::decodeReply<ReplyOf<Command>>(sent.reply);
  }

  /// It is begun within the call that it is made in, and consumes the options.
  struct Sending {
    Result<JsonMessage> message;
    SendOptions* options;
    bool forReply;

    void operator()(detail::Runtime& runtime, Then<detail::Sent> done);
  };

  template <class T, class Convert>
  detail::Operation<detail::Sent, Sending, Convert> sending(const T& message, SendOptions& options, bool forReply,
                                                            Convert convert) {
    return {*runtime_, {detail::encodeMessage(message), &options, forReply}, convert};
  }

  struct Deploying {
    std::variant<detail::Programs, std::filesystem::path> what;

    void operator()(detail::Runtime& runtime, Then<std::monostate> done) {
      runtime.deploy(std::move(what), std::move(done));
    }
  };

  detail::Operation<std::monostate, Deploying, Result<> (*)(std::monostate)> deploying(decltype(Deploying::what) what) {
    return detail::operation<std::monostate>(*runtime_, Deploying{std::move(what)});
  }

  std::unique_ptr<detail::Runtime> runtime_;
};

}  // namespace skald
