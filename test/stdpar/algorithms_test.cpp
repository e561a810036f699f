// Every algorithm with a policy, against libstdc++'s serial one.
//
// With ON_CORES the file does not go through clkc, and its elements own memory and show when they
// have been moved from.
#include <gtest/gtest.h>

#include <algorithm>
#include <execution>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace {

/// Compares by its key alone, so `id` shows which of several equal ones an algorithm chose.
struct item {
  int key = 0;
  unsigned id = 0;
#ifdef ON_CORES
  std::string text = "too long to fit inside the string";
#endif

  bool operator==(const item& other) const { return key == other.key; }
  bool operator<(const item& other) const { return key < other.key; }
};

bool is_same(const item& a, const item& b) {
#ifdef ON_CORES
  if (a.text != b.text) return false;
#endif
  return a.key == b.key && a.id == b.id;
}

using items = std::vector<item>;

struct inputs {
  items a;
  items b;
  items out;
  std::vector<int> numbers;
};

constexpr auto is_odd = [](const item& x) { return x.key % 2 != 0; };
constexpr auto key_of = [](const item& x) { return x.key; };

/// Composes maps x -> key * x + id, which is associative but does not commute.
constexpr auto compose = [](item f, const item& g) {
  f.id = f.id * static_cast<unsigned>(g.key | 1) + g.id;
  f.key = static_cast<int>(static_cast<unsigned>(f.key | 1) * static_cast<unsigned>(g.key | 1));
  return f;
};

inputs make_inputs(std::size_t size, unsigned keys, bool sorted) {
  std::mt19937 bits(size + keys);
  inputs made{items(size), items(size * 2 / 3 + keys % 3), items(2 * size + 2), {}};
  unsigned id = 0;
  for (items* each : {&made.a, &made.b}) {
    for (item& x : *each) x.key = static_cast<int>(bits() % keys), x.id = ++id;
    if (sorted) std::stable_sort(each->begin(), each->end());
  }
  for (const item& x : made.a) made.numbers.push_back(x.key - 2);
  return made;
}

/// `call(inputs, policy...)` must give and leave the same with a policy and without.
void compare(bool sorted, const auto& call) {
  [[maybe_unused]] const auto launches = clk::statistics().launches;
  for (const std::size_t size : {0, 1, 2, 7, 1793, 20011}) {
    for (const unsigned keys : {1, 5, 3000}) {
      SCOPED_TRACE(testing::Message() << size << " elements, " << keys << " keys");
      inputs expected = make_inputs(size, keys, sorted);
      inputs actual = expected;
      ASSERT_EQ(call(actual, std::execution::par), call(expected));
      ASSERT_TRUE(std::ranges::equal(actual.a, expected.a, is_same));
      ASSERT_TRUE(std::ranges::equal(actual.b, expected.b, is_same));
      ASSERT_TRUE(std::ranges::equal(actual.out, expected.out, is_same));
      ASSERT_EQ(actual.numbers, expected.numbers);
    }
  }
#ifndef ON_CORES
  EXPECT_GT(clk::statistics().launches, launches);
#endif
}

/// Drops the elements that an algorithm leaves unspecified.
std::size_t keep(items& all, items::iterator end) {
  all.erase(end, all.end());
  return all.size();
}

#define ALL(range) (range).begin(), (range).end()
#define COMPARE(name, sorted, ...)                                            \
  TEST(Algorithms, name) {                                                    \
    compare(sorted, [](inputs& in, auto... par) -> std::ptrdiff_t {           \
      [[maybe_unused]] auto& [a, b, out, numbers] = in;                       \
      [[maybe_unused]] const auto third = a.begin() + std::ssize(a) / 3;      \
      [[maybe_unused]] const item some = a.empty() ? item() : item(a.back()); \
      return __VA_ARGS__;                                                     \
    });                                                                       \
  }
#define SAME(name, ...) COMPARE(name, false, __VA_ARGS__)
#define SAME_IF_SORTED(name, ...) COMPARE(name, true, __VA_ARGS__)

constexpr auto bump = [](item& x) { x.id += 3; };
constexpr auto make_item = [] { return item{4, 2}; };

