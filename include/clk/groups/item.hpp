// What a work-group kernel is called with.
#pragma once

#include <clk/error.hpp>
#include <clk/groups/collectives.hpp>
#include <clk/groups/work_item.hpp>
#include <concepts>
#include <cstddef>
#include <functional>
#include <type_traits>

namespace clk {
namespace detail {

/// Whether `Op` is `Standard<>` or `Standard<T>`.
template <class Op, template <class> class Standard, class T>
inline constexpr bool is_operator =
    std::is_same_v<Op, Standard<void>> || std::is_same_v<Op, Standard<T>>;

/// Calls `op` and converts the result back, as `std::plus{}` on two `short`s needs.
template <class T, class Op>
struct closed_over {
  const Op& op;
  T operator()(const T& a, const T& b) const { return static_cast<T>(op(a, b)); }
};

template <class T, class Op>
T identity_of() {
  if constexpr (is_operator<Op, std::multiplies, T> || is_operator<Op, std::logical_and, T>) {
    return T(1);
  } else if constexpr (is_operator<Op, std::bit_and, T>) {
    return static_cast<T>(~T{});
  } else {
    static_assert(is_operator<Op, std::plus, T> || is_operator<Op, std::bit_or, T> ||
                      is_operator<Op, std::bit_xor, T> || is_operator<Op, std::logical_or, T>,
                  "clk does not know this operator's identity, so say what the first item gets: "
                  "exclusive_scan(value, init, op)");
    return T{};
  }
}

}  // namespace detail

/// One work-item of an `N`-dimensional launch in groups. Dimension 0 is the slowest.
template <int N>
class item {
  static_assert(N >= 1 && N <= 3, "a launch has 1, 2 or 3 dimensions");

 public:
  static constexpr int rank = N;

  // clang-format off
#ifdef __CLKC__
  explicit item(const detail::host_item&) {}

  std::size_t global_id(int d = 0) const { return detail::cl::get_global_id(N - 1 - d); }
  std::size_t local_id(int d = 0) const { return detail::cl::get_local_id(N - 1 - d); }
  std::size_t group_id(int d = 0) const { return detail::cl::get_group_id(N - 1 - d); }
  std::size_t global_size(int d = 0) const { return detail::cl::get_global_size(N - 1 - d); }
  std::size_t local_size(int d = 0) const { return detail::cl::get_local_size(N - 1 - d); }
  std::size_t group_count(int d = 0) const { return detail::cl::get_num_groups(N - 1 - d); }

  void barrier() const { detail::cl::clk_barrier(); }
#else
  explicit item(const detail::host_item& position) : position_(&position) {}

  std::size_t global_id(int d = 0) const {
    return position_->first_id[checked(d)] + group_id(d) * local_size(d) + local_id(d);
  }
  std::size_t local_id(int d = 0) const { return position_->local_id[checked(d)]; }
  std::size_t group_id(int d = 0) const { return position_->group_id[checked(d)]; }
  std::size_t global_size(int d = 0) const { return group_count(d) * local_size(d); }
  std::size_t local_size(int d = 0) const { return position_->local_size[checked(d)]; }
  std::size_t group_count(int d = 0) const { return position_->group_count[checked(d)]; }

  /// Waits for the whole group, and makes its writes to local and global memory visible to it.
  void barrier() const { detail::host_barrier(); }
#endif
  // clang-format on

  /// The item's place in its group, with the last dimension running fastest.
  std::size_t local_linear_id() const {
    std::size_t id = local_id(0);
    if constexpr (N > 1) id = id * local_size(1) + local_id(1);
    if constexpr (N > 2) id = id * local_size(2) + local_id(2);
    return id;
  }

  std::size_t local_linear_size() const {
    std::size_t size = local_size(0);
    if constexpr (N > 1) size *= local_size(1);
    if constexpr (N > 2) size *= local_size(2);
    return size;
  }

  // Every item of the group must call a collective. Values are joined in order of linear id, so
  // `op` need only be associative.

  template <class T, class Op = std::plus<>>
  T reduce(T value, Op op = {}) const {
    return scan(value, op).total.get();
  }

  template <class T, class Op = std::plus<>>
  T inclusive_scan(T value, Op op = {}) const {
    const detail::scanned<T> result = scan(value, op);
    if (local_linear_id() == 0) return value;
    return static_cast<T>(op(result.before.get(), value));
  }

  /// `init` joined with the values of all earlier items.
  template <class T, class Op = std::plus<>>
  T exclusive_scan(T value, std::type_identity_t<T> init, Op op = {}) const {
    const detail::scanned<T> result = scan(value, op);
    if (local_linear_id() == 0) return init;
    return static_cast<T>(op(init, result.before.get()));
  }

  /// The same from the identity of a standard operator, such as 0 for `std::plus`.
  template <class T, std::invocable<const T&, const T&> Op = std::plus<>>
  T exclusive_scan(T value, Op op = {}) const {
    return exclusive_scan(value, detail::identity_of<T, Op>(), op);
  }

  /// The value of the item whose linear id is `source`.
  template <class T>
  T broadcast(T value, std::size_t source = 0) const {
    const T result = detail::group_broadcast(local_linear_id() == source, value);
    if (source >= local_linear_size()) CLK_THROW("broadcast from an item outside the group");
    return result;
  }

  bool any(bool condition) const { return reduce(condition ? 1U : 0U) != 0; }
  bool all(bool condition) const { return !any(!condition); }

 private:
  template <class T, class Op>
  detail::scanned<T> scan(const T& value, const Op& op) const {
    const detail::group_member self{static_cast<unsigned>(local_linear_id()),
                                    static_cast<unsigned>(local_linear_size())};
    return detail::group_scan(self, value, detail::closed_over<T, Op>{op});
  }

#ifndef __CLKC__
  static int checked(int dimension) {
    if (dimension < 0 || dimension >= N) CLK_THROW("the launch has no such dimension");
    return dimension;
  }

  const detail::host_item* position_;
#endif
};

}  // namespace clk
