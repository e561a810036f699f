// If-conversion: computes both sides of a cheap branch, and chooses between their results.
#pragma once

#include "analysis/closed_forms.hpp"
#include "schedule/writer.hpp"

namespace clkc::schedule {

/// A branch stays if a side stores to memory, or could do harm. A load that the item might have
/// skipped is made only inside its range.
ir::Block if_converted(Writer& out, const analysis::ClosedForms& forms, const ir::Block& block);

}  // namespace clkc::schedule
