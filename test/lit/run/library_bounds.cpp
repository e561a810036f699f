// However the standard library is handed a pointer, the host's verdict is a device's.
// RUN: %{run-gcc}
// RUN: env CLK_DEVICE=host %t
#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <functional>
#include <numeric>
#include <span>
#include <string_view>
#include <tuple>

#include "expect.hpp"

namespace {

namespace ranges = std::ranges;

struct own_range {
  int* first;
  int count;

  [[nodiscard]] int* begin() const { return first; }
  [[nodiscard]] int* end() const { return first + count; }
};

struct free_range {
  own_range base;

  friend int* begin(free_range range) { return range.base.begin(); }
  friend int* end(free_range range) { return range.base.end(); }
};

/// It can be neither moved nor compared with `==`.
struct fussy_range {
  struct stop {
    friend bool operator!=(const int* at, stop) { return *at != 0; }
  };

  explicit fussy_range(int value) : values{value, value, 0} {}
  fussy_range(const fussy_range&) = delete;
  [[nodiscard]] const int* begin() const { return first; }
  [[nodiscard]] static stop end() { return {}; }

  int values[3];
  const int* first = values;
};

struct two {
  int a;
  int b;
};

template <class Range, class... Argument>
int total(Argument... arguments) {
  int sum = 0;
  for (const int each : Range{arguments...}) sum += each;
  return sum;
}

constexpr int forms = 28;

/// Each form touches the last of the `n` numbers at `p`.
long use(int form, int* p, int n, int* out) {
  const std::span all(p, n);
  int* const last = p + n - 1;
  char* const text = reinterpret_cast<char*>(last);
  int value = 0;
  switch (form) {
    case 0:
      ranges::for_each(all, [&](int each) { value += each; });
      return value;
    case 1:
      return ranges::transform(all, all, out, std::plus()).out - out;
    case 2:
      return ranges::minmax(all).max;
    case 3:
      return std::ssize(ranges::unique(all));
    case 4:
      return ranges::next_permutation(all).found ? 1 : 0;
    case 5:
      return ranges::rotate_copy(all, all.begin() + 1, out).out - out;
    case 6:
      return ranges::count(own_range{p, n}, 2);
    case 7:
      return total<own_range>(p, n) + total<fussy_range>(n);
    case 8:
      return total<free_range>(own_range{p, n});
    case 9:
      return std::accumulate<int*, int>(p, p + n, 0);
    case 10:
      return std::iter_swap(all.begin(), all.end() - 1), 0;
    case 11:
      return ranges::iter_move(last);
    case 12:
      return std::invoke(&two::b, reinterpret_cast<two*>(last - 1));
    case 13:
      return std::invoke(ranges::count, all, 2);
    case 14:
      return std::bit_cast<two>(*reinterpret_cast<std::array<int, 2>*>(last - 1)).b;
    case 15:
      return std::to_array(*reinterpret_cast<int (*)[2]>(last - 1))[1];
    case 16:
      return std::to_chars(text, text + 4, 42).ptr - text;
    case 17:
      return std::char_traits<char>::assign(text, 4, 'a') - text;
    case 18:
      return std::ssize(std::string_view(text));
    case 19:
      return std::string_view("ab") == text ? 1 : 0;
    case 20:
      return static_cast<long>(std::string_view("abc").copy(text, 99));
    case 21:
      return static_cast<long>(std::frexp(1.5F, last));
    case 22:
      return __builtin_add_overflow(n, 2, last) ? 1 : 0;
    case 23:
      return std::tie(*p, *last) < std::tuple(1, 9) ? 1 : 0;
    case 24:
      return std::string_view(text, 4) < std::string_view("\4\0\0\0", 4) ? 1 : 0;
    case 25:
      return reinterpret_cast<std::array<int, 2>*>(last - 1)->fill(3), 0;
    case 26:
      return *ranges::construct_at(last, 3);
    default:
      return ranges::merge(all, all.first(2), out).out - out;
  }
}

}  // namespace

int main() {
  const clk::buffer<int> out(8);
  for (int form = 0; form < forms; ++form) {
    for (const int size : {4, 5}) {
      const clk::buffer<int> four = clk::buffer<int>(std::vector{1, 2, 3, 4, 5, 6}).slice(0, 4);
      bool failed = false;
      try {
        clk::parallel_for(1, [=](int) {
          out[7] = static_cast<int>(use(form, four.data(), size, out.data()));
        }).wait();
      } catch (const clk::error& failure) {
        failed = std::strstr(failure.what(), "out of range") != nullptr;
      }
      expect(failed == (size == 5), form);
    }
  }

  // Here the library may also read a string literal.
  const clk::buffer<char> text(4, 'a');
  for (const int index : {0, -1}) {
    bool failed = false;
    try {
      clk::parallel_for(1, [=](int) { out[0] = std::max(*"b", *(text.data() + index)); }).wait();
    } catch (const clk::error&) {
      failed = true;
    }
    expect(failed == (index < 0));
  }
  return failures != 0 ? 1 : 0;
}
