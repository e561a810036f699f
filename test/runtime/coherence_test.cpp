// Buffers behave as memory, also through pointers that were taken before a launch.
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <random>
#include <ranges>
#include <thread>

#include "checks.hpp"
#include "kernels.hpp"

namespace {

std::atomic<int> protection_calls{0};

/// Uses one buffer in every way, on every device, beside a plain vector.
class model_run {
 public:
  model_run(std::size_t size, unsigned seed) : values_(size), model_(size), random_(seed) {
    for (const clk::device& device : clk::devices()) queues_.emplace_back(device);
  }

  void step(int number) {
    const clk::queue& queue = queues_[below(queues_.size())];
    clk::use(queue.device());
    const part chosen = any_part();
    switch (below(4)) {
      case 0:
        return use_handle(chosen, number);
      case 1:
        return use_old_pointer(queue, number);
      default:
        return launch(queue, chosen, number);
    }
  }

  void check_all() {
    for (const auto& [where, elements] : readable_) check(elements, where);
    check(values_.to_vector(), {0, model_.size()});
  }

 private:
  struct part {
    std::size_t offset;
    std::size_t count;
  };

  std::size_t below(std::size_t limit) { return random_() % limit; }

  part part_of_size(std::size_t count) { return {below(model_.size() - count + 1), count}; }

  /// Short ones share pages with their neighbours.
  part any_part() {
    const std::array longest{std::min<std::size_t>(model_.size(), 20), model_.size()};
    return part_of_size(below(8) == 0 ? model_.size() : 1 + below(longest[below(2)]));
  }

  clk::buffer<int> slice(part at) { return values_.slice(at.offset, at.count); }
  std::span<int> expected(part at) { return std::span(model_).subspan(at.offset, at.count); }
  ints copy_of(part at) { return {expected(at).begin(), expected(at).end()}; }

  void check(std::span<const int> actual, part at) {
    EXPECT_TRUE(std::ranges::equal(actual, expected(at))) << at.count << " at " << at.offset;
  }

  void use_handle(part at, int number) {
    const part other = part_of_size(at.count);
    switch (below(7)) {
      case 0:
        slice(at).fill(number);
        std::ranges::fill(expected(at), number);
        return;
      case 1:
        slice(at).assign(counting(at.count, number));
        return std::iota(expected(at).begin(), expected(at).end(), number);
      case 2:
        clk::copy(slice(other), slice(at));
        std::ranges::copy(copy_of(other), expected(at).begin());
        return;
      case 3:
        return check(slice(at).to_vector(), at);
      case 4:
        return check(readable_.emplace_back(at, slice(at).read()).second, at);
      case 5:
        writable_.emplace_back(at, slice(at));
        readable_.emplace_back(writable_.back());
        return;
      default:
        slice(at).back() = expected(at).back() = number;
    }
  }

  void use_old_pointer(const clk::queue& queue, int number) {
    if (readable_.empty()) return;
    const auto [from, source] = readable_[below(readable_.size())];
    const std::size_t choice = below(writable_.empty() ? 3 : 6);
    if (choice == 0) {
      check(source, from);
    } else if (choice == 1) {
      const std::size_t i = below(from.count);
      EXPECT_EQ(source[i], expected(from)[i]);
    } else if (choice == 2) {
      const part to = part_of_size(from.count);
      slice(to).assign(source);
      std::ranges::copy(copy_of(from), expected(to).begin());
    } else if (const auto [at, elements] = writable_[below(writable_.size())]; choice == 3) {
      queue.launch<add>(at.count, 1, elements);
      for (int& value : expected(at)) ++value;
    } else {
      const std::size_t i = below(at.count);
      elements[i] = expected(at)[i] = number;
    }
  }

  void launch(const clk::queue& queue, part at, int number) {
    const part other = part_of_size(at.count);
    const std::size_t choice = below(4);
    if (choice == 0) {
      queue.launch<add>(at.count, number, slice(at));
      for (int& value : expected(at)) value += number;
    } else if (choice == 1) {
      queue.launch<set_all>(at.count, number, slice(at));
      std::ranges::fill(expected(at), number);
    } else if (choice == 2 && at.offset + at.count <= other.offset) {
      queue.launch<copy_all>(at.count, slice(other), slice(at));
      std::ranges::copy(expected(other), expected(at).begin());
    } else {
      // It is checked only after the next such launch, so that the host's writes may overtake it.
      if (!seen_.empty()) {
        EXPECT_TRUE(seen_.to_vector() == expected_seen_);
      }
      seen_ = clk::buffer<int>(at.count);
      expected_seen_ = copy_of(at);
      queue.launch<copy_all>(at.count, slice(at), seen_);
    }
  }

