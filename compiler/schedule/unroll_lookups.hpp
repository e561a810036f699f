// Writes out the short loops that go through constant arrays, such as a stencil's offsets, so that
// their elements become numbers in the indexes.
#pragma once

#include "ir/builder.hpp"

namespace clkc::schedule {

/// Short loops also lose their `continue`s, so that each guard holds what it guards.
ir::Function with_lookups_unrolled(ir::Builder& build, const ir::Function& flat);

}  // namespace clkc::schedule
