#include "compiler/diagnostics/render.hpp"

#include <fmt/color.h>
#include <fmt/format.h>

#include "compiler/source/unicode.hpp"
#include "runtime/core/json.hpp"

namespace skald::compiler {
namespace {

std::string_view nameOf(Severity severity) { return severity == Severity::Error ? "error" : "warning"; }

std::size_t characterStart(std::string_view text, std::size_t offset) {
  while (offset > 0 && offset < text.size() && (text[offset] & 0xC0) == 0x80) --offset;
  return offset;
}

std::string shownStart(std::string_view text, std::size_t most) {
  return text.size() <= most ? printable(text) : printable(text.substr(0, characterStart(text, most))) + "...";
}

std::string shownEnd(std::string_view text, std::size_t most) {
  return text.size() <= most ? printable(text)
                             : "..." + printable(text.substr(characterStart(text, text.size() - most)));
}

/// Writes one diagnostic. Every piece of the user's text passes through `printable`.
class TextRenderer {
 public:
  TextRenderer(const Diagnostic& diagnostic, const Sources& sources, Colour colour)
      : diagnostic_{diagnostic}, sources_{sources}, colour_{colour}, gutter_{digitsOfLine(diagnostic.span)} {
    for (const Label& label : diagnostic.labels) gutter_ = std::max(gutter_, digitsOfLine(label.span));
  }

  std::string render() {
    const Severity severity = diagnostic_.severity();
    const auto tint = severity == Severity::Error ? fmt::terminal_color::red : fmt::terminal_color::yellow;
    const std::string heading = fmt::format("{}[{}]", nameOf(severity), infoOf(diagnostic_.code).id);
    out_ = fmt::format("{}: {}\n", paint(heading, tint), shownStart(diagnostic_.message, sentenceBytes));
    writePlace(diagnostic_.span);
    writeExcerpt({diagnostic_.span}, '^', tint);
    for (const Label& label : diagnostic_.labels) {
      if (label.span.file != diagnostic_.span.file) writePlace(label.span);
      writeExcerpt(label, '-', frame);
    }
    if (!diagnostic_.path.empty()) writeMargin("", "=", "the path that leads here:");
    for (const Label& step : diagnostic_.path) {
      writeMargin("", " ", fmt::format("  {}: {}", place(step.span), shownStart(step.message, sentenceBytes)));
    }
    if (!diagnostic_.help.empty()) writeMargin("", "=", "help: " + shownStart(diagnostic_.help, sentenceBytes));
    return out_ + "\n";
  }

 private:
  static constexpr std::size_t excerptBytes = 160;
  static constexpr std::size_t sentenceBytes = 600;
  static constexpr fmt::terminal_color frame = fmt::terminal_color::blue;

  [[nodiscard]] std::size_t digitsOfLine(Span span) const {
    return std::to_string(sources_[span.file].lineOf(span.begin)).size();
  }
  [[nodiscard]] std::string place(Span span) const { return printable(locate(sources_, span)); }
  [[nodiscard]] std::string paint(std::string_view text, fmt::terminal_color tint) const {
    return colour_ == Colour::On ? fmt::format(fmt::emphasis::bold | fmt::fg(tint), "{}", text) : std::string{text};
  }

  void writeMargin(std::string_view number, std::string_view bar, std::string_view text) {
    out_ += fmt::format("{} {}\n", paint(fmt::format("{:>{}} {}", number, gutter_, bar), frame), text);
  }

  void writePlace(Span span) { out_ += fmt::format("{:{}}{} {}\n", "", gutter_, paint("-->", frame), place(span)); }

  void writeExcerpt(const Label& label, char marker, fmt::terminal_color tint) {
    const SourceFile& file = sources_[label.span.file];
    if (file.text().empty()) return;
    const std::uint32_t number = file.lineOf(label.span.begin);
    const std::string_view line = file.line(number);
    const std::size_t begin = std::min<std::size_t>(label.span.begin - file.lineStart(number), line.size());
    const std::size_t end = std::min<std::size_t>(label.span.end - file.lineStart(number), line.size());
    const std::string before = shownEnd(line.substr(0, begin), excerptBytes);
    const std::string marked = shownStart(line.substr(begin, end - begin), excerptBytes);
    writeMargin(std::to_string(number), "|", before + marked + shownStart(line.substr(end), excerptBytes));
    std::string note(std::max<std::size_t>(displayWidth(marked), 1), marker);
    if (!label.message.empty()) note += " " + shownStart(label.message, sentenceBytes);
    writeMargin("", "|", std::string(displayWidth(before), ' ') + paint(note, tint));
  }

  const Diagnostic& diagnostic_;
  const Sources& sources_;
  Colour colour_;
  std::size_t gutter_;
  std::string out_;
};

std::string jsonString(std::string_view text) {
  std::string out;
  appendJsonString(out, text);
  return out;
}

std::string jsonPlace(const Sources& sources, Span span) {
  const SourceFile& file = sources[span.file];
  const Position begin = file.position(span.begin);
  const Position end = file.position(span.end);
  return fmt::format(R"("file":{},"line":{},"column":{},"endLine":{},"endColumn":{})", jsonString(file.path()),
                     begin.line, begin.column, end.line, end.column);
}

std::string jsonLabels(const Sources& sources, const std::vector<Label>& labels) {
  std::vector<std::string> objects;
  objects.reserve(labels.size());
  for (const Label& label : labels) {
    objects.push_back(fmt::format(R"({{"message":{},{}}})", jsonString(label.message), jsonPlace(sources, label.span)));
  }
  return fmt::format("[{}]", fmt::join(objects, ","));
}

}  // namespace

std::string renderText(const Diagnostics& diagnostics, const Sources& sources, Colour colour) {
  std::string out;
  for (const Diagnostic& diagnostic : diagnostics) out += TextRenderer{diagnostic, sources, colour}.render();
  return out;
}

std::string renderJson(const Diagnostics& diagnostics, const Sources& sources) {
  std::vector<std::string> objects;
  for (const Diagnostic& one : diagnostics) {
    const std::string fix = one.fix ? fmt::format(R"({{"replacement":{},{}}})", jsonString(one.fix->replacement),
                                                  jsonPlace(sources, one.fix->span))
                                    : "null";
    objects.push_back(
        fmt::format(R"({{"code":"{}","severity":"{}","message":{},{},"labels":{},"path":{},"help":{},"fix":{}}})",
                    infoOf(one.code).id, nameOf(one.severity()), jsonString(one.message), jsonPlace(sources, one.span),
                    jsonLabels(sources, one.labels), jsonLabels(sources, one.path),
                    one.help.empty() ? "null" : jsonString(one.help), fix));
  }
  return fmt::format("[{}]", fmt::join(objects, ","));
}

}  // namespace skald::compiler
