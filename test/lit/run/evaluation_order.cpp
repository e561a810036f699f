// Where C++ leaves the order of operands open, kernels take the host compiler's. So they do for
// the copies that `return` may leave out.
// RUN: %{run-gcc} -O2 | FileCheck %s --check-prefix=GCC
// RUN: %{run-clang} | FileCheck %s --check-prefix=CLANG
// GCC: printed 2 1
// CLANG: printed 1 2

// With no compiler named, one output suits both.
// RUN: %clkc %s -o %t.cpp -- %flags
// RUN: g++ %flags %t.cpp %link -o %t && %t
// RUN: %clang %flags %t.cpp %link -o %t && %t
// RUN: %clkc %s --compiler g++ -o %t.cpp -- %flags
// RUN: not %clang %flags -fsyntax-only %t.cpp 2>&1 | grep 'compiled for another compiler'

// Where g++ would regroup operands that change each other unseen, it is held to the kernel's order.
// RUN: python3 %S/../Inputs/operand_orders.py 1 300 > %t.hpp && %{compare} %t.hpp 300
#include <algorithm>
#include <cmath>
#include <cstring>

#include "expect.hpp"

namespace {

struct Value {
  int number = 0;
  Value() = default;
  Value(int, int, int) {}
  Value operator+(Value) const { return {}; }
  Value operator<<(Value) const { return {}; }
  Value operator[](Value) const { return {}; }
  Value operator()(int, int) const { return {}; }
  Value operator&&(Value) const { return {}; }
  Value& operator+=(Value) { return *this; }
  bool operator==(int) const { return false; }
  void method(int, int) const {}
  static void shared(int, int) {}
};
Value operator-(Value, Value) { return {}; }
Value operator>>(Value, Value) { return {}; }

struct Heir : Value {
  using Value::Value;
};

struct Pair {
  int first, second;
};

int digits(int a, int b) { return a * 10 + b; }
int digits(Pair a, int b) { return a.first * 10 + b; }
int digits(int a, Pair b) { return a * 10 + b.first; }
int bump(int& x) { return ++x; }

/// Each call adds a digit.
struct Trace {
  long seen = 0;
  Value kept;
  int numbers[4] = {};

