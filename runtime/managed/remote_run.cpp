// Each host range gets to the device in one of three ways. It is *resident* if its allocation has
// pages of its own. It is *mirrored* if stored pointers may lead into it too. Otherwise it is
// *copied* there and back, as it is without MANAGED.
#include <cstdio>
#include <fstream>

#include "core/spare_memory.hpp"
#include "managed/heap_state.hpp"
#include "managed/pins.hpp"
#include "managed/runs.hpp"
#include "support/text.hpp"

// NOLINTBEGIN(readability-identifier-naming): ThreadSanitizer's names
extern "C" [[gnu::weak]] void AnnotateIgnoreReadsBegin(const char* file, int line);
extern "C" [[gnu::weak]] void AnnotateIgnoreReadsEnd(const char* file, int line);
// NOLINTEND(readability-identifier-naming)

namespace clk::detail::heap {
namespace {

/// Copying a mapping also reads its freed parts, and those of other threads.
struct unseen_reads {
  unseen_reads() {
    if (AnnotateIgnoreReadsBegin != nullptr) AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
  }
  unseen_reads(const unseen_reads&) = delete;
  unseen_reads& operator=(const unseen_reads&) = delete;
  ~unseen_reads() {
    if (AnnotateIgnoreReadsEnd != nullptr) AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
  }
};

/// An empty range still needs a place.
interval extent_of(const host_range_use& range) {
  return {range.addresses.begin, std::max(range.addresses.end, range.addresses.begin + 1)};
}

short_list<root, 16> roots_of(const arguments& args) {
  short_list<root, 16> roots;
  for (const auto& [pointer, type] : args.roots)
    roots.push_back({root::kind::pointer, type, number_of(pointer)});
  for (const auto& [position, type] : args.pointer_holders) {
    const argument& holder = args.list[position];
    if (holder.is == argument::kind::host_range) {
      const interval addresses = args.host_ranges[holder.index].addresses;
      roots.push_back({root::kind::elements, type, addresses.begin, addresses.size()});
    } else if (holder.is == argument::kind::buffer || holder.is == argument::kind::large_value) {
      const storage_use& use = args.buffers[holder.index];
      roots.push_back({root::kind::contents, type, number_of(use.target->host) + use.bytes.begin,
                       use.bytes.size()});
    }
  }
  for (const host_range_use& range : args.host_ranges) {
    if (range.how != access::none && !arena.holds(range.addresses.begin))
      roots.push_back(
          {root::kind::elements, root::plain_data, range.addresses.begin, range.addresses.size()});
  }
  return roots;
}

bool is_in_gdb() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "TracerPid:") {
  }
  status >> word;
  std::ifstream("/proc/" + word + "/comm") >> word;
  return word.find("gdb") != std::string::npos;
}

void advise() {
  if (arena.bytes == 0) {
    std::fputs(
        "clk: MANAGED could not replace malloc, so each launch copies the memory that it uses; a "
        "program that only loads it as a plug-in needs LD_PRELOAD=libclk_managed.so\n",
        stderr);
  } else if (is_in_gdb()) {
    std::fputs(
        "clk: MANAGED brings memory home by page faults; tell gdb 'handle SIGSEGV nostop "
        "noprint'\n",
        stderr);
  }
}

class remote_run final : public managed_run {
 public:
  remote_run(const arguments& args, lane& target)
      : args_(args), memory_(heap_->memory), device_(*target.driver()) {
    heap_state::has_protected = true;
    memory_.use_lane(target);
    // A page that stayed shared would be closed if the kernel wrote to it, under a system call.
    for (const interval held : pinned_for_calls().within({0, SIZE_MAX}))
      memory_.bring_home(held, access::write);
    choose_ways();
    if (has_second_copies() || !place_all()) {
      if (mirror_ != nullptr && mirror_->is_patched()) {
        heap_->drop_latest_mirror();
        choose_ways();
      }
      if (has_second_copies()) throw needs_host();
      memory_.evict_all();
      release_all_spare_memory();
      if (!place_all()) throw_too_large();
    }
    try {
      send_all();
    } catch (...) {
      reopen_skipped();
      throw;
    }
  }

