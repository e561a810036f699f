// Lets a standard algorithm's atomics ask for an order that no device gives, where nothing can
// tell. That holds if any of these does:
//
//   - no item reads an atomic, and only one statement stores to one, as with a `changed` flag;
//   - the kernel writes nothing but one atomic number;
//   - each item makes at most one atomic operation, before it writes anything else, and the kernel
//     reads no other range that it writes. Then no item has anything to release.
#pragma once

#include "ir/module.hpp"

namespace clkc::passes {

void check_atomic_order(const ir::Kernel& kernel);

/// Takes out the front end's marks, once all kernels are checked.
void drop_atomic_order(ir::Module& module);

}  // namespace clkc::passes
