// Twins of the library functions that stand_ins.cpp lists. Each has the parameters and template
// parameters of its original, and gives the same results. A part of support.hpp.

template <class Value>
using in_std = std::__clk_argument<Value>;

template <class Type, class...>
struct dependent {
  using type = Type;
};

/// Before release 16, the library's inner algorithms give their functions iterators, not elements.
template <class Function, class... Iterators>
bool apply_at(Function& function, Iterators... positions) {
  if constexpr (requires {
                  sizeof(typename dependent<__gnu_cxx::__ops::_Iter_less_iter, Function>::type);
                }) {
    return static_cast<bool>(function(positions...));
  } else {
    return static_cast<bool>(function(*positions...));
  }
}

/// The library recurses into the right part and loops on the left. The parts are independent, so a
/// stack of its own gives the same order, for equal elements too.
template <class Iterator, class Size, class Compare>
void introsort_loop(Iterator first, Iterator last, Size depth_limit, Compare less) {
  struct part {
    decltype(last - first) begin, end;
    Size depth_limit;
  };
  const in_std<Compare> compare{less};
  // Going on with the smaller part keeps the stack within the logarithm of the size.
  part waiting[40];
  int count = 0;
  for (part now{0, last - first, depth_limit};;) {
    if (now.end - now.begin > 16 && now.depth_limit > 0) {
      const auto cut = __unguarded_partition_pivot<Iterator, Compare>(first + now.begin,
                                                                      first + now.end, compare) -
                       first;
      const part left{now.begin, cut, now.depth_limit - 1};
      const part right{cut, now.end, now.depth_limit - 1};
      const bool left_is_smaller = cut - now.begin < now.end - cut;
      waiting[count++] = left_is_smaller ? right : left;
      now = left_is_smaller ? left : right;
      continue;
    }
    if (now.end - now.begin > 16)
      __partial_sort<Iterator, Compare>(first + now.begin, first + now.end, first + now.end,
                                        compare);
    if (count == 0) return;
    now = waiting[--count];
  }
}

/// From release 16, std::ranges has a copy of that algorithm.
template <class Iterator, class Compare>
void ranges_introsort_loop(Iterator first, Iterator last, unsigned depth_limit, Compare less) {
  support::introsort_loop(first, last, depth_limit,
                          [&]<class... Values>(Values&&... values) -> bool {
                            return less(static_cast<Values&&>(values)...);
                          });
}

template <class Iterator, class Total, class Fold>
Total reduce_elements(Iterator first, Iterator last, Total total, Fold fold) {
  for (; first != last; ++first) total = fold(total, *first);
  return total;
}

template <class Iterator, class Total, class Fold, class Transform>
Total reduce_transformed(Iterator first, Iterator last, Total total, Fold fold,
                         Transform transform) {
  for (; first != last; ++first) total = fold(total, transform(*first));
  return total;
}

template <class Iterator, class Other, class Total, class Fold, class Join>
Total reduce_pairs(Iterator first, Iterator last, Other other, Total total, Fold fold, Join join) {
  for (; first != last; ++first, (void)++other) total = fold(total, join(*first, *other));
  return total;
}

/// The library's works out its constants in `long double` at run time.
template <class Real, size Bits, class Engine>
Real generate_canonical(Engine& engine) {
  constexpr size digits = sizeof(Real) == 4 ? 24 : 53;
  constexpr long double range = static_cast<long double>(Engine::max()) - Engine::min() + 1;
  struct scales {
    size draws = 0;
    Real values[digits + 1] = {1};
  };
  constexpr scales scale = [] {
    size bits_per_draw = 0;
    for (long double rest = range; rest >= 2; rest /= 2) ++bits_per_draw;
    scales result;
    result.draws =
        Bits == 0 ? 1 : ((Bits < digits ? Bits : digits) + bits_per_draw - 1) / bits_per_draw;
    for (size i = 0; i < result.draws; ++i) result.values[i + 1] = result.values[i] * range;
    return result;
  }();
  Real sum = 0;
  for (size i = 0; i < scale.draws; ++i)
    sum += static_cast<Real>(engine() - Engine::min()) * scale.values[i];
  const Real result = sum / scale.values[scale.draws];
  constexpr Real below_one = 1 - Real{1} / (u64{1} << digits);
  return result < 1 ? result : below_one;
}

