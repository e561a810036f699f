// Fuses a lane's consecutive element-wise launches.
//
// A *chain* is a run of launches of one shape, its *steps*, which meet only at each work-item's own
// elements. A tree records the chains that the lane has seen. Once one has come often enough to pay
// for it, a fused kernel is built in the background. From then on, launches that begin as that
// chain did are held back until it is complete. Anything else that the lane does releases them, and
// so does a watcher if nothing comes; a chain is then expected to end there.
#pragma once

#include <bitset>
#include <boost/container/small_vector.hpp>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/operation.hpp"
#include "opencl/fused_kernel.hpp"
#include "opencl/geometry.hpp"
#include "opencl/program.hpp"

namespace clk::detail {

class arguments;
class managed_run;

/// A launch that nothing waits for, that has proved all that it can, and that takes one enqueue of
/// `program`.
struct step {
  const kernel_info& kernel;
  const arguments& args;
  const managed_run* plain_memory;  // if it has host ranges
  const launch_shape& shape;
  opencl::program& program;
  opencl::geometry geometry;
};

/// Whether the launch's kernel and arguments allow a `step`.
bool may_be_step(const kernel_info& kernel, const arguments& args, const launch_shape& shape,
                 const opencl::device& target);

/// The lane's lock guards it.
class chain {
 public:
  explicit chain(lane& owner) : owner_(owner) {}

  /// Ends the chain unless `next` can join it. Then `add` must follow.
  void make_way_for(const step& next);
  /// False if the caller has to enqueue it.
  bool add(operation& work, const step& next);
  /// Enqueues what is held back. Failures go to those operations.
  void end();

  [[nodiscard]] bool is_holding() const { return !held_.empty(); }
  [[nodiscard]] bool has(const operation& work) const {
    return last_ != nullptr && work.serial >= first_serial_;
  }
  /// For the watcher: ends a chain that has held the same steps since the last call.
  void end_if_stalled();

 private:
  using positions = boost::container::small_vector<std::uint16_t, 32>;

  /// An argument of one or more steps.
  struct parameter {
    const char* type;
    const opencl::memory* memory;  // null for a value
    interval bytes;                // of that, or of `values_`
    std::uint64_t count = 0;
    std::optional<own_element> own = {};  // if all its steps keep to that element
    bool is_written = false;
    bool is_in_index = false;
  };

  /// Stands for the chain of the steps from a root to it.
  struct node {
    node* parent;
    const kernel_info* kernel;
    positions parameters;
    opencl::fused_layout layout;
    bool zero_offsets;

    std::list<node> children = {};
    std::chrono::nanoseconds savings{0};  // that fusing the chains that ended here would have made
    kernel_info* fused = nullptr;
    opencl::program* program = nullptr;
    bool is_unfusable = false;
    bool leads_to_program = false;  // of a longer chain
    unsigned pause = 0;             // for so many chains, nothing is expected to follow
    unsigned last_pause = 0;
  };

  struct held_step {
    operation_ptr work;
    const node* at;
    opencl::program* program;
    opencl::geometry geometry;
    own_element output;
  };

  [[nodiscard]] bool has_room_for(const step& next) const;
  bool bind(const step& next);
  bool bind_range(const step& next, std::size_t position);
  void bind_value(const step& next, std::size_t position);
  node* node_for(const step& next);
  void find_program(node& at);
  void release();
  bool run_fused(const node& at, std::span<const held_step> steps);
  void run(std::span<const held_step> steps, const held_step& as,
           std::span<const std::uint16_t> parameters);

  lane& owner_;
  std::unordered_map<const kernel_info*, std::list<node>> roots_;
  std::size_t node_count_ = 0;
  std::size_t program_count_ = 0;

  // The present chain.
  node* last_ = nullptr;
  std::size_t length_ = 0;
  const kernel_info* first_kernel_ = nullptr;
  std::uint64_t first_serial_ = 0;
  launch_shape shape_;
  std::vector<parameter> parameters_;
  std::bitset<512>
      bound_memory_;  // by identity, which spares most ranges a search of `parameters_`
  std::vector<std::byte> values_;
  positions bound_;  // the parameters of the step that is about to be added
  std::uint64_t shared_bytes_ = 0;
  std::vector<held_step> held_;  // all its steps, or none
  std::uint64_t watched_serial_ = 0;
};

}  // namespace clk::detail
