#include "runtime/server/http/target.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace skald::server {

Result<Target> Target::parse(std::string_view text) {
  const auto url = boost::urls::parse_origin_form(text);
  if (!url) {
    return Problem{"invalid_target", "the path or query is not valid; percent-encode the keys and values in it"};
  }
  Target target;
  target.segments.reserve(url->segments().size());
  for (std::string segment : url->segments()) target.segments.push_back(std::move(segment));
  const boost::urls::encoding_opts asInForms{true};
  for (const auto& parameter : url->encoded_params()) {
    if (parameter.value.empty()) continue;
    const auto [entry, isNew] =
        target.query.emplace(parameter.key.decode(asInForms), parameter.value.decode(asInForms));
    if (!isNew) return Problem{"invalid_target", "the query has `" + entry->first + "` twice"};
  }
  return target;
}

std::string Target::parameter(std::string_view name) const {
  const auto found = query.find(name);
  return found == query.end() ? std::string{} : found->second;
}

std::string escapeSegment(std::string_view text) { return boost::urls::encode(text, boost::urls::unreserved_chars); }

}  // namespace skald::server
