// What a launch can tell from where its work-items store; see `args::output`.
#pragma once

#include <clk/detail/abi.hpp>
#include <clk/detail/launch.hpp>
#include <cstdint>

namespace clk::detail {

/// Whether `where` stays among `count` elements that 32 bits can number. Only then is it exact.
bool stays_within(const own_element& where, const launch_shape& shape, std::uint64_t count);

/// Whether it reaches each of those elements, given that it stays among them.
bool covers(const own_element& where, const launch_shape& shape, std::uint64_t count);

/// Whether no two items have the same element, if all stay within their range.
bool is_injective(const own_element& where, const launch_shape& shape);

}  // namespace clk::detail
