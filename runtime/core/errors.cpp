// The errors that inline code throws, kept out of line so that callers stay small.
#include <clk/detail/count.hpp>
#include <clk/detail/storage.hpp>
#include <clk/error.hpp>
#include <clk/view.hpp>
#include <string>

namespace clk::detail {

using std::to_string;

void throw_error(const std::string& message) { throw error(message); }

void throw_negative_size(std::int64_t size) {
  throw error("the size " + to_string(size) + " is negative");
}

void throw_size_beyond_64_bits() { throw error("the size does not fit in 64 bits"); }

void throw_end_beyond_64_bits() { throw error("the end of a range does not fit in std::int64_t"); }

void throw_backward_range(std::int64_t first, std::int64_t last) {
  throw error("the range from " + to_string(first) + " to " + to_string(last) +
              " ends before it starts");
}

void throw_bad_extents(std::initializer_list<dim> extents, std::size_t size) {
  std::string text;
  for (const dim extent : extents) text += (text.empty() ? "" : " x ") + to_string(extent.value);
  throw error("a view of " + text + " needs more than the " + to_string(size) +
              " elements that it is given");
}

void throw_bad_slice(std::size_t offset, std::size_t count, std::size_t size) {
  throw error("the slice of " + to_string(count) + " elements at " + to_string(offset) +
              " reaches past the end of its buffer of size " + to_string(size));
}

void throw_unequal_sizes(const char* function, std::size_t from, std::size_t to) {
  throw error(std::string(function) + ": the source has " + to_string(from) +
              " elements but the destination has " + to_string(to));
}

}  // namespace clk::detail
