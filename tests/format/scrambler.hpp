#pragma once

#include <algorithm>

#include <random>
#include <set>

#include "compiler/syntax/concrete.hpp"

namespace skald::compiler::testing {

/// Writes the tokens of a file again in random layouts, without the file's own comments.
class Scrambler {
 public:
  explicit Scrambler(const concrete::Document& tree) : tree_{tree} { survey(tree.root); }

  /// `decorated` adds comments and empty lines anywhere.
  [[nodiscard]] std::string layout(std::mt19937_64& random, bool decorated) const {
    std::string out;
    const std::size_t rarity = 2 + random() % 30;
    const auto gap = [&] {
      out += pick(random, {" ", " ", " ", "   ", "\t", "\n", "\n      ", "  \n"});
      while (decorated && random() % rarity == 0) {
        const std::string mark = std::to_string(out.size());
        out += pick(random, {"// a" + mark + "\n", "/* b" + mark + " */ ", "/* c" + mark + " */\n", "\n\n",
                             "/* d" + mark + "\n   * e\n */ ", "/* f" + mark + "\ng */", "\n/// h" + mark + "\n"});
      }
    };
    for (std::uint32_t index = 0; index < tree_.words.size(); ++index) {
      if (!inStringText_.contains(index) && (decorated || !mayTouch(index) || random() % 2 == 0)) gap();
      if (listEnds_.contains(index) ? random() % 2 == 0 : followsComma(index)) {
        out += ',';
        gap();
      }
      out += tree_.words[index].text;
    }
    return out;
  }

 private:
  static std::string pick(std::mt19937_64& random, const std::vector<std::string>& choices) {
    return choices[random() % choices.size()];
  }

  void survey(const concrete::Node& node) {
    using enum concrete::Kind;
    const bool isList = node.kind == Fields || node.kind == Arguments || node.kind == Collection;
    if (isList && node.parts.size() > 2 && tree_.words[node.parts[1].word].text != ":") {
      listEnds_.insert(node.parts.back().word);
    }
    bool inHole = false;
    for (const concrete::Node& part : node.parts) {
      if (node.kind == String && part.word != node.word && !inHole) inStringText_.insert(part.word);
      if (part.kind == Symbol && tree_.words[part.word].text == (inHole ? "}" : "${")) inHole = !inHole;
      survey(part);
    }
  }

  [[nodiscard]] bool mayTouch(std::uint32_t index) const {
    return index > 0 && (tree_.words[index].text.find_first_of("{}()[]:") == 0 ||
                         tree_.words[index - 1].text.find_first_of("{}()[]:") == 0);
  }

  [[nodiscard]] bool followsComma(std::uint32_t index) const {
    if (index == 0) return false;
    const concrete::Word& word = tree_.words[index];
    std::string_view gap{tree_.words[index - 1].text.end(), word.text.begin()};
    auto commas = std::ranges::count(gap, ',');
    for (const concrete::Comment& comment : word.comments) commas -= std::ranges::count(comment.text, ',');
    return commas > 0;
  }

  const concrete::Document& tree_;
  std::set<std::uint32_t> inStringText_;
  std::set<std::uint32_t> listEnds_;
};

}  // namespace skald::compiler::testing
