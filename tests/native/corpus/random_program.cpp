#include "tests/native/corpus/random_program.hpp"

#include <map>
#include <random>
#include <vector>

namespace skald::testing {
namespace {

// In a pattern, `@` and a letter stand for something random, and `~` may break the line.
//   i int    d decimal  b bool      s string   t duration  o int?   p a Point?  r a Point
//   l list<int>         e set<int>  m map<string, int>     q list<Point>
//   S a statement       X one that may end the handler     n a new int name, usable until the pattern ends
struct Choices {
  std::vector<std::string> leaves;
  std::vector<std::string> branches;
};

const std::map<char, Choices> grammar{
    {'i',
     {{"0", "1", "2", "3", "7", "(-5)", "m.a", "m.a", "m.b", "m.b", "count", "spot.x", "most", "mine", "m.xs.size()"},
      {"(@i +~ @i)",
       "(@i -~ @i)",
       "(@i *~ @i)",
       "(@i /~ (@i + 11))",
       "(@i %~ 5)",
       "(-@i)",
       "(@b ?~ @i :~ @i)",
       "(@o ??~ @i)",
       "@l.size()",
       "@s.size()",
       "@l.sum()",
       "(@l + [4, 5])[@i % 2]",
       "@l.count(@n =>~ @b)",
       "@r.x",
       "@d.toInt()",
       "mix(@i,~ @i)",
       "@i.abs()",
       "@i.min(@i)",
       "(@t / 1s)",
       "@q.sum(point => point.x +~ @i)"}}},
    {'d',
     {{"1.50", "0.1", "(-2.25)", "m.price", "total"},
      {"(@d +~ @d)", "(@d -~ @i)", "(@i *~ @d)", "(@d /~ @d)", "(@d % 0.7)", "(-@d)", "@d.round(2)", "(@b ? @d :~ @d)",
       "taxed(@d)", "(@s.toDecimal() ?? @d)"}}},
    {'b',
     {{"true", "false", "m.flag", "m.flag", "in(Open)"},
      {"(@i <~ @i)",  "(@i >= @i)",        "(@i == @i)",        "(@d >~ @d)",   "(@d != @i)",
       "(@s ==~ @s)", "(@s <= @s)",        "(@t > @t)",         "(@b &&~ @b)",  "(@b ||~ @b)",
       "(!@b)",       "(@i in~ @l)",       "(@i !in @e)",       "(@s in @m)",   "(@l != @l)",
       "(@r == @r)",  "@l.any(@n =>~ @b)", "@e.all(@n =>~ @b)", "(@o == none)", "(@b ? @b : @b)"}}},
    {'s',
     {{"\"\"", "\"12\"", "\"a\\\"?\?/\\\\ \\u{0}\\u{e9}\"", "m.word", "name", "id"},
      {"(@s +~ @s)", "\"${m.a} ${total} ${spot} ${tier} ${m.maybe}\"", "@s.upper()", "@s.substring(@i % 3)",
       "(@b ? @s :~ @s)", "@l.map(item => \"${item}\").join(@s)", "\"${newId()} ${newId()}\"", "stamped(@s)"}}},
    {'t', {{"1s", "90m", "pause"}, {"(@t +~ @t)", "(@t *~ @i)", "(@t / 3)", "(-@t)", "((now + @t) - now)"}}},
    {'o', {{"m.maybe", "maybe"}, {"@l.first()", "@l.max()", "@m[~@s]", "@p?.x", "@s.toInt()"}}},
    {'p', {{"points.last()"}, {"@q.first()", "@q.first(point => point.x > @i)"}}},
    {'r', {{"spot", "origin"}, {"(Point { x: @i,~ ys: @l })", "(Point { x: @i })", "(@p ??~ @r)", "(@b ? @r : @r)"}}},
    {'l',
     {{"m.xs", "items", "primes", "spot.ys", "own"},
      {"[@i,~ @i]", "(@l +~ @l)", "range(@i % 6)", "@l.map(@n =>~ @i)", "@l.filter(@n =>~ @b)", "@e.sorted()",
       "@l.take(@i)", "@m.values()", "@r.ys", "range(@i % 4).map(@n => @i)"}}},
    {'e', {{"seen"}, {"@l.toSet()", "@e.filter(@n => @b)"}}},
    {'m', {{"scores"}, {"[@s: @i,~ \"k\": @i]"}}},
    {'q', {{"points"}, {"[@r,~ @r]", "@l.map(item => Point { x: item })"}}},
    {'S',
     {{"count = @i % 1000",
       "count += @i",
       "mine = @i",
       "mine -= @i",
       "total = @d.round(4)",
       "total *= 0.5",
       "name = @s.substring(0, 40)",
       "name += \"+\"",
       "maybe = @o",
       "pause += @t",
       "items = @l.take(9)",
       "items.add(@i)",
       "items.remove(@i)",
       "own.add(@i)",
       "own[@i % 2] += @i",
       "seen.add(@i % 9)",
       "seen.remove(@i)",
       "scores[@s.substring(0, 2)] = @i",
       "scores[\"k\"] += @i",
       "spot = @r",
       "spot.x -= @i",
       "spot.ys.add(@i)",
       "points.add(@r)",
       "points[0].ys.add(@i)",
       "points[@i % 2].x = @i",
       "tier = @b ? Tier.Gold : Tier.Basic",
       "publish Seen { text: @s,~ number: @d,~ xs: @l }",
       "note(@l,~ @i)",
       "call Work { n: @i } undo Unwork { n: @i,~ done: (result?.n ?? 0) + @i, at: now }"},
      {"if @b {\n@S\n@S\n}", "if @b {\n@S\n} else if @b {\n@S\n} else {\n@S\n}", "for @N in @l.take(4) {\n@S\n@S\n}",
       "for @N in range(@i % 5) {\n@S\n}", "if m.a > @i {\n@X\n}", "if m.flag {\nlet @N = @i\n@S\n@S\n}"}}},
    {'X', {{"reject @s", "leave(@i)"}, {}}}};

constexpr std::string_view frame = R"(
enum Tier { Basic, Gold }
type Point { x: int, ys: list<int> = [8] }
event Begin { id: string }
event Seen { text: string, number: decimal, xs: list<int> }
event First { id: string, a: int, b: int, price: decimal, flag: bool, word: string, xs: list<int>, maybe: int? }
event Second { id: string, a: int, b: int, price: decimal, flag: bool, word: string, xs: list<int>, maybe: int? }
event Third { id: string, a: int, b: int, price: decimal, flag: bool, word: string, xs: list<int>, maybe: int? }
event End { id: string }
service work {
  command Work { n: int } returns Worked { n: int }
  command Unwork { n: int, done: int, at: timestamp }
}
const most = 1000003
const primes = [2, 3, 5]
const origin = Point { x: 0 }
fn mix(a: int, b: int) -> int = (a * 31 +
  b) % most
fn taxed(net: decimal) -> decimal = net * 1.25
fn stamped(text: string) -> string = "${text} ${now}"

saga Random {
  key id: string
  data {
    count: int, total: decimal = 0, name: string = "n", maybe: int?, pause: duration = 1s, tier: Tier = Tier.Basic
    items: list<int>, seen: set<int>, scores: map<string, int>, spot: Point = origin
    points: list<Point> = [origin, origin]
  }
  action note(xs: list<int>, n: int) {
    items = []
    for x in xs.take(5) { items.add(mix(x, n)) }
  }
  action leave(n: int) {
    if n % 2 == 0 { reject "even ${n}" }
  }
  start on Begin {
    count = 1
    goto Open
  }
  state Open {
    call Work { n: 0 } undo Unwork { n: count, done: result?.n ?? -1, at: now }
    on First m if m.a != 3 || @G {
@H
    }
    on Second m {
@H
    }
    on Third m {
@H
    }
    on Worked {}
    on End { compensate parallel to Ended }
    after 1d { compensate to Ended }
  }
  failure Ended
}
)";

class ProgramWriter {
 public:
  explicit ProgramWriter(std::uint64_t seed) : random_{seed} {}

