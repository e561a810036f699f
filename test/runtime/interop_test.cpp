#include <CL/cl.h>

#include "checks.hpp"
#include "kernels.hpp"

namespace {

/// Plays another OpenCL library, on the first OpenCL device.
class Interop : public testing::Test {
 protected:
  Interop() {
    clk::use(queue.device());
    clGetCommandQueueInfo(queue.native(), CL_QUEUE_CONTEXT, sizeof(cl_context),
                          static_cast<void*>(&context), nullptr);
  }
  ~Interop() override { clk::use(original); }

  void fill(cl_mem memory, std::size_t offset, std::size_t count, int value) {
    ASSERT_EQ(clEnqueueFillBuffer(queue.native(), memory, &value, sizeof value,
                                  offset * sizeof value, count * sizeof value, 0, nullptr, nullptr),
              CL_SUCCESS);
  }

  clk::device original = clk::current_device();
  clk::queue queue{clk::devices().front()};
  cl_context context = nullptr;
};

TEST_F(Interop, LaterUsesWaitForOtherCode) {
  const clk::buffer<int> values{1, 2, 3, 4};
  clk::launch<add>(4, 10, values);
  const clk::buffer<int> middle = values.slice(1, 2);
  for (const int value : {7, 8}) {
    cl_mem memory = middle.native();
    queue.launch<scramble>(1, 2'000'000, clk::buffer<int>(1));  // holds the fill back
    fill(memory, middle.native_offset(), middle.size(), value);
    if (value == 7) clk::launch<add>(4, 100, values);
    EXPECT_EQ(values.to_vector(), ints({111, value == 7 ? 107 : 8, value == 7 ? 107 : 8, 114}));
  }
}

TEST_F(Interop, RetainedMemoryOutlivesItsBuffer) {
  cl_mem memory = nullptr;
  {
    const clk::buffer<int> values(ints(1 << 18, 3));
    memory = values.native();
    clRetainMemObject(memory);
  }
  const clk::buffer<int> successor(1 << 18, 4);
  EXPECT_EQ(clk::buffer<int>::adopt(memory, 1 << 18).back(), 3);
  clReleaseMemObject(memory);
}

TEST_F(Interop, AdoptsMemory) {
  cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE, 3 * sizeof(int), nullptr, nullptr);
  fill(memory, 0, 3, 5);
  EXPECT_THAT(error_from([&] { return clk::buffer<int>::adopt(memory, 4); }),
              HasSubstr("do not fit"));
  const auto values = clk::buffer<int>::adopt(memory, 3);
  clReleaseMemObject(memory);
  clk::launch<add>(3, 1, values);
  EXPECT_EQ(values.to_vector(), ints({6, 6, 6}));
  EXPECT_EQ(values.native(), memory);
}

TEST_F(Interop, RefusesAnotherContextAndTheHost) {
  cl_device_id device = nullptr;
  clGetCommandQueueInfo(queue.native(), CL_QUEUE_DEVICE, sizeof(cl_device_id),
                        static_cast<void*>(&device), nullptr);
  cl_context foreign = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_mem memory = clCreateBuffer(foreign, CL_MEM_READ_WRITE, 4, nullptr, nullptr);
  EXPECT_THAT(error_from([&] { return clk::buffer<int>::adopt(memory, 1); }),
              HasSubstr("another context"));
  clReleaseMemObject(memory);
  clReleaseContext(foreign);

  clk::use(clk::host_device());
  EXPECT_THAT(error_from([] { return clk::buffer<int>(1).native(); }), HasSubstr("host device"));
  EXPECT_THAT(error_from([] { return clk::queue().native(); }), HasSubstr("host device"));
}

}  // namespace