/// The library's asks for a temporary buffer, and recurses without one.
template <class Iterator, class Compare>
void merge_in_place(Iterator first, Iterator middle, Iterator last, Compare less) {
  struct runs {
    long begin, middle, end;
  };
  const auto at = [&](long position) { return next<Iterator>(in_std<Iterator>{first}, position); };
  const auto first_where = [](long begin, long end, const auto& holds) {
    while (begin < end) {
      const long half = begin + (end - begin) / 2;
      holds(half) ? end = half : begin = half + 1;
    }
    return begin;
  };
  // Going on with the smaller part keeps the stack within the logarithm of the size.
  runs waiting[40];
  int count = 0;
  runs now{0, distance<Iterator>(in_std<Iterator>{first}, middle),
           distance<Iterator>(in_std<Iterator>{first}, last)};
  while (true) {
    if (now.begin == now.middle || now.middle == now.end ||
        !support::apply_at(less, at(now.middle), at(now.middle - 1))) {
      if (count == 0) return;
      now = waiting[--count];
      continue;
    }
    // The longer run is cut in half, and the other where that element belongs.
    long left_cut = (now.begin + now.middle) / 2;
    long right_cut = (now.middle + now.end) / 2;
    if (now.middle - now.begin >= now.end - now.middle) {
      right_cut = first_where(now.middle, now.end, [&](long i) {
        return !support::apply_at(less, at(i), at(left_cut));
      });
    } else {
      left_cut = first_where(now.begin, now.middle,
                             [&](long i) { return support::apply_at(less, at(right_cut), at(i)); });
    }
    rotate<Iterator>(in_std<Iterator>{at(left_cut)}, at(now.middle), at(right_cut));
    const long joint = left_cut + (right_cut - now.middle);
    const runs left{now.begin, left_cut, joint};
    const runs right{joint, right_cut, now.end};
    const bool left_is_smaller = joint - now.begin < now.end - joint;
    waiting[count++] = left_is_smaller ? right : left;
    now = left_is_smaller ? left : right;
  }
}

/// Sorts short runs by insertion, then merges ever longer ones.
template <class Iterator, class Compare>
void sort_stably(Iterator first, Iterator last, Compare less) {
  constexpr long shortest_run = 16;
  const long count = last - first;
  const auto at = [&](long position) { return position < count ? first + position : last; };
  for (long i = 0; i < count; i += shortest_run)
    __insertion_sort<Iterator, Compare>(at(i), at(i + shortest_run), in_std<Compare>{less});
  for (long run = shortest_run; run < count; run *= 2) {
    for (long i = 0; i + run < count; i += 2 * run)
      support::merge_in_place(at(i), at(i + run), at(i + 2 * run), less);
  }
}

/// Joins partitioned runs of equal length, as a binary counter carries.
template <class Iterator, class Predicate>
Iterator partition_stably(Iterator first, Iterator last, Predicate holds) {
  const auto at = [&](long position) { return next<Iterator>(in_std<Iterator>{first}, position); };
  const long count = distance<Iterator>(in_std<Iterator>{first}, last);
  long cuts[40];
  int waiting = 0;
  long cut = 0;
  for (long i = 0; i < count; ++i) {
    cut = support::apply_at(holds, at(i)) ? i + 1 : i;
    // The runs before element i have the lengths of the bits of i.
    for (long begin = i, run = 1; begin > 0 && ((i & run) != 0 || i + 1 == count); run *= 2) {
      if ((i & run) == 0) continue;
      const long earlier_cut = cuts[--waiting];
      rotate<Iterator>(in_std<Iterator>{at(earlier_cut)}, at(begin), at(cut));
      cut = earlier_cut + (cut - begin);
      begin -= run;
    }
    cuts[waiting++] = cut;
  }
  return at(cut);
}

// From release 16, these three of std::ranges ask for a temporary buffer themselves. They go to the
// classic algorithms instead, as they did before.

template <class Iterator, class Sentinel>
Iterator end_of(Iterator position, Sentinel last) {
  if constexpr (__is_same(Iterator, Sentinel)) return last;
  while (position != last) ++position;
  return position;
}

template <class Function, class... Values>
decltype(auto) call(Function& function, Values&&... values) {
  return __invoke<Function&, Values...>(in_std<Function&>{function},
                                        static_cast<Values&&>(values)...);
}

