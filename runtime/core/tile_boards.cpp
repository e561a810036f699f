// Keeps the boards on which a query's tiles post their totals.
#include <algorithm>
#include <clk/query/look_back.hpp>
#include <mutex>
#include <vector>

#include "core/devices.hpp"
#include "core/storage.hpp"

namespace clk::detail {
namespace {

struct kept_boards {
  struct entry {
    const device_properties* device;
    tile_board board;
  };

  std::mutex mutex;
  std::vector<entry> all;
};

storage& storage_behind(const tile_board& board) {
  return static_cast<storage&>(buffer_access::storage_of(board.words));
}

}  // namespace

tile_board borrow_tile_board(std::size_t words) {
  constexpr std::size_t smallest = 1 << 9;
  constexpr std::size_t largest_kept = 1 << 21;
  if (words == 0) return {};
  if (words > largest_kept) return {buffer<std::uint64_t>(words), 1};

  const device_properties* const device = &current_lane(nullptr).device();
  auto& kept = immortal<kept_boards>();
  const std::scoped_lock lock(kept.mutex);
  auto idle = std::ranges::find_if(kept.all, [&](const kept_boards::entry& each) {
    return each.device == device &&
           (each.board.words.empty() || storage_behind(each.board).has_one_handle());
  });
  if (idle == kept.all.end()) idle = kept.all.insert(idle, {device, {}});
  tile_board& board = idle->board;
  if (board.words.size() < words || board.tag == UINT32_MAX) {
    board = {buffer<std::uint64_t>(std::max({words, smallest, board.words.size() / 2 * 3})), 0};
    storage_behind(board).is_scratch = true;
  }
  ++board.tag;
  return board;
}

}  // namespace clk::detail