  remote_run(const remote_run&) = delete;
  remote_run& operator=(const remote_run&) = delete;
  ~remote_run() override { reopen_skipped(); }

  [[nodiscard]] place find(std::size_t host_range) const override {
    const host_range_use& range = args_.host_ranges[host_range];
    if (ways_[host_range] == way::copied) return copied_->find(range);
    if (ways_[host_range] == way::mirrored) return mirror_->find(extent_of(range));
    return memory_.places().place_of(*pieces_[host_range], range.addresses.begin);
  }

  [[nodiscard]] const opencl::memory* heap_part(std::size_t number) const override {
    return number == 0 ? &mirror_->table() : memory_.places().segment(number - 1);
  }

  [[nodiscard]] bool is_resident() const override {
    return mirror_ == nullptr && !copied_ && !has_compared_pages_;
  }

  void finish(operation& work) override {
    skipped_.clear();
    memory_.note_command(work);
    interval_set mirrored;
    for (std::size_t i = 0; i < ways_.size(); ++i) {
      const host_range_use& range = args_.host_ranges[i];
      if (!writes(range.how) || ways_[i] == way::copied || range.addresses.empty()) continue;
      ways_[i] == way::mirrored ? mirrored.add(range.addresses)
                                : memory_.note_written(range.addresses);
      if (mirror_ == nullptr || args_.heap->stores_pointers)
        heap_->note_changed(pages_of(range.addresses));
    }
    if (mirror_ != nullptr) {
      const interval_set written = mirror_->take_back(mirrored, args_.heap->writes);
      for (const interval pages : written.within({0, args_.heap->stores_pointers ? SIZE_MAX : 0}))
        heap_->note_changed(pages);
    }
    if (copied_) copied_->copy_back();
  }

 private:
  enum class way : std::uint8_t { resident, mirrored, copied };

  [[nodiscard]] bool has_second_copies() const {
    return mirror_ != nullptr && std::ranges::any_of(args_.buffers, [&](const storage_use& use) {
             const std::uintptr_t first = number_of(use.target->host);
             return use.how != access::none && (writes(use.how) || args_.heap->writes) &&
                    mirror_->foreign().overlaps({first + use.bytes.begin, first + use.bytes.end});
           });
  }

  [[nodiscard]] bool can_reside(const block& whole, interval addresses) const {
    const std::uintptr_t frame = number_of(__builtin_frame_address(0));
    if (!whole.owns_pages || !contains(whole.addresses, addresses) ||
        whole.addresses.size() > device_.max_buffer_size ||
        whole.addresses.overlaps({frame, frame + 1}))
      return false;
    std::atomic<std::uint8_t>& flags = arena.flags_of(whole.addresses.begin);
    if ((flags & known_to_device) == 0) flags |= known_to_device;
    return memory_.can_protect();
  }

  /// Ranges in one allocation all go the same way, since they may overlap or be compared.
  void choose_ways() {
    if (args_.heap) mirror_ = &heap_->mirror_for(*args_.heap, roots_of(args_));
    ways_.clear();
    short_list<interval, 4> not_resident;
    for (const host_range_use& range : args_.host_ranges) {
      const interval addresses = extent_of(range);
      const block whole = block_of(addresses.begin);
      const bool is_mirrored =
          mirror_ != nullptr &&
          (mirror_->pages().contains(whole.addresses.empty() ? addresses : whole.addresses) ||
           mirror_->foreign().contains(addresses));
      ways_.push_back(is_mirrored                    ? way::mirrored
                      : can_reside(whole, addresses) ? way::resident
                                                     : way::copied);
      if (ways_.back() == way::copied && whole.owns_pages) not_resident.push_back(whole.addresses);
    }
    for (const interval allocation : not_resident) {
      for (std::size_t i = 0; i < ways_.size(); ++i) {
        if (allocation.overlaps(extent_of(args_.host_ranges[i]))) ways_[i] = way::copied;
      }
    }
  }

