// For GPUs: a work-item takes a few neighbouring items of the slower dimensions together, so that a
// load that several of them make is made once. Stencils and convolutions gain most. With one index,
// it takes neighbours along that.
#pragma once

#include "schedule/short_loops.hpp"
#include "schedule/table.hpp"

namespace clkc::schedule {

/// `flat` has its stores promoted and its short loops marked.
void add_jammed_items(Table& table, const ir::Function& flat, const ShortLoops& short_loops);

}  // namespace clkc::schedule
