// For GPUs: a loop in which an item goes along a row of its own steps up to an aligned element,
// loads and stores four at a time from there, and leaves the rest to the loop itself.
#pragma once

#include "schedule/nest.hpp"

namespace clkc::schedule {

/// Gives the place of the first loop that it widened. The launch's indexes must be narrow.
std::optional<ir::Location> widen_rows(ir::Builder& build, const ir::Kernel& kernel,
                                       ir::Function& flat);

}  // namespace clkc::schedule
