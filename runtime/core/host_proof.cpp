#include "core/host_proof.hpp"

#include <cstring>
#include <limits>

#include "core/arguments.hpp"
#include "core/range_observer.hpp"
#include "support/kernel_info.hpp"

namespace clk::detail {
namespace {

template <class Integer>
bounds::interval extremes_of(const std::byte* first, std::size_t elements,
                             const integer_fields& fields) {
  Integer least = std::numeric_limits<Integer>::max();
  Integer greatest = std::numeric_limits<Integer>::min();
  const bool is_dense = fields.stride == fields.count * sizeof(Integer);
  const std::size_t run = fields.count * (is_dense ? elements : 1);
  first += fields.offset;
  for (std::size_t runs = is_dense ? 1 : elements; runs > 0; --runs, first += fields.stride) {
    for (std::size_t i = 0; i < run; ++i) {
      Integer value;
      std::memcpy(&value, first + i * sizeof value, sizeof value);
      least = value < least ? value : least;
      greatest = value > greatest ? value : greatest;
    }
  }
  return {least, greatest};
}

class proof_finder final : public range_observer {
 public:
  explicit proof_finder(std::size_t size) : size_(size) {}

  void value(const void*, std::size_t) override { ranges_.emplace_back(); }
  void large_value(const void*, std::size_t) override { ranges_.emplace_back(); }
  void buffer(const void* handle, std::size_t, access how) override {
    buffer_layout layout;
    std::memcpy(&layout, handle, sizeof layout);
    ranges_.emplace_back();
    writes_buffers_ |= writes(how) && layout.size != 0;
  }
  void host_range(const void* first, std::size_t count, std::size_t size, access how,
                  std::size_t terminator) override {
    const auto address = reinterpret_cast<std::uintptr_t>(first);
    ranges_.push_back({{address, address + (count + terminator) * size}, how});
  }
  [[nodiscard]] std::uint64_t extent(int) const override { return size_; }
  void prove(proof what) override { proved = what; }

  bounds::interval contents(std::size_t position, const integer_fields& fields) override {
    constexpr std::size_t numbers_read_in_a_check = 64;
    const interval bytes = ranges_[position].addresses;
    const std::size_t elements = bytes.size() / fields.stride;
    if (elements == 0 || elements * fields.count > size_ * numbers_read_in_a_check ||
        writes_buffers_ || is_written(bytes))
      return bounds::anything;
    const auto read = [&]<class Signed>(Signed) {
      const auto* const first = static_cast<const std::byte*>(pointer_to(bytes.begin));
      return fields.is_signed ? extremes_of<Signed>(first, elements, fields)
                              : extremes_of<std::make_unsigned_t<Signed>>(first, elements, fields);
    };
    return fields.bytes == 1   ? read(std::int8_t())
           : fields.bytes == 2 ? read(std::int16_t())
           : fields.bytes == 4 ? read(std::int32_t())
                               : read(std::int64_t());
  }

  void referenced(const void* bytes, std::size_t size) override {
    const auto first = reinterpret_cast<std::uintptr_t>(bytes);
    if (is_written({first, first + size})) proved = proof::none;
  }

  proof proved = proof::none;

 private:
  struct range {
    interval addresses;
    access how = access::none;
  };

  [[nodiscard]] bool is_written(interval bytes) const {
    return std::ranges::any_of(ranges_, [&](const range& each) {
      return writes(each.how) && each.addresses.overlaps(bytes);
    });
  }

  std::size_t size_;
  short_list<range, 32> ranges_;  // one for each argument
  bool writes_buffers_ = false;
};

}  // namespace

bool can_fail_on_host(const kernel_desc& desc, const void* kernel, std::size_t size) {
  proof_finder found(size);
  if (desc.traits.takes_fault_log) desc.marshal(kernel, found);
  return can_fault(desc.traits, found.proved);
}

}  // namespace clk::detail
