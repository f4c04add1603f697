#include "runtime/engine/engine.hpp"

#include <fmt/format.h>

#include <set>

#include "runtime/core/limits.hpp"
#include "runtime/core/require.hpp"
#include "runtime/core/value_text.hpp"
#include "runtime/engine/cluster/node.hpp"
#include "runtime/engine/effects.hpp"
#include "runtime/engine/feed_readers.hpp"
#include "runtime/engine/jobs/instance_jobs.hpp"
#include "runtime/engine/jobs/submission.hpp"
#include "runtime/engine/jobs/write_job.hpp"
#include "runtime/engine/migrator.hpp"

namespace skald {
namespace {

std::optional<Problem> flawIn(const Message& message) {
  if (message.data.size() > limits::messageBytes) {
    return Problem{"too_large", fmt::format("the message's data takes {} bytes, and the limit is {} MiB",
                                            message.data.size(), limits::messageBytes / limits::mebibyte)};
  }
  for (const std::string* text : {&message.type, &message.id, &message.causationId, &message.conversationId,
                                  &message.traceparent, &message.replyTo, &message.undoes}) {
    if (text->size() > limits::keyBytes) {
      return Problem{"invalid_message", fmt::format("a type or an id may take {} bytes at most", limits::keyBytes)};
    }
  }
  if (message.headers.size() > limits::headers || bytesOfHeaders(message.headers) > limits::headerBytes) {
    return Problem{"too_large", fmt::format("a message may have {} headers of {} bytes in all", limits::headers,
                                            limits::headerBytes)};
  }
  if (message.replyTo.empty() && (message.type.empty() || message.error)) {
    return Problem{"invalid_message", "a message needs a `type`, and an error needs `replyTo`"};
  }
  return std::nullopt;
}

/// A message is queued at the time that it is made.
OutboxKey keyOf(std::string queue, const Message& message) {
  const std::optional<Sender> sender = senderOf(message.id);
  require(sender && message.time, "the message came from the outbox");
  return {std::move(queue), *message.time, sender->serial, sender->number};
}

Input answerOf(const Submission& submission, Number call) {
  return Answer{submission.message, call, submission.isReplay()};
}
Input resumptionOf(const Submission& submission, Number call) { return Resume{call, submission.message->actor}; }
Input acceptanceOf(const Submission& submission, Number call) {
  return Answer{.message = submission.message, .call = call, .onlyAccepts = true};
}

}  // namespace

class Engine::Parts {
 public:
  Parts(Store& store, EngineOptions options) : link{store, std::move(options)} {}

  StoreLink link;
  Workspace workspace{link};
  Outbox outbox{link,
                {[this](OutboxRow row) { deliverToSaga(std::move(row)); },
                 [this](const Message& command) { failCall(command, {"its lease ran out", true}); }}};
  AlarmClock alarmClock{
      link, [this](std::uint64_t serial, Callback<> done) { pipeline.add(makeWakeJob(serial, std::move(done))); }};
  Pipeline pipeline{workspace, outbox, alarmClock};
  Deployments deployments{workspace, pipeline, [this](const auto& catalog) { useCatalog(catalog); }};
  Migrator migrator{workspace, pipeline, deployments};
  bool draining = false;
  std::uint64_t lastStream = static_cast<std::uint64_t>(Stream::Results);
  std::vector<FeedCursor> cursorsAtStart;
  std::string feedEndAtStart;
  std::map<std::string, Redeliver> subscribers;
  FeedReaders feedReaders{link};
  std::optional<Node> node;

  /// Once the other engines know of it.
  Callback<> spreading(Callback<> done) {
    if (!node) return done;
    return [this, done = std::move(done)](const Result<>& changed) {
      changed ? node->whenSpread([done] { done({}); }) : done(changed);
    };
  }

  [[nodiscard]] std::optional<std::string> cursorAtStart(const std::string& subscriber) const {
    const auto found = std::ranges::find(cursorsAtStart, subscriber, &FeedCursor::subscriber);
    return found == cursorsAtStart.end() ? std::nullopt : std::optional{found->after};
  }

  void add(std::unique_ptr<Job> job, Stream stream) {
    job->stream = stream;
    stream == Stream::Results ? pipeline.addAhead(std::move(job)) : pipeline.add(std::move(job));
  }

  void enqueue(Submission submission, Stream stream = Stream::Main) {
    const Message& message = *submission.message;
    if (message.replyTo.empty()) return add(makeMessageJob(std::move(submission)), stream);
    add(makeCallJob(std::move(submission), message.replyTo, answerOf), stream);
  }

