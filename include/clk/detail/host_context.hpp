// What inline code needs in order to run as a kernel on the host device.
#pragma once

#include <clk/detail/thread_context.hpp>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace clk::detail {

/// A type of its own, so that the compiler knows that storing one changes nothing a kernel reads.
enum class host_index : std::uint64_t {};

/// The item that this thread runs, for the error if it fails.
struct host_position {
  host_index row;  // counts through all dimensions but the last
  host_index column;
};

[[gnu::tls_model("initial-exec")]] extern constinit thread_local host_position thread_host_position;

/// A subscript of any integer type, and the place in the source that wrote it.
struct located_index {
  // By value, since binding a reference would make a lambda capture the constants it indexes with.
  template <class Index>
    requires std::is_scalar_v<Index> && std::is_convertible_v<Index, std::size_t>
  located_index(Index index, const char* in_file = __builtin_FILE(), int at_line = __builtin_LINE())
      : value(static_cast<std::size_t>(index)),
        file(in_file),
        line(at_line),
        is_signed(std::is_signed_v<Index>) {}

  template <class Index>
    requires std::is_class_v<Index> && std::is_convertible_v<const Index&, std::size_t>
  located_index(const Index& index, const char* in_file = __builtin_FILE(),
                int at_line = __builtin_LINE())
      : located_index(static_cast<std::size_t>(index), in_file, at_line) {}

  std::size_t value;
  const char* file;
  int line;
  bool is_signed;
};

}  // namespace clk::detail
