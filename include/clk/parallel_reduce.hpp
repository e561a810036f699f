// Loops that give one value.
#pragma once

#include <clk/query/index_fold.hpp>
#include <clk/range.hpp>
#include <cstddef>

namespace clk {

/// Calls `body(i)` once for each index, in parallel, and waits. Gives `init` and the results,
/// joined in the order of their indexes by an associative `op`, in the type that they have in
/// common.
template <detail::size_or_range Size, class Init, class Op, class Body>
auto parallel_reduce(Size size, const Init& init, const Op& op, const Body& body) {
  return detail::reduce_over(nullptr, detail::shape_from(size), init, op, body);
}

/// The same in up to six dimensions. The last runs fastest.
template <std::size_t Rank, class Init, class Op, class Body>
auto parallel_reduce(const detail::listed_size (&sizes)[Rank], const Init& init, const Op& op,
                     const Body& body) {
  return detail::reduce_over(nullptr, detail::shape_from(sizes), init, op, body);
}

template <std::size_t Rank, class Init, class Op, class Body>
auto parallel_reduce(const range (&sizes)[Rank], const Init& init, const Op& op, const Body& body) {
  return detail::reduce_over(nullptr, detail::shape_from(sizes), init, op, body);
}

}  // namespace clk