  bool place_all() {
    try {
      // A resident allocation may overlap an old piece of the pool, and so move what is mirrored.
      for (std::uint64_t layout = 0; std::exchange(layout, memory_.layout()) != memory_.layout();) {
        if ((mirror_ != nullptr && !mirror_->place_all()) || !place_resident()) return false;
      }
      return true;
    } catch (const out_of_memory&) {
      return false;
    }
  }

  bool place_resident() {
    placements& places = memory_.places();
    pieces_.clear();
    for (std::size_t i = 0; i < ways_.size(); ++i) {
      const interval pages = block_of(args_.host_ranges[i].addresses.begin).addresses;
      pieces_.push_back(ways_[i] == way::resident ? places.find(pages) : nullptr);
      if (ways_[i] != way::resident || pieces_.back() != nullptr) continue;
      memory_.evict(pages);
      // Drivers report a lack of memory only at first use.
      if (places.bytes_in_use() + pages.size() > device_.memory_size) return false;
      pieces_.back() = &places.add_own(pages);
    }
    return true;
  }

  [[noreturn]] void throw_too_large() const {
    std::size_t bytes = mirror_ != nullptr ? mirror_->bytes() : 0;
    for (std::size_t i = 0; i < ways_.size(); ++i)
      bytes += ways_[i] == way::resident
                   ? block_of(args_.host_ranges[i].addresses.begin).addresses.size()
                   : 0;
    throw error(concat("the kernel can reach ", bytes,
                       " bytes of plain memory, which is too much for ", device_.name, ": it has ",
                       device_.memory_size, ", in pieces of at most ", device_.max_buffer_size));
  }

  /// The whole pages of a range that the kernel sets without reading them.
  [[nodiscard]] interval overwritten_pages(const host_range_use& range) const {
    const auto is_other_use = [&](const host_range_use& other) {
      return &other != &range && other.how != access::none &&
             other.addresses.overlaps(range.addresses);
    };
    if (!range.overwritten || std::ranges::any_of(args_.host_ranges, is_other_use)) return {};
    return {(range.addresses.begin + page_bytes - 1) & -page_bytes,
            range.addresses.end & -page_bytes};
  }

  void send_resident() {
    for (std::size_t i = 0; i < ways_.size(); ++i) {
      const host_range_use& range = args_.host_ranges[i];
      if (ways_[i] != way::resident || range.how == access::none ||
          memory_.is_shared(range.addresses))
        continue;
      const interval skipped = overwritten_pages(range);
      if (!skipped.empty()) {
        for (const interval part : memory_.host_only(skipped)) skipped_.push_back(part);
      }
      has_compared_pages_ |= !memory_.share(range.addresses, skipped);
    }
  }

  void send_all() {
    send_resident();
    for (std::size_t i = 0; i < ways_.size(); ++i) {
      const host_range_use& range = args_.host_ranges[i];
      if (ways_[i] != way::copied) continue;
      if (range.how != access::none) memory_.bring_home(range.addresses, range.how);
      copied_ranges_.push_back(range);
    }
    if (mirror_ != nullptr) mirror_->send();
    if (copied_ranges_.empty()) return;
    retry_with_more_memory([&] { copied_.emplace(device_, copied_ranges_, args_.unbroken); });
  }

  /// If the kernel does not run after all, the device has nothing for the pages that it was to set.
  void reopen_skipped() {
    for (const interval pages : std::exchange(skipped_, {}))
      memory_.bring_home(pages, access::write);
  }

  [[no_unique_address]] unseen_reads for_sanitizer_;
  locked_heap heap_;
  const arguments& args_;
  residency& memory_;
  opencl::device& device_;
  mirror* mirror_ = nullptr;
  short_list<way, 32> ways_;
  short_list<const placements::piece*, 32> pieces_;  // of those that are resident
  short_list<host_range_use, 4> copied_ranges_;
  std::optional<device_view> copied_;
  std::vector<interval> skipped_;
  bool has_compared_pages_ = false;
};

}  // namespace

std::unique_ptr<managed_run> start_remote_run(const arguments& args, lane& target) {
  static constinit std::atomic<bool> has_advised{false};
  if (!has_advised.load(std::memory_order_relaxed) && !has_advised.exchange(true)) advise();
  return std::make_unique<remote_run>(args, target);
}

}  // namespace clk::detail::heap
