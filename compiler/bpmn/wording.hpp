#pragma once

#include <string>
#include <string_view>

#include "runtime/core/time.hpp"

namespace skald::compiler::bpmn {

/// `PaymentDeclined` gives `Payment Declined`, which a modeller can wrap.
[[nodiscard]] std::string spaced(std::string_view name);

/// Cut to what a label can hold.
[[nodiscard]] std::string shortened(std::string_view text);

/// ISO 8601, such as `PT1H30M`. It counts in hours, as a day of that standard follows the calendar.
[[nodiscard]] std::string isoDuration(Duration duration);

/// With spaces put into the words of an expression that are too long for a line of a label.
[[nodiscard]] std::string breakable(std::string_view text);

/// About how many pixels text takes on one line.
[[nodiscard]] int widthOf(std::string_view text);

/// The most lines that a modeller takes for text in a box that is `width` pixels wide.
[[nodiscard]] int countLines(std::string_view text, int width);

}  // namespace skald::compiler::bpmn
