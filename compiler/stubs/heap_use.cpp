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
    } else if (argument.kind != ir::Argument::Kind::value && argument.read &&
               kernel.heap.pointees[*type].type->holds_pointers &&
               !kernel.heap.pointees[*type].links.empty()) {
      text += llvm::formatv("    out.holds_pointers({0}, {1});\n", position, *type);
    }
  }
  return text;
}

/// The values of the arguments that are vtable pointers of the class, or of one derived from it.
std::vector<std::string> vtables_of(const clang::CXXRecordDecl* wanted, const ir::Kernel& kernel,
                                    const frontend::Hierarchy& hierarchy) {
  std::vector<std::string> values;
  for (const auto& [position, argument] : llvm::enumerate(kernel.arguments)) {
    const frontend::VtableAddress* vtable =
        argument.path.empty() ? nullptr : hierarchy.address_in(argument.path.front().global);
    if (vtable == nullptr || (vtable->owner != wanted && !vtable->owner->isDerivedFrom(wanted)))
      continue;
    values.push_back("read_at<std::uint64_t>(a" + std::to_string(position) + ")");
  }
  return values;
}

}  // namespace

std::string heap_use(const ir::Kernel& kernel, const frontend::TypeLowering& lowered,
                     const frontend::Hierarchy& hierarchy, LayoutChecks& layouts) {
  if (!kernel.heap.is_used) return {};
  std::string types;
  std::string links;
  std::size_t link_count = 0;
  for (const ir::Pointee& each : kernel.heap.pointees) {
    layouts.check_deeply(each.type);
    const std::size_t first_link = link_count;
    for (const auto& [kind, to, offset, count, stride] : each.links) {
      const bool is_virtual =
          kind == clk::detail::pointee_link::kind::cast && stride == analysis::some_vtable;
      for (const std::string& last :
           is_virtual ? vtables_of(lowered.declaration_of(kernel.heap.pointees[to].type), kernel,
                                   hierarchy)
                      : std::vector{std::to_string(stride)}) {
        links += llvm::formatv("\n        {{pointee_link::kind{{{0}}, {1}, {2}, {3}, {4}},",
                               static_cast<int>(kind), to, offset, count, last);
        ++link_count;
      }
    }
    types += llvm::formatv("\n        {{{0}, {1}, {2}, {3}, {4}},", each.type->size, each.reach,
                           each.is_indexed, first_link, link_count - first_link);
  }
  // An array cannot be empty, so each has a spare element.
  return llvm::formatv(
             "    static constexpr pointee types[] = {{{0} {{}};\n"
             "    static const pointee_link links[] = {{{1} {{}};\n"
             "    out.follow_pointers({{types, links, {2}, {3}});\n",
             types, links, kernel.heap.writes, kernel.heap.stores_pointers)
             .str() +
         roots_of(kernel);
}

}  // namespace clkc::stubs
