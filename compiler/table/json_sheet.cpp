#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "compiler/source/unicode.hpp"
#include "compiler/table/sheet.hpp"
#include "compiler/table/spelling.hpp"

namespace skald::compiler::table {
namespace {

/// Reads through events, as a parsed document would have lost its line numbers.
class JsonTables final : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit JsonTables(const std::string& text) : text_{text}, input_{text} {}

  Result<Sheet> read() {
    if (!nlohmann::json::sax_parse(input_, this, nlohmann::json::input_format_t::json, true, true))
      return badTable(problem_);
    return std::move(sheet_);
  }

  bool null() override { return add(""); }
  bool boolean(bool value) override { return add(fmt::to_string(value)); }
  bool number_integer(number_integer_t value) override { return add(fmt::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(fmt::to_string(value)); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(fmt::to_string(value)); }
  bool string(string_t& value) override { return add(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return open(true); }
  bool start_array(std::size_t /*size*/) override { return open(false); }

  bool key(string_t& name) override {
    open_.back().members.emplace_back(std::move(name), SavedCell{"", line()});
    return ++values_ <= maxSavedCells || fail(fmt::format("the file has more than {} cells", maxSavedCells));
  }

  bool end_object() override {
    Level object = close();
    addTables(object);
    if (!open_.empty() && !open_.back().isObject && object.tables.empty() && !object.members.empty()) {
      open_.back().records.push_back(std::move(object.members));
    }
    return true;
  }

  bool end_array() override {
    Level array = close();
    if (array.records.empty()) return true;
    (open_.empty() ? array : open_.back()).tables.push_back(std::move(array.records));
    if (open_.empty()) addTables(array);
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view what = error.what();
    constexpr std::size_t longestQuote = 200;
    return fail(
        fmt::format("the file is not valid JSON: {}", printable(what.substr(what.find(' ') + 1, longestQuote))));
  }

 private:
  using Members = std::vector<std::pair<std::string, SavedCell>>;
  using Records = std::vector<Members>;
  struct Level {
    bool isObject = false;
    Members members;
    Records records;
    std::vector<Records> tables;
  };
  static constexpr std::size_t deepest = 32;

  bool fail(std::string problem) {
    problem_ = std::move(problem);
    return false;
  }

  std::uint32_t line() {
    const auto offset = static_cast<std::ptrdiff_t>(input_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    line_ += static_cast<std::uint32_t>(std::count(text_.begin() + counted_, text_.begin() + offset, '\n'));
    counted_ = offset;
    return line_;
  }

  bool add(std::string text) {
    if (!open_.empty() && open_.back().isObject) open_.back().members.back().second.text = std::move(text);
    return true;
  }

  bool open(bool isObject) {
    open_.push_back({isObject});
    return open_.size() <= deepest ||
           fail(fmt::format("line {}: the JSON is nested more than {} deep", line(), deepest));
  }

  Level close() {
    Level level = std::move(open_.back());
    open_.pop_back();
    return level;
  }

  void addTables(const Level& owner) {
    if (owner.tables.empty()) return;
    std::map<std::string, SavedCell> named;
    for (const auto& [name, value] : owner.members) named[foldedName(name)] = value;
    const SavedCell& saga = named[named.contains("choreography") ? "choreography" : "saga"];
    const std::string& version = named["version"].text;
    sheet_.startRow(SavedRow::Kind::Prose, saga.line);
    sheet_.addCell(0, version.empty() ? saga.text : fmt::format("{} version {}", saga.text, version), saga.line);
    for (const Records& records : owner.tables) addTable(records);
  }

  void addTable(const Records& records) {
    // A member that one object has twice makes two columns, as a repeated heading does.
    std::map<std::pair<std::string, std::size_t>, std::size_t> columns;
    const auto forEachMember = [&](const Members& members, const auto& visit) {
      std::map<std::string, std::size_t> seen;
      for (const auto& [name, value] : members) {
        const auto [column, isNew] = columns.try_emplace({name, seen[name]++}, columns.size());
        visit(column->second, isNew, name, value);
      }
    };
    sheet_.startRow(SavedRow::Kind::Header, records.front().front().second.line);
    for (const Members& members : records) {
      forEachMember(members, [&](std::size_t column, bool isNew, const std::string& name, const SavedCell& value) {
        if (isNew) sheet_.addCell(column, name, value.line);
      });
    }
    for (const Members& members : records) {
      sheet_.startRow(SavedRow::Kind::Body, members.front().second.line);
      forEachMember(members, [&](std::size_t column, bool, const std::string&, const SavedCell& value) {
        sheet_.addCell(column, value.text, value.line);
      });
    }
  }

  const std::string& text_;
  std::istringstream input_;
  std::ptrdiff_t counted_ = 0;
  std::uint32_t line_ = 1;
  std::size_t values_ = 0;
  std::vector<Level> open_;
  Sheet sheet_;
  std::string problem_;
};

}  // namespace

Result<Sheet> readJsonSheet(const std::string& text) { return JsonTables{text}.read(); }

}  // namespace skald::compiler::table
