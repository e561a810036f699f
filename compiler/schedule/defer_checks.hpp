// Makes a nest that cannot fail out of one whose indexes come from memory, so that schedules apply.
//
// An item that would fail skips the rest of its code, and marks its work-item. A marked work-item
// ends by going over its group's items again with only their checks, which reports the failure.
#pragma once

#include <optional>

#include "ir/builder.hpp"
#include "schedule/table.hpp"

namespace clkc::schedule {

/// Changes `flat`, for launches whose ranges are distinct. Nothing, and no change, if a check
/// depends on memory that the kernel writes, or stands where an item could not skip the rest.
std::optional<DeferredChecks> defer_checks(ir::Builder& build, const ir::Kernel& kernel,
                                           ir::Function& flat);

}  // namespace clkc::schedule
