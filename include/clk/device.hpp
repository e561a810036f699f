// Listing and choosing devices.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace clk {
namespace detail {

struct device_properties {
  std::string name;
  std::string vendor;
  std::string platform;
  std::string driver_version;
  bool is_host = false;
  bool is_gpu = false;
  bool is_nvidia = false;
  bool has_double = false;
  std::size_t compute_units = 0;
  std::size_t max_group_size = 0;
  std::size_t local_memory_size = 0;
  std::size_t memory_size = 0;
  std::size_t max_buffer_size = 0;
};

}  // namespace detail

/// An OpenCL device, or the host's own cores. Cheap to copy, and valid until the process ends.
class device {
 public:
  explicit device(detail::device_properties& properties) : properties_(&properties) {}

  [[nodiscard]] const std::string& name() const { return properties_->name; }
  [[nodiscard]] const std::string& vendor() const { return properties_->vendor; }
  [[nodiscard]] const std::string& platform() const { return properties_->platform; }
  [[nodiscard]] const std::string& driver_version() const { return properties_->driver_version; }

  /// Whether kernels run as the C++ that the host compiler built, with no driver.
  [[nodiscard]] bool is_host() const { return properties_->is_host; }
  [[nodiscard]] bool is_gpu() const { return properties_->is_gpu; }
  /// Whether NVIDIA's own driver runs it.
  [[nodiscard]] bool is_nvidia() const { return properties_->is_nvidia; }
  [[nodiscard]] bool has_double() const { return properties_->has_double; }

  [[nodiscard]] std::size_t compute_units() const { return properties_->compute_units; }
  /// The most work-items in one group.
  [[nodiscard]] std::size_t max_group_size() const { return properties_->max_group_size; }
  /// In bytes: local memory for one group, all memory, and the largest single buffer.
  [[nodiscard]] std::size_t local_memory_size() const { return properties_->local_memory_size; }
  [[nodiscard]] std::size_t memory_size() const { return properties_->memory_size; }
  [[nodiscard]] std::size_t max_buffer_size() const { return properties_->max_buffer_size; }

  friend bool operator==(const device&, const device&) = default;
  friend detail::device_properties& properties_of(const device& d) { return *d.properties_; }

 private:
  detail::device_properties* properties_;
};

/// The OpenCL devices, and last the host. A number in `CLK_DEVICE` is an index into this list.
[[nodiscard]] std::vector<device> devices();

/// The host's own cores. Asking for it loads no driver.
[[nodiscard]] device host_device();

/// Where this thread's launches go: its last `use`, else `CLK_DEVICE`, else the best device.
[[nodiscard]] device current_device();

/// Sends this thread's later launches to `chosen`.
void use(const device& chosen);

/// One device, or all of them, with their limits, as text.
[[nodiscard]] std::string info(const device& described);
[[nodiscard]] std::string info();

}  // namespace clk
