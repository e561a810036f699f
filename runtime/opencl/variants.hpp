// Which variants of a kernel get built, and when. Programs last as long as the process.
//
// A kernel's *general* variant assumes nothing, and so serves any launch. After a cold start it is
// built ahead for kernels that have yet to be launched, and stands in while better ones are built.
// Where the driver builds one program at a time, helper processes build likely variants instead.
// `CLK_BUILD` overrides all this, so that tests know which variant runs.
#pragma once

#include <clk/error.hpp>
#include <cstdint>

#include "opencl/program.hpp"

namespace clk::detail::opencl {

/// Thrown, with nothing enqueued, inside `dlopen` or `dlclose` if the driver would need their lock.
struct loader_is_locked : error {
  loader_is_locked() : error("the driver cannot load a kernel inside dlopen or dlclose") {}
};

/// Waits until it is built, and throws if it cannot be.
program& built_variant(kernel_info& kernel, device& target, const variant& wanted);

/// The variant if it is built or in the cache. Else null, and if it `pays`, it is built in the
/// background. One that fails to build stays null.
program* variant_if_built(kernel_info& kernel, device& target, const variant& wanted,
                          bool pays = true);

/// The general variant, if a launch over `size` elements had better run that than wait for
/// `wanted`, which is then built in the background. Else null.
program* stand_in(kernel_info& kernel, device& target, const variant& wanted, std::uint64_t size);

/// Whether anything has been built or loaded since the last call.
bool take_note_of_builds();

}  // namespace clk::detail::opencl
