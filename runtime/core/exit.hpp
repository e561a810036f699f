// The end of the process: finish what is running, then report the profile and unobserved failures.
#pragma once

namespace clk::detail {

/// Call it after each build. A driver's compiler creates statics as it goes, and a kernel still in
/// flight would crash once exit destroyed them.
void finish_before_driver_exits();

}  // namespace clk::detail
