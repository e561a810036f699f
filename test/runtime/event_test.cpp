#include <memory>
#include <thread>

#include "checks.hpp"
#include "kernels.hpp"

namespace {

constexpr int slow = 2'000'000;  // rounds of `scramble` that outlast the host's next few calls

TEST(Event, CanBePolled) {
  const clk::buffer<int> values(1);
  const clk::event launched = clk::launch<scramble>(1, slow, values);
  while (!launched.done()) std::this_thread::yield();

  EXPECT_FALSE(launched.stopped());
  EXPECT_EQ(values[0], scrambled(0, slow));
  EXPECT_TRUE(clk::event().done());
}

TEST(Event, OfASmallLaunchCanBePolledAndAwaited) {
  const clk::buffer<int> values(1);
  const clk::event first = clk::launch<add>(1, 1, values);
  const clk::event second = clk::launch<add>(1, 1, values);
  while (!first.done()) std::this_thread::yield();
  clk::launch<scramble>(1, slow, clk::buffer<int>(1));
  second.wait();
  clk::launch<add>(1, 1, values);
  clk::queue().launch<add>(1, 1, values);
  EXPECT_EQ(values[0], 4);
}

TEST(Event, CallbacksMayUseBuffersAndLaunch) {
  const clk::buffer<int> values(1);
  std::thread::id thread;
  int seen = 0;
  clk::launch<scramble>(1, slow, values)
      .then([&] {
        thread = std::this_thread::get_id();
        seen = values[0];
        clk::launch<add>(1, 1, values).then([&] { clk::launch<add>(1, 1, values); });
      })
      .then([](const clk::event& earlier) { EXPECT_TRUE(earlier.done()); });
  clk::finish();
  EXPECT_NE(thread, std::this_thread::get_id());
  EXPECT_EQ(seen, scrambled(0, slow));
  EXPECT_EQ(values[0], seen + 2);
}

TEST(Event, ACallbackThatThrowsFailsItsEvent) {
  const clk::event called = clk::event().then(
      [message = std::make_unique<std::string>("no luck")] { throw std::logic_error(*message); });
  EXPECT_THAT(error_from([&] { called.wait(); }), HasSubstr("no luck"));
  EXPECT_NO_THROW(clk::finish());
}

TEST(Queue, KeepsProgramOrderForEachBuffer) {
  for (const clk::device& other : clk::devices()) {
    const clk::queue first;
    const clk::queue second(other);
    EXPECT_EQ(second.device(), other);
    const clk::buffer<int> values(1);
    const clk::buffer<int> copy(1);
    first.launch<scramble>(1, slow, values);
    second.launch<scramble>(1, slow, clk::buffer<int>(1));
    second.launch<accumulate>(1, values, copy);  // reads after a write
    first.launch<add>(1, 1, values);             // writes after a read
    EXPECT_EQ(values[0], scrambled(0, slow) + 1);
    EXPECT_EQ(copy[0], static_cast<int>(2U * scrambled(0, slow)));
  }
}

TEST(Device, IsChosenPerThread) {
  const clk::device original = clk::current_device();
  std::jthread([] {
    clk::use(clk::devices().back());
    EXPECT_TRUE(clk::current_device().is_host());
  }).join();
  EXPECT_EQ(clk::current_device(), original);
  EXPECT_THAT(clk::info(), HasSubstr(original.name()));
}

/// On the host a launch throws at once, so these use the first OpenCL device.
class Failure : public testing::Test {
 protected:
  clk::event fail_into(const clk::buffer<int>& to, int index = 9) {
    return queue.launch<gather>(1, clk::buffer<int>{index}, clk::buffer<int>(2), to);
  }