template <class Function, class Projection>
auto projected(Function& function, Projection& projection) {
  return [&]<class... Values>(Values&&... values) -> bool {
    return support::call(function, support::call(projection, static_cast<Values&&>(values))...);
  };
}

template <class Iterator, class Sentinel, class Compare, class Projection>
Iterator ranges_stable_sort(const std::ranges::__stable_sort_fn*, Iterator first, Sentinel last,
                            Compare less, Projection projection) {
  const Iterator end = support::end_of(first, last);
  stable_sort<Iterator>(in_std<Iterator>{first}, end, support::projected(less, projection));
  return end;
}

template <class Iterator, class Sentinel, class Compare, class Projection>
Iterator ranges_inplace_merge(const std::ranges::__inplace_merge_fn*, Iterator first,
                              Iterator middle, Sentinel last, Compare less, Projection projection) {
  const Iterator end = support::end_of(middle, last);
  inplace_merge<Iterator>(in_std<Iterator>{first}, middle, end,
                          support::projected(less, projection));
  return end;
}

template <class Iterator, class Sentinel, class Projection, class Predicate>
auto ranges_stable_partition(const std::ranges::__stable_partition_fn* original, Iterator first,
                             Sentinel last, Predicate holds, Projection projection)
    -> decltype((*original)(first, last, holds, projection)) {
  const Iterator end = support::end_of(first, last);
  return {stable_partition<Iterator>(in_std<Iterator>{first}, end,
                                     support::projected(holds, projection)),
          end};
}

/// The library's is compiled into libstdc++.so. It is the 64-bit MurmurHash2.
inline size hash_bytes(const void* data, size count, size seed) {
  constexpr u64 factor = 0xc6a4a7935bd1e995;
  const auto mixed = [](u64 x) { return x ^ x >> 47; };
  u64 hash = seed ^ count * factor;
  for (size i = 0; i < count; i += 8) {
    u64 word = 0;
    for (size k = 0; k < 8 && i + k < count; ++k)
      word |= u64{static_cast<const byte*>(data)[i + k]} << 8 * k;
    hash = (hash ^ (i + 8 <= count ? mixed(word * factor) * factor : word)) * factor;
  }
  return mixed(mixed(hash) * factor);
}

// The steps of a map's or a set's iterator, which are compiled into libstdc++.so too. The tree's
// header is its end. It is red, is the root's parent and child, and points left and right to the
// first and last nodes.

template <class Node>
Node next_tree_node(Node node) {
  if (Node below = node->_M_right) {
    while (below->_M_left != nullptr) below = below->_M_left;
    return below;
  }
  for (;; node = node->_M_parent) {
    const Node above = node->_M_parent;
    const bool is_root = above->_M_parent == node;
    if (is_root || above->_M_right != node) return above;
  }
}

template <class Node>
Node previous_tree_node(Node node) {
  const bool is_red = static_cast<int>(node->_M_color) == 0;
  if (is_red && node->_M_parent->_M_parent == node) return node->_M_right;
  if (Node below = node->_M_left) {
    while (below->_M_right != nullptr) below = below->_M_right;
    return below;
  }
  while (node->_M_parent->_M_left == node && node->_M_parent->_M_parent != node)
    node = node->_M_parent;
  return node->_M_parent;
}

/// The library's makes a pointer from an integer.
inline void* align_pointer(size alignment, size count, void*& pointer, size& space) {
  const size gap = -reinterpret_cast<size>(pointer) & (alignment - 1);
  if (space < count || gap > space - count) return nullptr;
  space -= gap;
  return pointer = static_cast<byte*>(pointer) + gap;
}

/// Eigen's asks the host's processor, only to choose the size of blocks.
inline void cache_sizes(unsigned, long* first, long* second, long* third) {
  *first = 32 << 10;
  *second = 256 << 10;
  *third = 2 << 20;
}

/// Eigen's keeps a vector on the heap for callers that bring no workspace, but all bring one.
template <class Matrix, class Factors>
void householder_columns(Matrix& matrix, Factors& factors, typename Matrix::Scalar* workspace) {
  for (long k = 0; k < matrix.rows() && k < matrix.cols(); ++k) {
    auto column = matrix.col(k).tail(matrix.rows() - k);
    typename Matrix::RealScalar diagonal;
    column.makeHouseholderInPlace(factors[k], diagonal);
    column[0] = diagonal;
    matrix.bottomRightCorner(column.size(), matrix.cols() - k - 1)
        .applyHouseholderOnTheLeft(column.tail(column.size() - 1), factors[k], workspace);
  }
}