SAME(ForEach, std::for_each(par..., ALL(a), bump), 0)
SAME(ForEachN, std::for_each_n(par..., a.begin(), a.size() / 2, bump) - a.begin())
SAME(Transform, std::transform(par..., ALL(a), numbers.begin(), key_of) - numbers.begin())
SAME(TransformTwo, std::transform(par..., ALL(a), out.begin(), a.begin(), compose) - a.begin())
SAME(Copy, std::copy(par..., ALL(a), out.begin() + 1) - out.begin())
SAME(CopyN, std::copy_n(par..., a.begin(), std::ssize(a) - 1, out.begin()) - out.begin())
SAME(Move, std::move(par..., ALL(a), out.begin()) - out.begin())
SAME(Fill, std::fill(par..., ALL(a), some), 0)
SAME(FillN, std::fill_n(par..., a.begin(), std::ssize(a) - 1, some) - a.begin())
SAME(Generate, std::generate(par..., ALL(a), make_item), 0)
#ifdef ON_CORES
SAME(GenerateWithState, std::generate(par..., ALL(numbers), [n = 0]() mutable { return n++; }), 0)
#endif
SAME(Replace, std::replace(par..., ALL(a), some, item{-1, 1}), 0)
SAME(ReplaceCopy, std::replace_copy(par..., ALL(a), out.begin(), some, item{}) - out.begin())
SAME(SwapRanges, std::swap_ranges(par..., ALL(a), out.begin()) - out.begin())
SAME(Reverse, std::reverse(par..., ALL(a)), std::reverse(par..., ALL(b)), 0)
SAME(ReverseCopy, std::reverse_copy(par..., ALL(a), out.begin()) - out.begin())
SAME(Rotate, std::rotate(par..., a.begin(), third, a.end()) - a.begin())
SAME(RotateCopy, std::rotate_copy(par..., a.begin(), third, a.end(), out.begin()) - out.begin())
SAME(ShiftLeft, keep(a, std::shift_left(par..., ALL(a), 2)))
SAME(ShiftRight, a.erase(a.begin(), std::shift_right(par..., ALL(a), 2)), a.size())
SAME(AdjacentDifference,
     std::adjacent_difference(par..., ALL(a), out.begin(), compose) - out.begin())

SAME(Reduce, std::reduce(par..., ALL(numbers)) + std::reduce(par..., ALL(numbers), 7))
SAME(InnerProduct, std::transform_reduce(par..., ALL(numbers), numbers.rbegin(), 5L))
SAME(Count, std::count(par..., ALL(a), some))
SAME(MinElement, std::min_element(par..., ALL(a)) - a.begin())
SAME(MaxElement, std::max_element(par..., ALL(a)) - a.begin())
SAME(MinMaxElement, [&](auto both) {
  return (both.first - a.begin()) * 100000 + (both.second - a.begin());
}(std::minmax_element(par..., ALL(a))))

SAME(InclusiveScan, std::inclusive_scan(par..., ALL(numbers), numbers.begin()) - numbers.begin())
SAME(ExclusiveScan, std::exclusive_scan(par..., ALL(numbers), numbers.begin(), 9) - numbers.begin())
SAME(OrderedScan, std::inclusive_scan(par..., ALL(a), out.begin(), compose, some) - out.begin())

SAME(Find, std::find(par..., ALL(a), some) - a.begin())
SAME(Tests, std::any_of(par..., ALL(a), is_odd) + 2 * std::none_of(par..., ALL(a), is_odd) +
                4 * std::all_of(par..., ALL(a), is_odd))
SAME(FindFirstOf,
     std::find_first_of(par..., ALL(a), b.begin(), b.begin() + b.size() % 4) - a.begin())
SAME(Search, std::search(par..., ALL(a), a.end() - a.size() % 4, a.end()) - a.begin())
SAME(FindEnd, std::find_end(par..., ALL(a), a.begin(), a.begin() + a.size() % 4) - a.begin())
SAME(SearchN, std::search_n(par..., ALL(a), a.size() % 5, some) - a.begin())
SAME(AdjacentFind, std::adjacent_find(par..., ALL(a)) - a.begin())
SAME_IF_SORTED(Mismatch, std::mismatch(par..., ALL(a), ALL(b)).second - b.begin())
SAME(Equal, std::equal(par..., ALL(a), a.begin()) + 2 * std::equal(par..., ALL(a), ALL(b)) +
                4 * std::equal(par..., a.begin(), third, b.begin()))
SAME_IF_SORTED(LexicographicalCompare, std::lexicographical_compare(par..., ALL(a), ALL(b)) +
                                           2 * std::lexicographical_compare(par..., ALL(b), ALL(a)))
SAME_IF_SORTED(IsSorted, std::reverse(third, a.end()),
               std::is_sorted_until(par..., ALL(a)) - a.begin() + std::is_sorted(par..., ALL(b)))
SAME(IsHeap, std::make_heap(a.begin(), third), std::make_heap(ALL(b)),
     std::is_heap_until(par..., ALL(a)) - a.begin() + std::is_heap(par..., ALL(b)))
SAME(IsPartitioned, std::partition(ALL(b), is_odd),
     std::is_partitioned(par..., ALL(a), is_odd) + 2 * std::is_partitioned(par..., ALL(b), is_odd))

SAME(CopyIf, std::copy_if(par..., ALL(a), out.begin(), is_odd) - out.begin())
SAME(Remove, keep(a, std::remove(par..., ALL(a), some)))
SAME(RemoveCopy, std::remove_copy(par..., ALL(a), out.begin(), some) - out.begin())
SAME(Unique, keep(a, std::unique(par..., ALL(a))))
SAME(UniqueCopy, std::unique_copy(par..., ALL(a), out.begin()) - out.begin())
SAME(StablePartition, std::stable_partition(par..., ALL(a), is_odd) - a.begin())
SAME(PartitionCopy,
     std::partition_copy(par..., ALL(a), out.begin(), out.begin() + std::ssize(a), is_odd).second -
         out.begin())