  clk::queue queue{clk::devices().front()};
  clk::buffer<int> spoiled = clk::buffer<int>(1);
};

TEST_F(Failure, IsThrownOnce) {
  const clk::event failed = fail_into(spoiled);
  while (!failed.done()) std::this_thread::yield();
  EXPECT_THAT(error_from([&] { return spoiled[0]; }), HasSubstr("index 9"));
  EXPECT_NO_THROW(failed.wait());
  EXPECT_EQ(spoiled[0], 0);
  EXPECT_NO_THROW(clk::finish());
}

TEST_F(Failure, ReachesItsLauncherWhoeverElseWasTold) {
  const auto elsewhere = [](auto action) {
    std::string message;
    std::jthread([&] { message = error_from(action); }).join();
    return message;
  };
  const clk::event failed = fail_into(spoiled, 11);
  EXPECT_THAT(elsewhere([] { clk::finish(); }), HasSubstr("index 11"));
  EXPECT_THAT(elsewhere([] { clk::finish(); }), HasSubstr("nothing was thrown"));
  EXPECT_THAT(error_from([&] { return spoiled[0]; }), HasSubstr("index 11"));
  EXPECT_THAT(elsewhere([&] { failed.wait(); }), HasSubstr("index 11"));

  const clk::event second = fail_into(spoiled, 12);
  EXPECT_THAT(elsewhere([&] { second.wait(); }), HasSubstr("index 12"));
  EXPECT_THAT(error_from([&] { second.wait(); }), HasSubstr("index 12"));

  fail_into(spoiled, 13);
  EXPECT_THAT(elsewhere([&] { return spoiled[0]; }), HasSubstr("index 13"));
  EXPECT_THAT(error_from([&] { queue.finish(); }), HasSubstr("index 13"));
  EXPECT_NO_THROW(clk::finish());
}

TEST_F(Failure, DoesNotPassToANewQueue) {
  const clk::device device = queue.device();
  fail_into(spoiled);
  queue = clk::queue(clk::host_device());
  EXPECT_NO_THROW(clk::queue(device).finish());
  EXPECT_THAT(error_from([] { clk::finish(); }), HasSubstr("index 9"));
}

TEST_F(Failure, OutlastsAReadThroughAnOldPointer) {
  const volatile int& old = spoiled[0];
  fail_into(spoiled);
  EXPECT_EQ(+old, 0);
  EXPECT_THAT(error_from([&] { return spoiled[0]; }), HasSubstr("index 9"));
}

TEST_F(Failure, FollowsTheDataAndNothingElse) {
  const clk::buffer<int> derived(1);
  const clk::buffer<int> unrelated(1);
  fail_into(spoiled);
  clk::queue(queue.device()).launch<accumulate>(1, spoiled, derived);
  queue.launch<add>(1, 5, unrelated).wait();
  EXPECT_EQ(unrelated[0], 5);
  EXPECT_THAT(error_from([&] { return derived.read(); }), HasSubstr("index 9"));
  EXPECT_NO_THROW(clk::finish());
}

TEST_F(Failure, BelongsToItsOwnLaunchAndQueue) {
  const clk::buffer<int> other(1);
  const clk::event first = fail_into(spoiled, 11);
  const clk::event second = fail_into(other, 12);
  fail_into(clk::buffer<int>(1), 13);
  EXPECT_THAT(error_from([&] { second.wait(); }), HasSubstr("index 12"));
  EXPECT_THAT(error_from([&] { first.wait(); }), HasSubstr("index 11"));
  EXPECT_NO_THROW(clk::queue(queue.device()).finish());
  EXPECT_THAT(error_from([&] { queue.finish(); }), HasSubstr("index 13"));
}

TEST_F(Failure, ManyAreCountedInOneError) {
  for (int launch = 0; launch < 1500; ++launch) fail_into(spoiled, launch % 3 == 0 ? 9 : 0);
  EXPECT_THAT(error_from([] { clk::finish(); }), HasSubstr("500 launches failed"));
  EXPECT_NO_THROW(fail_into(spoiled, 0).wait());
}

TEST_F(Failure, ACallbackCanObserveIt) {
  std::string message;
  fail_into(spoiled)
      .then([&](const clk::event& failed) { message = error_from([&] { failed.wait(); }); })
      .wait();
  EXPECT_THAT(message, HasSubstr("index 9"));
}

}  // namespace