/// OpenCV's is an SSE instruction on x86, which gives the least `int` for what does not fit.
template <class Number>
int round_to_int(Number value) {
  if constexpr (__is_integral(Number)) {
    return value;
  } else {
    Number whole;
    if constexpr (sizeof value == 4) {
      whole = __builtin_rintf(value);
    } else {
      whole = __builtin_rint(value);
    }
#ifdef __x86_64__
    return whole >= -0x1p31f && whole < 0x1p31f ? static_cast<int>(whole) : -0x7fffffff - 1;
#else
    return static_cast<long>(whole);
#endif
  }
}

/// Boost.Math would compute `double` results in `long double`. This is its own default where that
/// type is missing.
#ifndef BOOST_MATH_PROMOTE_DOUBLE_POLICY
#define BOOST_MATH_PROMOTE_DOUBLE_POLICY false
#endif

/// It has portable code for what this header does with SSE2.
#define BOOST_MATH_SPECIAL_FUNCTIONS_LANCZOS_SSE2

template <class Real>
struct factorials {
  Real values[171] = {1};
  constexpr factorials() {
    long double product = 1;
    for (int i = 1; i < 171; ++i) values[i] = product *= i;
  }
};

/// Boost.Math's reads a table of `long double`.
template <class Real>
Real factorial(unsigned i) {
  static constexpr factorials<Real> table;
  return table.values[i];
}

/// Boost.Math's asks the host's processor whether it has denormals.
template <class Real>
Real smallest_value() {
  return sizeof(Real) == 4 ? Real(__FLT_DENORM_MIN__) : Real(__DBL_DENORM_MIN__);
}

[[noreturn]] void overflow_in_polygamma();

/// The `n`th derivative of cot(pi x), where x = 1 - `complement`. Boost.Math's keeps a cache.
template <class Real, class Policy>
Real cotangent_derivative(int n, Real, Real complement, const Policy&, const char*) {
  constexpr int most = 170;  // whose factorial is finite
  constexpr double pi = 3.14159265358979323846;
  if (n > most) overflow_in_polygamma();
  const double reduced = complement - __builtin_rint(complement);
  const double to_zero = __builtin_copysign(0.5, reduced) - reduced;
  // Taylor's coefficients, from y' = -pi (1 + y^2). The terms of each sum have one sign.
  double terms[most + 1];
  terms[0] = __builtin_fabs(reduced) < 0.25 ? -1 / __builtin_tan(pi * reduced)
                                            : -__builtin_tan(pi * to_zero);
  double factorial = 1;
  for (int k = 0; k < n; ++k) {
    double square = k == 0 ? 1 : 0;
    for (int j = 0; j <= k; ++j) square += terms[j] * terms[k - j];
    terms[k + 1] = -pi * square / (k + 1);
    factorial *= k + 1;
  }
  const Real result = Real(terms[n] * factorial);
  if (!__builtin_isfinite(result)) overflow_in_polygamma();
  return result;
}

[[noreturn]] void use_heap(const char* reason);

/// Where Eigen would use alloca or the heap, if it has no storage at hand. For fixed sizes it
/// nearly always has, and the array goes unused.
#define CLKC_EIGEN_SCRATCH(Type, name, count, at_hand)                                \
  Type name##_scratch[64];                                                            \
  if ((at_hand) == 0 && (count) > 64) ::clk::support::use_heap("for a size over 64"); \
  Type* name = (at_hand) != 0 ? (Type*)(at_hand) : name##_scratch

/// What all owners of a `std::shared_ptr`'s object share.
struct owner_counts {
  unsigned long vtable;
  unsigned strong;
  unsigned weak;
};

template <class Pointer>
void add_owner(Pointer counts) {
  cl::atomic_add(&reinterpret_cast<owner_counts*>(counts)->strong, 1U);
}

template <class Pointer>
void drop_owner(Pointer counts) {
  if (cl::atomic_add(&reinterpret_cast<owner_counts*>(counts)->strong, -1U) == 1)
    throw "a kernel cannot free the object of a std::shared_ptr";
}
