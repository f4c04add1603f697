#pragma once

#include "runtime/engine/workspace.hpp"

namespace skald {

/// Gives the messages of one decision their trace context and headers, and makes spans if the observer wants them.
class Tracer {
 public:
  Tracer(Workspace& workspace, const Row& row)
      : workspace_{workspace}, row_{row}, wantsSpans_{workspace.link.observer().wantsSpans()} {}

  /// The step that the next events and replies come from.
  void enter(const effect::Audit& step) { step_ = &step; }
  void recorded(const effect::Audit& step, const AuditRecord& record);

  /// For a copy of a message that is not sent.
  void stamp(Message& message, Number number, const Origin& origin) const;
  void send(Message& command, const effect::Dispatch& dispatch);
  void sendFromStep(Message& message, Number number);

 private:
  [[nodiscard]] SpanId spanOf(const effect::Audit& step) const;
  [[nodiscard]] bool isWanted(const Ancestor& parent) const { return wantsSpans_ && parent.origin->sampled; }
  void send(Message& message, Number number, const Ancestor& parent, const std::string& service);

  Workspace& workspace_;
  const Row& row_;
  bool wantsSpans_;
  const effect::Audit* step_ = nullptr;
};

}  // namespace skald
