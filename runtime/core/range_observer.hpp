#pragma once

#include <clk/detail/abi.hpp>

namespace clk::detail {

/// A base for looking at the memory that a kernel would use, without launching it.
class range_observer : public args {
 public:
  void value(const void*, std::size_t) override {}
  void large_value(const void*, std::size_t) override {}
  void local_buffer(const void*, std::size_t) override {}
  [[nodiscard]] std::uint64_t extent(int) const override { return 1; }
  [[nodiscard]] std::uint64_t group_extent(int) const override { return 1; }
  void prove(proof) override {}
  void output(std::size_t, const own_element&) override {}

 protected:
  ~range_observer() = default;
};

}  // namespace clk::detail
