// For CPUs: a short kernel's outputs go through a private block, and from there past the cache.
// Memory is then not read just to be replaced.
#pragma once

#include "schedule/table.hpp"

namespace clkc::schedule {

void add_streams(Table& table);

}  // namespace clkc::schedule
