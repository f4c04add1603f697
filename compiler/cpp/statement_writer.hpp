#pragma once

#include "compiler/cpp/expression_writer.hpp"

namespace skald::compiler::cpp {

/// Writes the C++ of one routine's statements.
class StatementWriter {
 public:
  StatementWriter(const SagaNames& saga, const Routine& routine, ExpressionWriter& expressions, Lines& lines)
      : saga_{saga}, model_{saga.compilation.model}, routine_{routine}, expressions_{expressions}, lines_{&lines} {}

  void block(const model::Block& statements);

 private:
  /// One step from a value to a part of it.
  struct Access {
    bool isField = false;
    std::string where;
  };
  /// A place whose indexes have been computed.
  struct Path {
    model::ExprId root;
    std::vector<Access> accesses;
  };

  [[nodiscard]] Lines nested(const model::Block& statements);
  void add(std::string text) { lines_->push_back({std::move(text), line_, true}); }
  void run(std::string_view head, std::vector<Code> operands, std::string_view tail = ")");
  [[nodiscard]] std::string variableFor(model::ExprId expr);
  [[nodiscard]] Path resolve(model::ExprId place);
  void store(const std::string& whole, const Access& access, const std::string& part);
  void change(const Path& path, const std::function<void(const std::string& target)>& apply);
  void assignWhole(const model::Assign& node, model::ExprId root);
  void outgoing(std::string_view verb, const model::Outgoing& node);
  [[nodiscard]] Code captures(const UndoPlan& undo);
  void end(const std::string& head, const std::optional<model::ExprId>& because, std::string_view tail = ")");

  void write(const model::Let& node);
  void write(const model::Assign& node);
  void write(const model::Mutate& node);
  void write(const model::If& node);
  void write(const model::For& node);
  void write(const model::RunAction& node);
  void write(const model::Publish& node) { outgoing("publish", node); }
  void write(const model::Send& node) { outgoing("send", node); }
  void write(const model::Reply& node) { outgoing("reply", node); }
  void write(const model::Call& node);
  void write(const model::Commit& /*node*/) { add("saga.commit();"); }
  void write(const model::Goto& node);
  void write(const model::Compensate& node);
  void write(const model::Reject& node) { end("saga.reject(", node.reason); }

  const SagaNames& saga_;
  const model::Model& model_;
  const Routine& routine_;
  ExpressionWriter& expressions_;
  Lines* lines_;
  std::uint32_t line_ = 0;  // of the statement at hand
};

}  // namespace skald::compiler::cpp
