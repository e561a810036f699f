// The same as with_clk.cpp, in Boost.Compute.
#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute.hpp>
#include <cstdio>
#include <vector>

int main() {
  namespace compute = boost::compute;
  using compute::lambda::_1;
  using compute::lambda::_2;
  const std::vector<float> ones(1000, 1);
  compute::vector<float> a(ones), b(ones), out(ones.size());
  compute::transform(a.begin(), a.end(), b.begin(), out.begin(), _1 + 2 * _2);
  std::printf("%g\n", static_cast<float>(out[0]));
}
