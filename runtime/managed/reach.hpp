// Finds all the memory that a kernel could reach from its arguments, by following the pointers that
// its types say it may follow. Finding too much costs time. Finding too little makes the kernel
// fail.
#pragma once

#include <array>
#include <bit>
#include <clk/detail/pointees.hpp>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "managed/arena.hpp"
#include "managed/mappings.hpp"
#include "support/interval_set.hpp"

namespace clk::detail::heap {

struct root {
  enum class kind : std::uint8_t {
    pointer,
    elements,  // which the device needs too
    contents,  // which it gets another way, so only their pointers count
  };
  static constexpr std::uint32_t plain_data = UINT32_MAX;

  kind is;
  std::uint32_t type;
  std::uintptr_t first;
  std::size_t bytes = 0;

  bool operator==(const root&) const = default;
};

/// A set of a page's 8-byte words.
class word_set {
 public:
  /// False if it was there.
  bool add(std::uintptr_t address) {
    const std::size_t word = address % page_bytes / 8;
    const std::uint64_t bit = std::uint64_t{1} << word % 64;
    return (std::exchange(bits_[word / 64], bits_[word / 64] | bit) & bit) == 0;
  }

  /// Calls `visit` with the offset of each.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t i = 0; i < bits_.size(); ++i) {
      for (std::uint64_t rest = bits_[i]; rest != 0; rest &= rest - 1)
        visit(8 * (64 * i + std::countr_zero(rest)));
    }
  }

 private:
  std::array<std::uint64_t, page_bytes / 8 / 64> bits_{};
};

/// It only grows: when a pointer changes, it gains what that now leads to.
class reach {
 public:
  /// It calls `make_readable` before it reads any memory.
  reach(const heap_use& use, std::function<void(interval)> make_readable);

  [[nodiscard]] bool has_types(const heap_use& use) const;

  // These two only find where to start. `search` does the rest.
  void add(std::span<const root> roots);
  /// False if a new search is needed, or is now worth its time to be rid of what is out of date.
  bool look_again(const interval_set& changed);

  /// False if it stopped after `most_objects`. It can then go on.
  bool search(std::size_t most_objects = SIZE_MAX);

  /// Whether the other has the same types, and most of what this has found so far.
  [[nodiscard]] bool leads_into(const reach& other) const;
  /// Whether it may hold what no pointer leads to any more.
  [[nodiscard]] bool is_patched() const { return patch_work_ != 0; }

  struct memory {
    std::set<std::pair<std::uintptr_t, std::uintptr_t>> allocations;  // with pages of their own
    interval_set shared_pages;                                        // which hold small ones
    /// Those that also hold what the kernel cannot reach. They are never protected.
    interval_set loose_pages;
    interval_set foreign;  // outside the heap
    bool has_grown = true;
  };

  memory found;

 private:
  enum class purpose : std::uint8_t { object, array, pointer, vtable };

  struct objects {
    std::uintptr_t first;
    std::size_t count;
    std::size_t stride;
    std::uint32_t type;
    interval bounds;
  };

  /// Where in a page one type has been met. Packed structs put it `skew` bytes into a word.
  struct sightings {
    std::uint32_t type;
    purpose as;
    std::uint8_t skew;
    word_set words;
  };

  struct page_marks {
    std::vector<sightings> seen;
    word_set claimed;  // where blocks start
    std::size_t claimed_bytes = 0;
    std::uint64_t pointer_digest = 0;
    std::uint64_t layout_digest = 0;  // of how it is divided, and of its objects' classes
    std::uint64_t readable_in = 0;    // which round
    bool is_touched = false;
    bool has_dangling = false;  // a pointer that may become valid without changing
  };

  struct known_mapping {
    std::uintptr_t address;
    interval live;
  };

  page_marks& marks_of(std::uintptr_t address);
  page_marks& touch(std::uintptr_t address);
  bool is_new(std::uintptr_t address, std::uint32_t type, purpose as);
  std::uintptr_t word_at(std::uintptr_t address);
  std::uint64_t digest_of(std::uintptr_t page, purpose as);
  bool mappings_are_same();
  void finish();

  void start_from(const root& given);
  void claim(const block& whole);
  void follow_stored(std::uintptr_t address, std::uint32_t type);
  bool follow(std::uintptr_t pointer, std::uint32_t type);
  interval mapping_of(std::uintptr_t address);
  void add_foreign(interval addresses);
  void reach_into(interval bounds, std::uintptr_t pointer, std::uint32_t number);
  void visit(std::uintptr_t object, std::uint32_t number, interval bounds);
  bool is_possible(const pointee_link& cast, std::uintptr_t object, interval bounds);

  std::vector<pointee> types_;  // copies, since a plug-in may be unloaded
  std::vector<pointee_link> links_;
  std::function<void(interval)> make_readable_;

  std::vector<objects> pending_;
  std::unordered_map<std::uintptr_t, page_marks> pages_;
  interval_set watched_;
  std::vector<std::uintptr_t> touched_;  // pages whose marks changed in this round
  std::uintptr_t last_page_ = 1;
  page_marks* last_marks_ = nullptr;
  std::vector<interval> members_;  // of roots, which no cast can leave: a list's head is no element
  mappings mappings_;
  std::map<std::pair<std::uintptr_t, std::uintptr_t>, known_mapping> known_mappings_;

  std::uint64_t round_ = 1;
  std::size_t first_work_ = 0;  // in objects visited
  std::size_t patch_work_ = 0;
};

}  // namespace clk::detail::heap