  std::string expand(std::string_view pattern, int depth) {
    const std::size_t outerNames = names_.size();
    std::string out;
    std::string waiting;  // a statement's new name is not in scope in the rest of its line
    for (std::size_t at = 0; at < pattern.size(); ++at) {
      const char letter = pattern[at] == '@' ? pattern[++at] : '\0';
      if (pattern[at] == '\n' && !waiting.empty()) names_.push_back(std::exchange(waiting, {}));
      if (letter == '\0') {
        out += pattern[at] != '~' ? std::string{pattern[at]} : below(3) == 0 ? "\n" : "";
      } else if (letter == 'n' || letter == 'N') {
        out += (letter == 'n' ? names_.emplace_back() : waiting) = "v" + std::to_string(++made_);
      } else {
        out += make(letter, depth);
      }
    }
    names_.resize(outerNames);
    return out;
  }

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }

  std::string make(char letter, int depth) {
    if (letter == 'G') return "m.xs.any(x => x / m.b > 1)";
    if (letter == 'H')
      return expand("let mine = m.b\nlet own = [m.a, 1]\n@S\n@S\n@S\n@S\nitems = own.take(2) + items", 3);
    if (letter == 'i' && !names_.empty() && below(3) == 0) return names_[below(names_.size())];
    const Choices& choices = grammar.at(letter);
    const bool branches = depth > 0 && !choices.branches.empty() && below(4) >= (letter == 'S' ? 2U : 1U);
    const std::vector<std::string>& patterns = branches ? choices.branches : choices.leaves;
    return expand(patterns[below(patterns.size())], letter == 'S' && !branches ? 3 : depth - 1);
  }

  std::mt19937_64 random_;
  std::vector<std::string> names_;
  int made_ = 0;
};

}  // namespace

std::string randomProgram(std::uint64_t seed) { return ProgramWriter{seed}.expand(frame, 0); }

}  // namespace skald::testing
