// The arguments of one launch, as its generated code reports them.
#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/container/static_vector.hpp>
#include <clk/detail/abi.hpp>
#include <clk/detail/launch.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/host_ranges.hpp"
#include "core/storage_uses.hpp"
#include "core/summaries.hpp"
#include "opencl/geometry.hpp"

namespace clk::detail {

struct argument {
  enum class kind : std::uint8_t {
    value,        // `size` bytes of `values`, from `index`
    large_value,  // `buffers[index]`, without an offset or a count
    buffer,       // `size` elements of `buffers[index]`
    host_range,   // `size` elements of `host_ranges[index]`
    empty_range,  // a null pointer; or until it is placed, the address `index`
    local,        // `size` elements, in `index` bytes
    heap_part,    // number `index` of the memory that stored pointers lead into
  };

  kind is;
  std::size_t index;
  std::size_t size;
  const own_element* own = nullptr;  // if each work-item touches just that, and no two the same

  [[nodiscard]] bool is_range() const {
    return is != kind::value && is != kind::large_value && is != kind::heap_part;
  }
};

/// Boost's iterators do not count as contiguous, so `std::span` needs telling.
template <class T, std::size_t InPlace>
struct short_list : boost::container::small_vector<T, InPlace> {
  operator std::span<const T>() const { return {this->data(), this->size()}; }

  /// Boost's own is too long to be inlined.
  [[gnu::always_inline]] void push_back(T element) {
    if (this->size() == this->capacity()) this->reserve(2 * this->size());
    this->stable_emplace_back(std::move(element));
  }
};

/// It lives on the stack, and reaches for the heap only when there are very many arguments.
class arguments final : public args {
 public:
  /// `device` is null for the host, which reads values where they are, so they are not collected.
  arguments(const launch_request& request, opencl::device* device);

  short_list<argument, 64> list;
  short_list<std::byte, 2048> values;
  short_list<storage_use, 32> buffers;
  short_list<host_range_use, 16> host_ranges;
  short_list<interval, 4> unbroken;  // addresses between host ranges that must keep their distance
  std::size_t local_bytes = 0;
  proof proved = proof::none;
  opencl::range_lengths lengths;
  opencl::output_layout outputs;

  struct summarised_range {
    std::size_t position;  // in `list`
    std::shared_ptr<summary> of_it;
    bool is_known;
  };
  /// The ranges that `proof::contents` rests on, or would.
  short_list<summarised_range, 4> summarised;

  // If the kernel follows the host's own pointers.
  std::optional<heap_use> heap;
  short_list<std::pair<const void*, std::uint32_t>, 4> roots;
  short_list<std::pair<std::size_t, std::uint32_t>, 4> pointer_holders;
  /// Whether it has changed through one of those a value of which a device got only a copy.
  [[nodiscard]] bool has_changed_own_values() const;

  /// Whether the kernel reaches memory through anything but a buffer's handle.
  [[nodiscard]] bool must_wait() const { return must_wait_; }
  /// Whether nothing that is written can also be reached through another argument.
  [[nodiscard]] bool has_distinct_ranges() const { return has_distinct_ranges_; }
  /// Whether the kernel may change a value of which a device would get only a copy.
  [[nodiscard]] bool writes_own_values() const { return writes_own_values_; }
  /// Whether each range is known to start where its device memory does.
  [[nodiscard]] bool has_zero_offsets() const;
  /// Whether it would not have to wait if its host ranges stayed on the device.
  [[nodiscard]] bool waits_only_for_host_ranges() const { return buffers.empty() && !heap; }

 private:
  void value(const void* bytes, std::size_t size) override;
  void large_value(const void* bytes, std::size_t size) override;
  void buffer(const void* handle, std::size_t element_size, access how) override;
  void host_range(const void* first, std::size_t count, std::size_t element_size, access how,
                  std::size_t terminator) override;
  void local_buffer(const void* handle, std::size_t element_size) override;
  [[nodiscard]] std::uint64_t extent(int dimension) const override;
  [[nodiscard]] std::uint64_t group_extent(int dimension) const override;
  void prove(proof what) override { proved = what; }
  bounds::interval contents(std::size_t position, const integer_fields& fields) override;
  void output(std::size_t position, const own_element& where) override;
  void own(std::size_t position, const own_element& where) override;
  void referenced(const void* bytes, std::size_t size) override;
  void unit(std::size_t position, std::size_t bytes) override;
  void update(std::size_t position) override;
  void relate(std::size_t position, std::size_t other) override;
  void follow_pointers(const heap_use& use) override;
  void root(const void* pointer, std::uint32_t type) override { roots.emplace_back(pointer, type); }
  void holds_pointers(std::size_t position, std::uint32_t type) override {
    pointer_holders.emplace_back(position, type);
  }
  void place_empty_ranges();
  std::shared_ptr<summary> summary_of(const argument& range, const integer_fields& fields) const;

  const launch_request& request_;
  boost::container::static_vector<own_element, 8> own_elements_;  // which all differ
  std::vector<std::pair<const void*, std::string>>
      referenced_;  // if stored pointers may lead there
  opencl::device* device_;
  bool for_device_ = device_ != nullptr;
  bool must_wait_ = false;
  bool has_distinct_ranges_ = false;
  bool writes_own_values_ = false;
  bool has_unplaced_ranges_ = false;
};

}  // namespace clk::detail
