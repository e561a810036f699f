// A Python module whose kernel works on NumPy's own arrays. A CPU device copies nothing.
//
//     >>> import numpy, smoothing
//     >>> smoothing.moving_average(numpy.array([0.0, 3, 9, 0]), radius=1)
//     array([1.5, 4. , 4. , 4.5])
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <algorithm>
#include <clk/clk.hpp>
#include <cstddef>
#include <span>

namespace py = pybind11;

/// pybind11 converts any other argument, such as a list or a strided view, to one of these.
using array = py::array_t<double, py::array::c_style>;

void average(std::span<const double> values, std::size_t radius, std::span<double> means) {
  clk::parallel_for(values.size(), [=](std::size_t i) {
    const std::size_t first = i - std::min(radius, i);
    const std::size_t last = i + std::min(radius, values.size() - 1 - i);
    double sum = 0;
    for (std::size_t k = first; k <= last; ++k) sum += values[k];
    means[i] = sum / static_cast<double>(last - first + 1);
  });
}

array moving_average(const array& values, std::size_t radius) {
  if (values.ndim() != 1) throw py::value_error("the values must have one dimension");
  array means(values.size());
  const std::span from(values.data(), values.size());
  const std::span to(means.mutable_data(), means.size());
  {
    const py::gil_scoped_release other_threads_run;
    average(from, radius, to);
  }
  return means;
}

PYBIND11_MODULE(smoothing, module) {
  py::register_exception<clk::error>(module, "Error", PyExc_RuntimeError);
  module.def("moving_average", moving_average, py::arg("values"), py::arg("radius"),
             "The mean of each value and those within `radius` places of it.");
  module.def(
      "bytes_copied",
      [] { return clk::statistics().bytes_to_device + clk::statistics().bytes_to_host; },
      "How much has gone to the device and come back.");
}
