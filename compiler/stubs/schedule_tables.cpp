#include "stubs/schedule_tables.hpp"

#include <llvm/Support/FormatVariadic.h>

namespace clkc::stubs {
namespace {

using clk::detail::size_limit;

std::string row_of(const clk::detail::schedule& use) {
  std::string limits;
  for (const size_limit& limit : use.limits) {
    if (limit.what == size_limit::of::nothing) continue;
    limits += llvm::formatv("{{size_limit::of{{{0}}, {1}, {2}, {3}, {4}, {5}}, ",
                            static_cast<int>(limit.what), int{limit.first}, int{limit.second},
                            limit.is_required, limit.least, limit.most);
  }
  std::string rows;
  for (const clk::detail::row_length& length : use.rows) {
    if (length.is_set())
      rows +=
          llvm::formatv("{{{0}, {1}, {2}}, ", length.constant, int{length.size}, length.is_of_loop);
  }
  return llvm::formatv(
      "\n    {{\"{0}\", {1}, {2}, grid{{{3}}, {4}, {{{{{5}, {6}, {7}}}, {8}, {9}, {10}, {11},"
      "\n     {12}, {13}, {{{{{14}}}, {{{{{15}}}},",
      std::string(use.name), int{use.code}, use.is_for_cpus, static_cast<int>(use.layout),
      int{use.needs}, use.tile[0], use.tile[1], use.tile[2], use.group_size, use.depth,
      use.local_bytes, use.private_bytes, int{use.passes}, use.reorders_floats, rows, limits);
}

}  // namespace

std::string ScheduleTables::array(const std::string& type, const std::string& elements) {
  if (elements.empty()) return "{}";
  const auto [entry, is_new] =
      names_.try_emplace(elements, type + "s_" + std::to_string(names_.size()));
  if (is_new) text_ += "constexpr " + type + " " + entry->second + "[] = {" + elements + "};\n";
  return entry->second;
}

std::string ScheduleTables::add(const ir::Kernel& kernel) {
  std::string rows;
  for (const ir::Schedule& schedule : kernel.schedules) {
    for (const clk::detail::schedule& use : schedule.uses) rows += row_of(use);
  }
  std::string sizes;
  for (const auto& [argument, offset, bytes, is_signed] : kernel.sizes)
    sizes += llvm::formatv("{{{0}, {1}, {2}, {3}}, ", argument, offset, int{bytes}, is_signed);
  const std::string schedules = array("schedule", rows);
  return "{" + schedules + ", " + array("given_size", sizes) + ", " +
         std::to_string(kernel.fixed_sizes.size()) + "}";
}

}  // namespace clkc::stubs
