#include "support/kernel_info.hpp"

#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "support/process.hpp"
#include "support/text.hpp"

namespace clk::detail {
namespace {

struct known_kernels {
  std::mutex mutex;
  std::unordered_map<std::string, std::unique_ptr<kernel_info>> by_contents;
  std::unordered_set<std::string> types;
};

kernel_info& intern(const kernel_desc& desc) {
  auto info = std::make_unique<kernel_info>();
  info->name = desc.name;
  info->location = desc.location;
  info->entry = desc.entry;
  info->traits = desc.traits;
  info->schedules.assign(desc.schedules.schedules.begin(), desc.schedules.schedules.end());
  info->sizes.assign(desc.schedules.sizes.begin(), desc.schedules.sizes.end());
  info->fixed_sizes = desc.schedules.fixed;
  for (const char* piece : desc.source) info->source += piece;
  for (const auto& [name, text] : desc.step.source) info->step_source.push_back({name, text});

  const kernel_traits& traits = desc.traits;
  std::string contents = concat(info->name, "\n", info->location, "\n", info->entry, "\n",
                                traits.fast_math, traits.faults_when_proved, info->source);
  for (const fault_site& site : desc.fault_sites) {
    const char* message = site.message != nullptr ? site.message : "";
    info->sites.push_back({site.location, message, site.signed_index});
    contents += concat("\n", site.location, "\n", message, site.signed_index);
  }

  auto& known = immortal<known_kernels>();
  const std::scoped_lock lock(known.mutex);
  for (step_parameter each : desc.step.parameters) {
    each.type = known.types.emplace(each.type).first->c_str();
    info->step_parameters.push_back(each);
  }
  return *known.by_contents.try_emplace(std::move(contents), std::move(info)).first->second;
}

std::vector<std::uint64_t> counters_at(std::uint64_t position, const index_space& space) {
  std::vector<std::uint64_t> counters(counters_for(space.rank));
  for (std::size_t back = 1; back < counters.size(); ++back) {
    counters[counters.size() - back] = position % space.extent[space.rank - back];
    position /= space.extent[space.rank - back];
  }
  counters[0] = position;
  return counters;
}

}  // namespace

std::string kernel_info::about(std::string_view problem) const {
  return about_item(location, problem, {});
}

std::string kernel_info::about_item(std::string_view where, std::string_view problem,
                                    std::span<const std::uint64_t> counters,
                                    const index_space* space) const {
  std::vector<std::uint64_t> of_body;
  if (name.starts_with("clk::parallel_reduce ") && !counters.empty()) {
    if (counters[0] != outside_body) of_body = counters_at(counters[0] - 1, *space);
    counters = of_body;
  }
  std::string which = own_indexes(counters, space);
  if (counters.size() > 1) which = concat("{", which, "}");
  if (!counters.empty()) which = concat("work-item ", which, " of ");
  return concat(where, ": ", problem, " (", which, name, ")");
}

kernel_info& info_for(const kernel_desc& desc) {
  void* info = desc.state->load(std::memory_order_acquire);
  if (info == nullptr) {
    info = &intern(desc);
    desc.state->store(info, std::memory_order_release);
  }
  return *static_cast<kernel_info*>(info);
}

std::string own_indexes(std::span<const std::uint64_t> counters, const index_space* space) {
  if (space == nullptr || counters.empty()) return join(counters, ", ");
  std::int64_t indexes[most_indexes];
  place(*space, space->rank, counters.data(), indexes);
  std::string text = concat(indexes[0]);
  for (int d = 1; d < space->rank; ++d) text += concat(", ", indexes[d]);
  return text;
}

std::string describe_bad_index(std::uint64_t index, bool is_signed, std::uint64_t size) {
  if (size == 0 && static_cast<std::int64_t>(index) == null_pointer_index)
    return "the kernel followed a null pointer";
  if (size == 0 && static_cast<std::int64_t>(index) == unreachable_pointer_index)
    return "the kernel followed a pointer to no memory that the device can reach";
  return concat("index ", is_signed ? concat(static_cast<std::int64_t>(index)) : concat(index),
                " is out of range for size ", size);
}

}  // namespace clk::detail