SAME(Sort, std::sort(par..., ALL(numbers)), 0)
SAME(StableSort, std::stable_sort(par..., ALL(a)), 0)
SAME(PartialSort,
     std::partial_sort(par..., numbers.begin(), numbers.begin() + (third - a.begin()),
                       numbers.end()),
     std::sort(numbers.begin() + (third - a.begin()), numbers.end()), 0)
SAME(NthElement,
     std::nth_element(par..., numbers.begin(), numbers.begin() + (third - a.begin()),
                      numbers.end()),
     std::sort(numbers.begin(), numbers.begin() + (third - a.begin())),
     std::sort(numbers.begin() + std::min(third - a.begin() + 1, std::ssize(a)), numbers.end()), 0)
SAME(PartialSortCopy,
     std::partial_sort_copy(par..., numbers.begin() + (third - a.begin()), numbers.end(),
                            numbers.begin(), numbers.begin() + (third - a.begin())) -
         numbers.begin())

SAME_IF_SORTED(Merge, std::merge(par..., ALL(a), ALL(b), out.begin()) - out.begin())
SAME_IF_SORTED(InplaceMerge, a.insert(a.end(), ALL(b)),
               std::inplace_merge(par..., a.begin(), a.end() - std::ssize(b), a.end()), 0)
SAME_IF_SORTED(Includes, std::includes(par..., ALL(a), ALL(b)) +
                             2 * std::includes(par..., ALL(a), third, a.end()))
SAME_IF_SORTED(SetUnion, std::set_union(par..., ALL(b), ALL(a), out.begin()) - out.begin())
SAME_IF_SORTED(SetIntersection,
               std::set_intersection(par..., ALL(a), ALL(b), out.begin()) - out.begin())
SAME_IF_SORTED(SetDifference,
               std::set_difference(par..., ALL(a), ALL(b), out.begin()) - out.begin())
SAME_IF_SORTED(SetSymmetricDifference,
               std::set_symmetric_difference(par..., ALL(a), ALL(b), out.begin()) - out.begin())

SAME(UninitializedCopy, std::destroy(par..., out.begin(), out.begin() + std::ssize(a)),
     std::uninitialized_copy(par..., ALL(a), out.begin()) - out.begin())
SAME(UninitializedMove, std::destroy_n(par..., out.begin(), a.size()),
     std::uninitialized_move(par..., ALL(a), out.begin()) - out.begin())
SAME(UninitializedFill, std::destroy(ALL(a)),
     std::uninitialized_fill_n(par..., a.begin(), a.size(), some) - a.begin())
SAME(UninitializedConstruct, std::destroy(ALL(a)),
     std::uninitialized_default_construct(par..., ALL(a)),
     std::uninitialized_value_construct(par..., ALL(numbers)), 0)

#ifndef ON_CORES
/// The kernels are those of the tests above.
TEST(AlgorithmsDeathTest, AShortRangeEndsTheProgramAtTheCallsLine) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  constexpr auto par = std::execution::par;
  auto [a, b, out, numbers] = make_inputs(5000, 5, true);
  items few(1000);
  std::vector<int> few_numbers(1000);
  const char* const message = "algorithms_test.cpp:[0-9]+: index [0-9]+ is out of range for size";
  EXPECT_DEATH(std::inclusive_scan(par, ALL(numbers), few_numbers.begin()), message);
  EXPECT_DEATH(std::transform_reduce(par, ALL(numbers), few_numbers.rbegin(), 5L), message);
  EXPECT_DEATH(std::merge(par, ALL(a), ALL(b), few.begin()), message);
  EXPECT_DEATH(std::set_intersection(par, ALL(a), ALL(b), few.begin()), message);

  items exact(std::ranges::count_if(a, is_odd));
  EXPECT_EQ(std::copy_if(par, ALL(a), exact.begin(), is_odd), exact.end());
}
#endif

TEST(Algorithms, PartitionKeepsEveryElement) {
  const items before = make_inputs(5000, 5, false).a;
  items after = before;
  const auto middle = std::partition(std::execution::par, ALL(after), is_odd);
  EXPECT_TRUE(std::all_of(after.begin(), middle, is_odd));
  EXPECT_TRUE(std::none_of(middle, after.end(), is_odd));
  std::ranges::sort(after, {}, &item::id);
  EXPECT_TRUE(std::ranges::equal(after, before, is_same));
}

TEST(Algorithms, NarrowElementsAddUpInTheTypeOfInit) {
  const std::vector<int> large(5000, 2'000'000'000);
  EXPECT_EQ(std::reduce(std::execution::par, ALL(large), 0L), 10'000'000'000'000);
}

}  // namespace
