#include "compiler/source/add_source.hpp"

#include <fmt/format.h>

#include "compiler/source/file_reader.hpp"
#include "compiler/source/unicode.hpp"

namespace skald::compiler {

std::optional<FileId> addSource(const std::string& path, std::string_view bytes, Sources& sources,
                                Diagnostics& diagnostics) {
  if (bytes.size() > maxSourceBytes) {
    diagnostics.push_back({.code = Code::LimitExceeded,
                           .span = {sources.add({path, ""})},
                           .message = fmt::format("`{}` is larger than {} MiB", path, maxSourceBytes >> 20U),
                           .help = "split it into files that import each other"});
    return std::nullopt;
  }
  DecodedText decoded = decodeText(bytes);
  const auto end = static_cast<std::uint32_t>(decoded.text.size());
  const FileId file = sources.add({path, std::move(decoded.text)});
  if (!decoded.problem) return file;
  diagnostics.push_back({.code = Code::BadEncoding,
                         .span = {file, end, end},
                         .message = *decoded.problem,
                         .help = "save the file as UTF-8"});
  return std::nullopt;
}

}  // namespace skald::compiler