  int n(int digit) {
    seen = seen * 10 + digit;
    return digit;
  }
  float real(int digit) { return static_cast<float>(n(digit)); }
  Value& v(int digit) { return n(digit), kept; }
  int* p(int digit) { return n(digit), numbers; }
  auto function(int digit) { return n(digit), &Value::shared; }
  auto method(int digit) { return n(digit), &Value::method; }
};

long traced(unsigned form) {
  Trace t;
  int x = 1;
  Pair pair{1, 1};
  // clang-format off
  switch (form) {
    case 0: digits(t.n(1), t.n(2)); break;
    case 1: Value(t.n(1), t.n(2), t.n(3)); break;
    case 2: Value{t.n(1), t.n(2), t.n(3)}; break;
    case 3: Heir(t.n(1), t.n(2), t.n(3)); break;
    case 4: Heir{t.n(1), t.n(2), t.n(3)}; break;
    case 5: pair = Pair(t.n(1), t.n(2)); break;
    case 6: t.v(1) + t.v(2); break;
    case 7: t.v(1) - t.v(2); break;
    case 8: t.v(1) << t.v(2); break;
    case 9: t.v(1) >> t.v(2); break;
    case 10: t.v(1)[t.v(2)]; break;
    case 11: t.v(1)(t.n(2), t.n(3)); break;
    case 12: t.v(1) && t.v(2); break;
    case 13: t.v(1) += t.v(2); break;
    case 14: t.v(1) = t.v(2); break;
    case 15: t.v(1).operator=(t.v(2)); break;
    case 16: t.v(1).operator+=(t.v(2)); break;
    case 17: t.v(1).operator+(t.v(2)); break;
    case 18: operator>>(t.v(1), t.v(2)); break;
    case 19: x = t.v(1) != t.n(2); break;
    case 20: x = t.n(1) == t.v(2); break;
    case 21: t.v(1).method(t.n(2), t.n(3)); break;
    case 22: t.v(1).shared(t.n(2), t.n(3)); break;
    case 23: t.function(1)(t.n(2), t.n(3)); break;
    case 24: (t.v(1).*t.method(2))(t.n(3), t.n(4)); break;
    case 25: x = t.n(1) * 2 - t.n(2) * t.n(3); break;
    case 26: x = t.n(1) | t.n(2) << 8; break;
    case 27: x = *(t.n(1) + t.p(2)); break;
    case 28: x = t.p(1)[t.n(2)]; break;
    case 29: x = std::fma(t.real(1), t.real(2), t.real(3)) > 0; break;
    case 30: x = std::sqrt(-2 * -t.real(1)) * std::cos(t.real(2)) > 0; break;
    case 31: std::memmove(t.p(1), t.p(2), t.n(3)); break;
    case 32: x = __builtin_add_overflow(t.n(1), t.n(2), t.p(3)); break;
    case 33: return x + bump(x);
    case 34: return x - bump(x);
    case 35: return x < bump(x);
    case 36: return pair.first + bump(pair.first);
    case 37: return digits(x, bump(x));
    case 38: return digits(bump(x), x);
    case 39: return digits(pair, bump(pair.first));
    case 40: return digits(bump(pair.first), pair);
    case 41: (Value(t.v(1)).*t.method(2))(t.n(3), t.n(4)); break;
    case 42: return -t.kept.number + bump(t.numbers[0]) + (pair.second * 2 + bump(pair.first));
    case 43: x = std::clamp(t.n(1), t.n(2) * 0, t.n(3)); break;
    case 44: return std::max(x, bump(x) * 0);
    case 45: return std::max<long>(bump(x) * 0, x);
    case 46: return [&] { return x + bump(x); }();
    case 47: x = *(t.p(1) + t.n(2)); break;
    case 48: return std::max(bump(pair.first) * 0, pair.first) + std::max(pair.second, bump(pair.second) * 0);
    case 49: {
      int* const hidden[] = {&x};
      const int sum = -bump(*hidden[0]) + 3 * x;
#ifdef __clang__
      return sum;
#else
      return sum == 1 ? 0 : throw "not g++'s own order";
#endif
    }
    default: {
      const auto next = [&] { return x++; };
      return digits(next(), next());
    }
  }
  // clang-format on
  return t.seen;
}

struct Copied {
  int times = 0;
  Copied() = default;
  Copied(const Copied& other) : times(other.times + 1) {}
};

template <class T>
auto deduced() {
  T made;
  return made;
}

int copies(unsigned form) {
  bool flag = form % 2 != 0;
  // clang-format off
  switch (form / 2) {
    case 0: return [] { Copied a; return (a); }().times;
    case 1: return [&] { if (flag) { Copied a; return a; } Copied b; return b; }().times;
    case 2: return [&] { if (flag) return Copied(); Copied a; return a; }().times;
    case 3: return [&] { Copied a; if (flag) return a; return Copied(); }().times;
    case 4: return [&] { for (;; flag = true) { Copied a; if (flag) return a; } }().times;
    case 5: return [&] { Copied a; again: if ((flag = !flag)) goto again; return a; }().times;
    case 6: return [] { alignas(32) Copied a; return a; }().times;
    case 7: return []() -> Copied { Copied a; return {a}; }().times;
    default: return deduced<Copied>().times;
  }
  // clang-format on
}

}  // namespace

int main() {
  expect_as_on_host(51, [](unsigned form) { return traced(form); });
  expect_as_on_host(18, [](unsigned form) { return copies(form); });
  clk::parallel_for(1, [](int count) { std::printf("printed %d %d\n", bump(count), bump(count)); });
  clk::finish();
  return failures;
}
