// The bounds checks that clkc inserts into the user's own code, for the host device. They do
// nothing outside a kernel. Each takes any type, since it stands in every instance of a template.
//
// This comes before the user's first line, so it includes nothing of the standard library.
#pragma once

#include <clk/detail/checks/containers.hpp>
#include <clk/detail/checks/iterators.hpp>
#include <clk/detail/checks/known_arrays.hpp>
#include <clk/detail/checks/pointers.hpp>
#include <clk/detail/checks/ranges.hpp>
#include <clk/detail/checks/strings.hpp>
