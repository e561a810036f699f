#include "stubs/heap_use.hpp"

#include <llvm/Support/FormatVariadic.h>

#include "analysis/pointees.hpp"

namespace clkc::stubs {
namespace {

std::string roots_of(const ir::Kernel& kernel) {
  std::string text;
  for (const auto& [position, argument] : llvm::enumerate(kernel.arguments)) {
    if (argument.kind == ir::Argument::Kind::heap) continue;
    const auto type = analysis::pointee_number(kernel, analysis::crossing_type(argument));
    if (!type) continue;
    if (argument.kind == ir::Argument::Kind::address) {
      text += llvm::formatv("    out.root(a{0}, {1});\n", position, *type);
    } else if (!kernel.heap.pointees[*type].links.empty() && argument.read) {
      text += llvm::formatv("    out.holds_pointers({0}, {1});\n", position, *type);
    }
  }
  return text;
}

}  // namespace

std::string heap_use(const ir::Kernel& kernel, LayoutChecks& layouts) {
  if (!kernel.heap.is_used) return {};
  std::string types;
  std::string links;
  std::size_t link_count = 0;
  for (const ir::Pointee& each : kernel.heap.pointees) {
    layouts.check_deeply(each.type);
    types += llvm::formatv("\n        {{{0}, {1}, {2}, {3}, {4}},", each.type->size, each.reach,
                           each.is_indexed, link_count, each.links.size());
    link_count += each.links.size();
    for (const auto& [kind, to, offset, count, stride] : each.links) {
      links += llvm::formatv("\n        {{pointee_link::kind{{{0}}, {1}, {2}, {3}, {4}},",
                             static_cast<int>(kind), to, offset, count, stride);
    }
  }
  // An array cannot be empty, so each has a spare element.
  return llvm::formatv(
             "    static constexpr pointee types[] = {{{0} {{}};\n"
             "    static constexpr pointee_link links[] = {{{1} {{}};\n"
             "    out.follow_pointers({{types, links, {2}, {3}});\n",
             types, links, kernel.heap.writes, kernel.heap.stores_pointers)
             .str() +
         roots_of(kernel);
}

}  // namespace clkc::stubs