  void takeAnswer(Submission submission, CallInput input, Stream stream) {
    Message& answer = *submission.message;
    const bool needsLease = answer.error && answer.attempt == 0 && link.options.failuresNeedLease;
    if (const auto call = needsLease ? senderOf(answer.replyTo) : std::nullopt) {
      const std::uint32_t leased = outbox.leasedAttempt(*call);
      answer.attempt = leased != 0 ? leased : unleasedAttempt;
      if (leased == 0 && node) return takeUnderOtherLease(std::move(submission), input, stream);
    }
    submission.lender = &outbox;
    add(makeCallJob(std::move(submission), answer.replyTo, input), stream);
  }

  void takeUnderOtherLease(Submission submission, CallInput input, Stream stream) {
    LeaseInquiry inquiry{{submission.message->replyTo}, {}, workspace.catalog->services()};
    node->findLeases(std::move(inquiry), [=, this, submission = std::move(submission)](const auto& leases) {
      if (!leases) return submission.done(leases.problem());
      if (const auto& lease = leases->front(); lease && !lease->withdrawn) submission.message->attempt = lease->attempt;
      takeAnswer(submission, input, stream);
    });
  }

  Gate& gateOf(const std::string& service) {
    Gate* gate = outbox.gateOf(service);
    require(gate != nullptr, "the service is in the catalog");
    return *gate;
  }

  /// The revision is pinned, so that the instance cannot publish more between the check and the erasure.
  void eraseOnceEventsAreOut(const Address& address, Repair erasure, Callback<Receipt> done) {
    auto check = [this, erasure = std::move(erasure),
                  done = std::move(done)](const Result<InstanceView>& view) mutable {
      if (!view) return done(view.problem());
      if (!erasure.revision) erasure.revision = view->instance.revision;
      feedReaders.checkCaughtUp(view->instance.updatedAt,
                                [this, where = view->address, erasure, done](const Result<>& clear) {
                                  clear ? pipeline.add(makeRepairJob(where, erasure, done)) : done(clear.problem());
                                });
    };
    pipeline.add(makeInspectJob(address, std::move(check)));
  }

  void removeDeadLetter(const std::string& id, Note note, Callback<> done) {
    auto remove = [id, note = std::move(note)](Workspace& space) -> Result<> {
      space.batch.write(RemovedDeadLetter{id});
      writeNote(space, note);
      return {};
    };
    pipeline.add(std::make_unique<WriteJob>(std::move(remove), std::move(done), false));
  }

  void replayEvent(const DeadLetter& letter, const Operator& by, const Callback<Receipt>& done) {
    const auto subscriber = subscribers.find(letter.subscriber);
    if (subscriber == subscribers.end()) {
      return done(Problem{"not_allowed", fmt::format("the subscriber {} is no longer configured", letter.subscriber)});
    }
    subscriber->second(letter,
                       [this, id = letter.id, note = noteOn(letter, "replay", by), done](const Result<>& delivered) {
                         if (!delivered) return done(delivered.problem());
                         removeDeadLetter(id, note, [eventId = note.record.messageId, done](const Result<>& removed) {
                           removed ? done(Receipt{.id = eventId}) : done(removed.problem());
                         });
                       });
  }

  /// One operation at a time may have a dead letter, so that two cannot both remove it.
  template <class T, class Use>
  void withDeadLetter(const std::string& id, Callback<T> done, const Use& use) {
    if (!lettersInUse_.insert(id).second) {
      return link.answerLater(std::move(done),
                              Problem{"not_allowed", "the dead letter is being replayed or discarded"});
    }
    Callback<T> release = [this, id, done = std::move(done)](Result<T> result) {
      lettersInUse_.erase(id);
      done(std::move(result));
    };
    link.store.deadLetter(
        id, link.expect<std::optional<DeadLetter>>([release, use](Result<std::optional<DeadLetter>> letter) {
          if (!letter) return release(storeUnavailable(letter.problem()));
          if (!*letter) return release(Problem{"not_found", "there is no dead letter with this id"});
          use(std::move(**letter), release);
        }));
  }

 private:
  void useCatalog(const std::shared_ptr<const Catalog>& catalog) {
    // Messages and effects on their way may still point into an earlier one.
    catalogs_.push_back(catalog);
    workspace.catalog = catalog;
    workspace.cache.useCatalog(*catalog);
    outbox.useCatalog(*catalog);
    pipeline.restartQueued();
  }

