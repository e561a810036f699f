// Takes bounds checks out of the kernel: removes those that always hold, and hands to the launch
// those that follow from its sizes and captured numbers.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Removes the checks and asserts that constants settle. It can run once captures are bound, and
/// lets more functions count as pure.
void remove_needless_checks(ir::Builder& build);

/// Sets each kernel's `proof`, `proved_at_launch` on the checks that it covers, and
/// `contents_proof` for the rest. A proof that fails raises nothing, since the access may be
/// guarded in a way that intervals cannot see: the launch just runs the variant with all its
/// checks. Spaces must be inferred.
void prove_bounds(ir::Builder& build);

}  // namespace clkc::passes
