#include "boost_peers.hpp"

#include <boost/compute/algorithm.hpp>
#include <boost/compute/lambda.hpp>

namespace bench::boost_compute {
namespace {

namespace compute = boost::compute;
using compute::lambda::_1;
using compute::lambda::_2;

compute::command_queue& queue() {
  static auto* const only = new compute::command_queue(opencl::queue());  // outlives the driver
  return *only;
}

template <class T>
compute::buffer_iterator<T> begin(const opencl::array<T>& values) {
  return compute::make_buffer_iterator<T>(compute::buffer(values.memory()));
}

template <class T>
compute::buffer_iterator<T> end(const opencl::array<T>& values) {
  return begin(values) + values.size();
}

float sum_of_first(std::size_t count, const floats& values) {
  float total = 0;
  compute::reduce(begin(values), begin(values) + count, &total, queue());
  return total;
}

}  // namespace

void triad(float scale, const floats& a, const floats& b, const floats& out) {
  compute::transform(begin(a), end(a), begin(b), begin(out), _1 + scale * _2, queue());
  queue().finish();
}

float sum(const floats& values) { return sum_of_first(values.size(), values); }

float sum_of_squares_above(float threshold, const floats& values, const floats& squares,
                           const floats& kept) {
  compute::transform(begin(values), end(values), begin(squares), _1 * _1, queue());
  return sum_of_first(filter_above(threshold, squares, kept), kept);
}

float min(const floats& values) {
  return compute::min_element(begin(values), end(values), queue()).read(queue());
}

std::size_t find_above(float threshold, const floats& values) {
  return compute::find_if(begin(values), end(values), _1 > threshold, queue()).get_index();
}

void scan(const words& values, const words& out) {
  compute::inclusive_scan(begin(values), end(values), begin(out), queue());
  queue().finish();
}

std::size_t filter_above(float threshold, const floats& values, const floats& out) {
  const auto last =
      compute::copy_if(begin(values), end(values), begin(out), _1 > threshold, queue());
  queue().finish();
  return last.get_index();
}

void sort(const words& keys) {
  compute::sort(begin(keys), end(keys), queue());
  queue().finish();
}

void sort_by_key(const words& keys, const words& values) {
  compute::stable_sort_by_key(begin(keys), end(keys), begin(values), queue());
  queue().finish();
}

std::size_t reduce_by_key(const words& keys, const words& values, const words& out_keys,
                          const words& out_values) {
  const auto last = compute::reduce_by_key(begin(keys), end(keys), begin(values), begin(out_keys),
                                           begin(out_values), queue());
  queue().finish();
  return last.first.get_index();
}

}  // namespace bench::boost_compute