  void failCall(const Message& command, CallError error) {
    auto failure = std::make_shared<Message>(Message{.id = command.id,
                                                     .actor = "system",
                                                     .replyTo = command.id,
                                                     .error = std::move(error),
                                                     .attempt = command.attempt});
    enqueue({.message = std::move(failure), .done = [](const Result<Receipt>&) {}});
  }

  void deliverToSaga(OutboxRow row) {
    if (link.options.holdsBack && link.options.holdsBack(*row.message)) return;
    auto message = std::make_shared<Message>(*row.message);
    Callback<Receipt> done = [this, row](const Result<Receipt>& receipt) {
      outbox.deliveredToSaga(row.key, row.message->weight());
      if (receipt || row.key.queue.empty() || receipt.problem().code == "store_unavailable") return;
      failCall(*row.message, {receipt.problem().message, receipt.problem().code == "overloaded"});
    };
    enqueue({.message = std::move(message),
             .done = std::move(done),
             .outboxRow = std::make_shared<OutboxKey>(std::move(row.key))});
  }

  std::vector<std::shared_ptr<const Catalog>> catalogs_;
  std::set<std::string> lettersInUse_;
};

Engine::Engine(Store& store, EngineOptions options) : parts_{std::make_unique<Parts>(store, std::move(options))} {}
Engine::~Engine() = default;

void Engine::start(std::vector<ProgramPointer> programs, Callback<> done) {
  auto opened = [this, programs = std::move(programs), done = std::move(done)](const Result<Opening>& opening) {
    if (!opening) return done(opening.problem());
    if (const auto restored = parts_->deployments.restore(*opening); !restored) return done(restored);
    parts_->cursorsAtStart = opening->cursors;
    parts_->feedEndAtStart = opening->feedEnd;
    if (Coordinator* coordinator = parts_->link.store.coordinator()) {
      Parts& parts = *parts_;
      parts.node.emplace(Node::Parts{parts.workspace, parts.pipeline, parts.outbox, parts.alarmClock, parts.deployments,
                                     parts.migrator, parts.feedReaders},
                         *coordinator);
    }
    parts_->workspace.cache.useSalt(opening->salt);
    parts_->workspace.recovery.begin(parts_->link.now(), parts_->link.options.quietAfterStart);
    parts_->deployments.deploy(programs, [this, done](const Result<>& deployed) {
      if (deployed && !parts_->node) parts_->migrator.resume();
      done(deployed);
    });
  };
  parts_->link.store.open(parts_->link.expect<Opening>(std::move(opened)));
}

void Engine::deploy(std::vector<ProgramPointer> programs, Callback<> done) {
  parts_->deployments.deploy(std::move(programs), parts_->spreading(std::move(done)));
}

void Engine::chooseVersion(const std::string& saga, std::uint32_t version, Callback<> done) {
  parts_->deployments.choose(saga, version, parts_->spreading(std::move(done)));
}

void Engine::retire(const std::string& saga, std::uint32_t version, Callback<> done) {
  parts_->deployments.retire(saga, version, parts_->spreading(std::move(done)));
}

void Engine::migrate(MigrationOrder order, Callback<MigrationPointer> begun, Callback<MigrationReport> ended) {
  // A key that does not resolve is reported as an instance that is not there.
  if (const auto address = resolve({order.filter.saga, order.key}); address && !order.key.empty())
    order.key = address->key;
  parts_->migrator.begin(std::move(order), std::move(begun), std::move(ended));
}

std::vector<MigrationPointer> Engine::migrations() const { return parts_->migrator.reports(); }

const std::shared_ptr<const Catalog>& Engine::catalog() const { return parts_->workspace.catalog; }

void Engine::submit(Message message, Wait wait, Callback<Receipt> done, Misfit misfit, Stream stream) {
  if (auto problem = message.replyTo.empty() ? overload() : std::nullopt) {
    return parts_->link.answerLater(std::move(done), std::move(*problem));
  }
  admit(std::make_shared<Message>(std::move(message)), wait, std::move(done), misfit, stream);
}

std::optional<Problem> Engine::overload() const {
  if (!parts_->pipeline.isOverloaded()) return std::nullopt;
  return Problem{"overloaded", "too many messages are waiting; try again shortly"};
}

Stream Engine::newStream() { return Stream{++parts_->lastStream}; }

void Engine::admit(std::shared_ptr<Message> given, Wait wait, Callback<Receipt> done, Misfit misfit, Stream stream) {
  Message& message = *given;
  StoreLink& link = parts_->link;
  if (auto flaw = flawIn(message)) return link.answerLater(std::move(done), std::move(*flaw));
  const bool isAnswer = !message.replyTo.empty();
  if (!message.tracestate.empty()) message.tracestate = std::string{usableTraceState(message.tracestate)};
  const bool hasOwnId = !message.id.empty();
  if (!hasOwnId) message.id = isAnswer ? message.replyTo : parts_->workspace.newId();
  const Instant waitUntil = wait.what <= Wait::For::Nothing ? Instant{} : link.now() + wait.timeout;
  Submission submission{std::move(given), std::move(done), waitUntil, wait.what, hasOwnId, misfit};
  if (isAnswer) return parts_->takeAnswer(std::move(submission), answerOf, stream);
  parts_->enqueue(std::move(submission), stream);
}

Result<Address> Engine::resolve(const Address& address) const {
  const auto versions = catalog()->needSaga(address.saga);
  if (!versions) return versions.problem();
  const Program& program = (*versions)->current();
  const auto key = parseKey(program, program.keyType, address.key);
  if (!key) {
    return Problem{"not_found", fmt::format("there is no {} with the key {}: its keys are of type {}", program.saga,
                                            address.key, program.types[program.keyType].name)};
  }
  return Address{program.saga, keyText(program, program.keyType, *key)};
}

void Engine::repair(const Address& address, Repair repair, Callback<Receipt> done) {
  auto resolved = resolve(address);
  if (!resolved) return parts_->link.answerLater(std::move(done), resolved.problem());
  if (repair.action == Repair::Action::Erase && repair.waive != Repair::Waive::AnswersAndHeldMessages &&
      !parts_->feedReaders.empty()) {
    return parts_->eraseOnceEventsAreOut(*resolved, std::move(repair), std::move(done));
  }
  parts_->pipeline.add(makeRepairJob(std::move(*resolved), std::move(repair), std::move(done)));
}

void Engine::inspect(const Address& address, Callback<InstanceView> done) {
  auto resolved = resolve(address);
  if (!resolved) return parts_->link.answerLater(std::move(done), resolved.problem());
  parts_->pipeline.add(makeInspectJob(std::move(*resolved), std::move(done)));
}

void Engine::replay(const std::string& deadLetterId, Operator by, std::optional<std::string> data,
                    Callback<Receipt> done) {
  auto use = [this, by = std::move(by), data = std::move(data)](DeadLetter letter, const Callback<Receipt>& replayed) {
    if (letter.kind == DeadLetter::Kind::Event) {
      if (data) return replayed(Problem{"not_allowed", "an event is delivered again with the data that it had"});
      return parts_->replayEvent(letter, by, replayed);
    }
    const bool isCall = letter.kind == DeadLetter::Kind::Command;
    if (isCall && data) return replayed(Problem{"not_allowed", "a call is delivered again with the data that it had"});
    auto message = std::make_shared<Message>(letter.message);
    message->authority.reset();
    if (data) message->data = *data;
    if (auto flaw = data ? flawIn(*message) : std::nullopt) return replayed(std::move(*flaw));
    // A saga may decide by who sent a message, so only an edit makes it the operator's.
    if (isCall || data) message->actor = by.actor;
    Submission submission{.message = message, .done = replayed};
    Note note = noteOn(letter, data ? "edit and replay" : "replay", by);
    submission.replay = std::make_shared<Replay>(Replay{std::move(letter), std::move(note)});
    if (!isCall) return parts_->enqueue(std::move(submission));
    parts_->pipeline.add(makeCallJob(std::move(submission), message->id, resumptionOf));
  };
  parts_->withDeadLetter(deadLetterId, std::move(done), use);
}

void Engine::discard(const std::string& deadLetterId, Operator by, Callback<> done) {
  auto use = [this, by = std::move(by)](const DeadLetter& letter, const Callback<>& discarded) {
    parts_->removeDeadLetter(letter.id, noteOn(letter, "discard", by), discarded);
  };
  parts_->withDeadLetter(deadLetterId, std::move(done), use);
}

Engine::Poll Engine::requestWork(const WorkRequest& request, Callback<std::vector<Work>> done) {
  return parts_->outbox.poll(request, std::move(done));
}

void Engine::cancel(Poll poll) { parts_->outbox.cancel(poll); }
bool Engine::extend(const std::string& callId, Duration lease, const Authority* authority) {
  return parts_->outbox.extend(callId, lease, authority);
}

void Engine::extendAll(std::vector<std::string> callIds, Duration lease, const Authority* authority,
                       Callback<std::vector<std::string>> done) {
  std::erase_if(callIds, [&](const std::string& id) { return extend(id, lease, authority); });
  if (callIds.empty() || !parts_->node) return parts_->link.answerLater(std::move(done), std::move(callIds));
  LeaseInquiry inquiry{callIds, lease, catalog()->services()};
  std::erase_if(inquiry.queues,
                [&](const std::string& queue) { return authority != nullptr && !authority->serves(queue); });
  parts_->node->findLeases(std::move(inquiry),
                           [callIds = std::move(callIds), done = std::move(done)](const auto& leases) {
                             if (!leases) return done(leases.problem());
                             std::vector<std::string> expired;
                             for (std::size_t index = 0; index < callIds.size(); ++index) {
                               if (!(*leases)[index]) expired.push_back(callIds[index]);
                             }
                             done(std::move(expired));
                           });
}

void Engine::accept(const Message& command, Callback<Receipt> done) {
  auto message =
      std::make_shared<Message>(Message{.id = command.id, .replyTo = command.id, .attempt = command.attempt});
  parts_->takeAnswer({.message = std::move(message), .done = std::move(done)}, acceptanceOf, Stream::Results);
}

void Engine::giveBack(const Work& work) { parts_->outbox.giveBack(keyOf(work.service, *work.command), work.command); }

void Engine::settleReply(const Message& answer, Callback<> done) {
  auto remove = [key = keyOf(std::string{repliesQueue}, answer)](Workspace& workspace) -> Result<> {
    workspace.batch.write(OutboxRow{.key = key, .answered = true});
    return {};
  };
  parts_->pipeline.add(std::make_unique<WriteJob>(std::move(remove), std::move(done), false, true));
}

void Engine::limit(const std::string& service, const ServiceLimits& limits) {
  parts_->gateOf(service).limits = limits;
  parts_->link.requestRun();
}

const ServiceLimits& Engine::limitsOf(const std::string& service) const { return parts_->gateOf(service).limits; }

void Engine::noteUnreachable(const Message& command) {
  if (const auto call = senderOf(command.id)) parts_->outbox.noteUnreachable(*call);
}

void Engine::pauseService(const std::string& service, Duration pause) {
  parts_->gateOf(service).pauseUntil(parts_->link.now() + pause);
}

std::optional<std::string> Engine::subscribe(const std::string& subscriber, Redeliver redeliver) {
  parts_->subscribers[subscriber] = std::move(redeliver);
  std::optional<std::string> cursor = parts_->cursorAtStart(subscriber);
  parts_->feedReaders.place({subscriber, cursor.value_or("")});
  return cursor;
}

void Engine::takeTurnsAt(const std::string& subscriber, OnDuty listener) {
  if (parts_->node) return parts_->node->takeTurnsAt(subscriber, std::move(listener));
  listener(true, parts_->cursorAtStart(subscriber));
}

const std::string& Engine::feedEndAtStart() const { return parts_->feedEndAtStart; }

void Engine::advance(FeedCursor cursor, std::vector<DeadLetter> refused, Callback<> done) {
  auto noteProgress = [this, cursor, done = std::move(done)](const Result<>& stored) {
    if (stored) parts_->feedReaders.place(cursor);
    done(stored);
  };
  auto write = [cursor = std::move(cursor), refused = std::move(refused)](Workspace& workspace) -> Result<> {
    for (const DeadLetter& letter : refused) buryEvent(workspace, letter);
    workspace.batch.write(std::make_unique<FeedCursor>(cursor));
    return {};
  };
  parts_->pipeline.add(std::make_unique<WriteJob>(std::move(write), std::move(noteProgress), false, true));
}

void Engine::drain() {
  parts_->draining = true;
  parts_->migrator.stop();
  parts_->outbox.drain();
  parts_->alarmClock.stop();
  if (parts_->node) parts_->node->drain();
  parts_->link.requestRun();
}

void Engine::run() {
  Parts& parts = *parts_;
  parts.link.beginRun();
  const Instant now = parts.workspace.now = parts.link.now();
  if (parts.node) parts.node->beginRun(now);
  if (catalog()) {
    parts.outbox.run(now);
    parts.alarmClock.run(now);
  }
  parts.pipeline.run();
  parts.workspace.waiters.expire(parts.draining ? never : now);
  if (parts.node) parts.node->endRun(now);
}

Instant Engine::wakeAt() const {
  if (!catalog()) return never;
  const Instant earliest = std::min({parts_->node ? parts_->node->wakeAt() : never, parts_->outbox.wakeAt(),
                                     parts_->alarmClock.wakeAt(), parts_->workspace.waiters.wakeAt()});
  return std::max(earliest, Instant{});  // "at once" must be a time that a host can subtract from
}

bool Engine::isIdle() const { return parts_->link.isIdle(); }

}  // namespace skald
