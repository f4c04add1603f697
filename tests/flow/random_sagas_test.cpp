#include <fmt/format.h>

#include <set>

#include "compiler/graph/render_graph.hpp"
#include "compiler/table/check_table.hpp"
#include "compiler/table/render_table.hpp"
#include "tests/compiler/support.hpp"
#include "tests/support/seeds.hpp"

namespace skald::compiler::testing {
namespace {

constexpr std::size_t leafCount = 6;

/// Writes sagas of leaves `S0`, `S1`, ... in groups of two, with calls, exits and moves chosen at random.
class SagaWriter {
 public:
  explicit SagaWriter(std::mt19937_64& random) : random_{random} {
    for (std::size_t leaf = 0; leaf < leafCount; ++leaf) leaves_.push_back(leafBody(leaf));
    stop_ = fmt::format("on Stop {{ {} }}",
                        pick({"goto Stopped", "compensate pending to Stopped", "compensate C1 to Stopped",
                              "if in(G1) { goto Stopped }", "if in(S2) { commit }  goto Stopped"}));
  }

  /// With the handler of `Stop` written once for the saga, or at the end of each leaf.
  [[nodiscard]] std::string text(bool inEachLeaf) const {
    std::string text = "event Go { id: string }  event Stop { id: string }  service s {\n";
    for (std::size_t index = 0; index < 3; ++index) {
      text += fmt::format("command C{0} {{}} returns Ok{0} {{}} rejects No{0} {{}}  command U{0} {{}}\n", index);
    }
    text += "} saga Random version 1 { key id: string  data { n: int = 0 }  start on Go { goto S0 }\n";
    for (std::size_t leaf = 0; leaf < leafCount; ++leaf) {
      text += fmt::format("{}state S{} {{ {} {} }}{}\n", leaf % 2 == 0 ? fmt::format("state G{} {{ ", leaf / 2) : "",
                          leaf, leaves_[leaf], inEachLeaf ? stop_ : "", leaf % 2 == 1 ? " }" : "");
    }
    return text + fmt::format("{} success S{}  failure Failed  failure Stopped }}", inEachLeaf ? "" : stop_, leafCount);
  }

 private:
  std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

  std::string leafBody(std::size_t leaf) {
    const std::size_t command = leaf == 1 ? 1 : random_() % 3;
    const std::string call = fmt::format("call C{0} {{}} undo U{0} {{}}", command);
    std::string body = leaf == 1 ? call : pick({"", call, call, "for i in range(n) { " + call + " }"});
    body += pick({"", "", " exit { commit }"});
    body += pick({"", " on Stop if n > 0 { n = 0 }", " on Stop if n == n { compensate to Failed }"});
    body += fmt::format(" on {} {{ goto S{} }}", body.find("call") == std::string::npos ? "Go" : "done", leaf + 1);
    if (body.find("call") != std::string::npos) body += fmt::format(" on No{} {{ compensate to Failed }}", command);
    return body + fmt::format(" after 1h {{ compensate {} }}",
                              pick({"to Failed", fmt::format("pending to S{}", random_() % leafCount)}));
  }

  std::mt19937_64& random_;
  std::vector<std::string> leaves_;
  std::string stop_;
};

bool leavesUndosAtStop(const Compilation& compilation) {
  return std::ranges::any_of(compilation.diagnostics, [](const Diagnostic& one) {
    return one.code == Code::UndoNotRun && one.message.ends_with("`Stopped`");
  });
}

}  // namespace

TEST_CASE("a saga's handler is judged as if each leaf had it") {
  std::set<bool> verdicts;
  std::size_t runs = 0;
  skald::testing::forSeeds(60, [&](std::mt19937_64& random) {
    const SagaWriter writer{random};
    const Compilation shared = compileText(writer.text(false));
    INFO(writer.text(false), "\n", rendered(shared));
    CHECK(leavesUndosAtStop(shared) == leavesUndosAtStop(compileText(writer.text(true))));
    for (const Diagnostic& one : shared.diagnostics) {
      CHECK(infoOf(one.code).id.substr(1, 2) == "03");
      if (one.code == Code::UndoNotRun) CHECK(one.path.size() >= 3);
    }
    verdicts.insert(leavesUndosAtStop(shared));
    ++runs;
    if (!shared.ok()) return;

    const std::vector sagas{model::SagaId{0}};
    const std::vector tables{table::buildTable(shared.model, shared.sources, sagas.front())};
    CHECK(table::checkTable(tables, table::renderTables(tables, table::Format::Csv)).value().differences.empty());
    CHECK(graph::renderGraph(shared.model, shared.sources, sagas, graph::Format::Dot).find("-> s1_Stopped") !=
          std::string::npos);
  });
  CHECK((verdicts.size() == 2 || runs == 1));
}

}  // namespace skald::compiler::testing
