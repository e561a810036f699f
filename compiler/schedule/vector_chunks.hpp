// For CPUs: helps the driver's own vectoriser with kernels that go through records or look things
// up.
#pragma once

#include "schedule/table.hpp"

namespace clkc::schedule {

/// LLVM loses track of `2 * x + 1` in 32 bits, and gathers numbers that lie side by side. This
/// writes such indexes in 64 bits. False if there are none.
bool widen_addresses(ir::Builder& build, const ir::Kernel& kernel, ir::Function& flat);

/// `flat` cannot fail. It `gains` if it has changed in a way that lets the driver make vectors.
void add_vector_chunks(Table& table, const ir::Function& flat, bool gains);

}  // namespace clkc::schedule
