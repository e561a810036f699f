#include "core/argument_places.hpp"

#include <algorithm>
#include <clk/detail/storage.hpp>
#include <cstring>

namespace clk::detail {
namespace {

class place_collector final : public args {
 public:
  std::vector<host_extent> all;

  void value(const void* bytes, std::size_t size) override {
    add(bytes, 1, size);
    all.back().is_value = true;
  }
  void computed(std::int64_t number) override {
    auto kept = std::make_shared<const std::int64_t>(number);
    add(kept.get(), 1, sizeof number);
    all.back().computed = std::move(kept);
  }
  void large_value(const void* bytes, std::size_t size) override { value(bytes, size); }
  void buffer(const void* handle, std::size_t element_size, access) override {
    buffer_layout layout;
    std::memcpy(&layout, handle, sizeof layout);
    add(layout.data, layout.size, element_size);
  }
  void host_range(const void* first, std::size_t count, std::size_t element_size, access,
                  std::size_t terminator) override {
    add(first, count, element_size);
    all.back().bytes += terminator * element_size;
  }
  void local_buffer(const void*, std::size_t element_size) override { add({}, 0, element_size); }
  [[nodiscard]] std::uint64_t extent(int) const override { return 1; }
  [[nodiscard]] std::uint64_t group_extent(int) const override { return 1; }
  void prove(proof) override {}
  void output(std::size_t, const own_element&) override {}

 private:
  void add(const void* first, std::size_t count, std::size_t element_size) {
    all.push_back({reinterpret_cast<std::uintptr_t>(first), count * element_size,
                   std::max<std::size_t>(element_size, 1), count});
  }
};

}  // namespace

std::vector<host_extent> argument_places(const launch_request& request) {
  place_collector places;
  request.desc.marshal(request.kernel, places);
  return std::move(places.all);
}

}  // namespace clk::detail
