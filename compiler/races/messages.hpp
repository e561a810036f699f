// The race checker's errors and warnings.
#pragma once

#include "ir/module.hpp"
#include "races/witness.hpp"

namespace clkc::races {

bool is_local(const Access& access);

ir::Diagnostic describe_race(const ir::Module& module, const Access& write, const Access& other,
                             const Witness& witness, bool is_certain);

/// For an update through an index that comes from memory.
ir::Diagnostic describe_scatter(const ir::Module& module, const Access& update);

/// For a read through an index that comes from memory, of elements that the launch writes.
ir::Diagnostic describe_gather(const Access& write, const Access& read);

/// For two accesses to local memory, one of them through an index that comes from memory.
ir::Diagnostic describe_missing_barrier(const Access& write, const Access& other);

ir::Diagnostic describe_divergence(const Barrier& barrier, const Witness& witness);

}  // namespace clkc::races