  clk::buffer<int> values_;
  ints model_;
  std::mt19937 random_;
  std::vector<clk::queue> queues_{clk::queue(), clk::queue()};
  std::vector<std::pair<part, std::span<const int>>> readable_;
  std::vector<std::pair<part, std::span<int>>> writable_;
  clk::buffer<int> seen_;
  ints expected_seen_;
};

TEST(Coherence, HoldsUnderRandomUse) {
  const clk::device original = clk::current_device();
  // Many short runs, since a long one soon has pointers to everything.
  for (unsigned seed = 0; seed < 120 && !HasFailure(); ++seed) {
    model_run run(std::array{200, 3000, 9000, 70'000}[seed % 4], seed);
    for (int number = 1; number <= 80 && !HasFailure(); ++number) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", step " << number);
      run.step(number);
    }
    run.check_all();
    clk::use(original);
  }
}

TEST(Coherence, ThreadsNeverSeeHalfOfAResult) {
  const clk::buffer<int> values(1 << 20);
  const std::span<int> old = values;
  for (int round = 1; round <= 10; ++round) {
    clk::launch<add>(values.size(), 1, values);
    std::array<std::jthread, 4> threads;
    for (std::size_t t = 0; t < threads.size(); ++t) {
      threads[t] = std::jthread([&, t] {
        const std::span<int> own = old.subspan(t * old.size() / 4, old.size() / 4);
        EXPECT_EQ(own.back(), 2 * round - 1);
        for (int& value : own) ++value;
      });
    }
  }
  EXPECT_TRUE(values.to_vector() == ints(values.size(), 20));
}

TEST(Coherence, AThreadMayWriteWhatAKernelLeavesAlone) {
  const clk::buffer<int> values(4000);
  const std::span<int> old = values;
  clk::launch<add>(2000, 1, values).wait();  // or the writer would be done before the build
  int launches = 1;
  {
    std::atomic<bool> done = false;
    const std::jthread writer([&] {
      for (int& value : old.last(2000)) {
        ++value;
        std::this_thread::yield();
      }
      done = true;
    });
    for (; !done && launches < 2000; ++launches) clk::launch<add>(2000, 1, values).wait();
  }
  ints expected(2000, launches);
  expected.resize(4000, 1);
  EXPECT_TRUE(values.to_vector() == expected);
}

TEST(Coherence, SystemCallsTakeFreshPointers) {
  const clk::buffer<int> values(2);
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  for (int round = 1; round <= 3; ++round) {
    clk::launch<add>(2, 1, values);
    EXPECT_EQ(write(ends[1], values.read().data(), sizeof(int)), sizeof(int));
    EXPECT_EQ(read(ends[0], &values[1], sizeof(int)), sizeof(int));
    values[0] += 10;
  }
  EXPECT_EQ(values.to_vector(), ints({33, 23}));
  for (const int end : ends) close(end);
}

TEST(Coherence, FurtherLaunchesLeavePagesAlone) {
  const clk::buffer<int> from(5000);
  const clk::buffer<int> to(5000);
  const clk::buffer<int> never_lent(5000);
  from[0] = to[0] = 1;
  const auto round = [&] {
    clk::launch<accumulate>(5000, from, to).wait();
    clk::launch<add>(5000, 1, never_lent);
    return never_lent.to_vector();
  };
  const int at_first = protection_calls;
  round();
  const int before = protection_calls;
  EXPECT_EQ(before > at_first, !clk::current_device().is_host());
  for (int i = 0; i < 10; ++i) round();
  EXPECT_EQ(protection_calls, before);
  EXPECT_EQ(to[0], 23);
}

TEST(Coherence, HoldsForMoreBuffersThanCanBeProtected) {
  const std::vector<clk::buffer<int>> crowd = [] {
    std::vector<clk::buffer<int>> all(9000);
    for (clk::buffer<int>& each : all) each = clk::buffer<int>(1);
    return all;
  }();
  int& last = crowd.back()[0];
  for (int round = 0; round < 3; ++round) {
    clk::launch<add>(1, 1, crowd.back());
    last *= 2;
  }
  EXPECT_EQ(crowd.back().to_vector(), ints({14}));
}

static_assert(!std::is_assignable_v<clk::buffer<int>, clk::buffer<int>>, "it would copy nothing");

TEST(Coherence, ASpanFromATemporaryHoldsItsElements) {
  const auto sum_of = [](const auto& make) {
    int sum = 0;
    for (const int value : make()) sum += value + clk::buffer<int>(3, 100).back() - 100;
    return sum;
  };
  const auto fresh = [] { return clk::buffer<int>{1, 2, 4}; };
  EXPECT_EQ(sum_of([&] { return fresh().read(); }), 7);
  EXPECT_EQ(sum_of([&] { return fresh().slice(1, 2).read(); }), 6);
  EXPECT_EQ(sum_of([&] { return fresh().read().subspan(1).first(1); }), 2);
  EXPECT_EQ(sum_of([&] { return fresh().read().last<2>().subspan<1>(); }), 4);
  EXPECT_EQ(sum_of([&] { return fresh().read() | std::views::drop(1); }), 6);
  EXPECT_EQ(*std::ranges::max_element(fresh().read()), 4);
}

}  // namespace

extern "C" int mprotect(void* first, std::size_t bytes, int protection) noexcept {
  ++protection_calls;
  return static_cast<int>(syscall(SYS_mprotect, first, bytes, protection));
}
