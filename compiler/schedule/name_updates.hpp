// Gives each value of an index that is worked out in steps a variable of its own, so that it has a
// closed form: `x = i + d; if (x < 0) x = 0;` becomes two declarations, the second a choice.
#pragma once

#include "ir/builder.hpp"

namespace clkc::schedule {

void name_updates(ir::Builder& build, ir::Function& flat);

}  // namespace clkc::schedule
