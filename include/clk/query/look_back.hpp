// Tells each tile the total of all tiles before it, so that a scan reads its input once.
//
// A tile posts its own total on a board. The last tile of each block of 64 also posts the block's,
// the last of 64 blocks theirs, and so on. What comes before a tile is then fewer than 64 entries
// of each level, and its items fetch one each. The tree is the same whatever the timing, so
// floating-point results repeat exactly.
//
// A tile waits for earlier ones, which is safe only if groups start in order. On other devices each
// level is posted by a launch of its own, and a last launch finds every entry there.
#pragma once

#include <clk/buffer.hpp>
#include <clk/detail/slot.hpp>
#include <clk/groups.hpp>
#include <clk/query/partition.hpp>
#include <cstddef>
#include <cstdint>

namespace clk::detail {

// The prelude's look_back.cl.
namespace cl {
void clk_post_word(std::uint64_t* place, std::uint64_t word);
std::uint64_t clk_peek_word(const std::uint64_t* place);
std::uint32_t clk_await_word(const std::uint64_t* place, std::uint64_t seen, std::uint32_t tag);
}  // namespace cl

/// Memory that is kept from query to query. It needs no clearing, since no word has the tag yet.
struct tile_board {
  buffer<std::uint64_t> words;
  std::uint32_t tag = 0;
};

tile_board borrow_tile_board(std::size_t words);

/// Whether a group on the current device may wait for those before it.
bool groups_start_in_order();

/// For totals of type `T`, and groups of `Items`. Each word of an entry makes a tile wait longer,
/// so the board may hold a narrower type. No entry stands for more than 2^31 elements.
template <class T, unsigned Items, class Posted = T>
struct look_back {
  static constexpr unsigned level_bits = Items >= 256 ? 6 : Items >= 64 ? 3 : 2;
  static constexpr unsigned block = 1U << level_bits;
  static constexpr std::size_t most_tiles = std::size_t{1}
                                            << smaller(Items / (block - 1) * level_bits, 23);
  static constexpr unsigned words = as_words<Posted>::count;

  tile_board board;
  unsigned tiles = 0;
  unsigned levels = 0;
  unsigned first_posted = 0;  // the levels that this launch posts
  unsigned end_posted = 0;
  bool gives_results = false;

  /// Calls `launch(look_back, groups)` once or several times.
  template <class Launch>
  static void launch_over(std::size_t tile_count, const Launch& launch) {
    const auto tiles = static_cast<unsigned>(tile_count);
    unsigned levels = 0;
    while ((tiles - 1) >> level_bits * levels != 0) ++levels;
    const tile_board board =
        borrow_tile_board(levels == 0 ? 0 : std::size_t{entries_for(tiles)} * words);
    const auto shape = [&](unsigned level) {
      return groups((tile_count >> level_bits * level) * Items, Items);
    };
    const bool waits = groups_start_in_order();
    for (unsigned level = 0; !waits && level < levels; ++level)
      launch(look_back{board, tiles, levels, level, level + 1, false}, shape(level));
    launch(look_back{board, tiles, levels, 0, waits ? levels : 0, true}, shape(0));
  }

  [[nodiscard]] unsigned tile_of_group(std::size_t group) const {
    return ((static_cast<unsigned>(group) + 1) << level_bits * first_posted) - 1;
  }

  [[nodiscard]] bool has_before(unsigned tile) const { return tile != 0 && gives_results; }

  /// The totals of the earlier tiles, joined, if it `has_before`. The whole group must call it.
  template <class Op>
  [[nodiscard]] slot<T> before(unsigned tile, unsigned id, const slot<T>& own, const Op& op) const {
    if (id == 0 && first_posted == 0 && end_posted != 0) post(0, tile, own);
    unsigned level = first_posted == 0 ? 1 : first_posted;
    slot<T> joined{};
    bool ends_block = false;
    do {
      const unsigned blocks = (tile + 1) >> level_bits * level;
      ends_block = level < end_posted && blocks << level_bits * level == tile + 1;
      const share wanted = ends_block ? share{block, place_of(level - 1, (blocks - 1) * block + id)}
                                      : share_of_earlier(tile, id);
      slot<T> entry{};
      if (id < wanted.entries) entry = fetch(wanted.place);
      joined = detail::group_scan_slots({id, Items, wanted.entries}, entry, op).total;
      if (id == 0 && ends_block) post(level, blocks - 1, joined);
      ++level;
    } while (ends_block);
    return joined;
  }

 private:
  /// How many entries the group joins, and where this item's is.
  struct share {
    unsigned entries;
    unsigned place;
  };

  /// Each level takes all but a `block`th of what the lower ones leave.
  static unsigned entries_for(unsigned tile_count) {
    return tile_count + (tile_count >> (level_bits - 1));
  }

  [[nodiscard]] unsigned place_of(unsigned level, unsigned index) const {
    return entries_for(tiles) - (entries_for(tiles) >> level_bits * level) + index;
  }

  [[nodiscard]] share share_of_earlier(unsigned tile, unsigned id) const {
    share own{0, 0};
    if (!gives_results) return own;
    CLK_ROLLED
    for (unsigned level = levels; level-- != 0;) {
      const unsigned index = tile >> level_bits * level;
      if (id >= own.entries) own.place = place_of(level, index / block * block + id - own.entries);
      own.entries += index % block;
    }
    return own;
  }

  /// Items that fetch neighbouring entries read neighbouring words.
  [[nodiscard]] std::uint64_t* word_of(unsigned place, unsigned word) const {
    return board.words.data() + std::size_t{entries_for(tiles)} * word + place;
  }

  void post(unsigned level, unsigned index, const slot<T>& total) const {
    const unsigned place = place_of(level, index);
    as_words<Posted> parts{};
    parts.whole.set(static_cast<Posted>(total.get()));
    for (unsigned i = 0; i < words; ++i) {
#ifdef __CLKC__
      cl::clk_post_word(word_of(place, i), std::uint64_t{board.tag} << 32 | parts.words[i]);
#else
      *word_of(place, i) = std::uint64_t{board.tag} << 32 | parts.words[i];
#endif
    }
  }

  [[nodiscard]] slot<T> fetch(unsigned place) const {
    as_words<Posted> parts{};
#ifdef __CLKC__
    std::uint64_t seen[words];  // so that the loads overlap
    for (unsigned i = 0; i < words; ++i) seen[i] = cl::clk_peek_word(word_of(place, i));
    for (unsigned i = 0; i < words; ++i)
      parts.words[i] = cl::clk_await_word(word_of(place, i), seen[i], board.tag);
#else
    for (unsigned i = 0; i < words; ++i)
      parts.words[i] = static_cast<std::uint32_t>(*word_of(place, i));
#endif
    slot<T> total;
    total.set(parts.whole.get());
    return total;
  }
};

}  // namespace clk::detail
