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

using Link = clk::detail::pointee_link;

/// Adds the data members that have a base which code casts down. Gives whether `type` has one.
bool add_members(const ir::Type* type, std::int64_t offset, const frontend::TypeLowering& lowered,
                 std::vector<Link>& links) {
  if (type->is_union || type->is_empty) return false;
  bool has_such_base = type->is_downcast;
  for (const ir::Field& field : type->fields) {
    const std::int64_t start = offset + static_cast<std::int64_t>(field.offset);
    if (!add_members(field.type, start, lowered, links)) continue;
    if (lowered.source_of(&field).base != nullptr) {
      has_such_base = true;
    } else {
      links.push_back({Link::kind::part, 0, start, field.type->size, 0});
    }
  }
  return has_such_base;
}

/// Whether the argument is the address of a data member that is itself such a one.
bool is_such_member(const ir::Argument& argument, const frontend::TypeLowering& lowered) {
  std::vector<Link> unused;
  return argument.kind == ir::Argument::Kind::address && !argument.path.empty() &&
         argument.path.back().kind == ir::Step::Kind::member &&
         !argument.path.back().from->is_union &&
         lowered.source_of(argument.path.back().field).member != nullptr &&
         add_members(argument.type, 0, lowered, unused);
}

}  // namespace

std::string heap_use(const ir::Kernel& kernel, const frontend::TypeLowering& lowered,
                     const frontend::Hierarchy& hierarchy, LayoutChecks& layouts) {
  if (!kernel.heap.is_used) return {};
  std::string types;
  std::string links;
  std::size_t link_count = 0;
  std::vector<ir::Pointee> described = kernel.heap.pointees;
  for (ir::Pointee& each : described) {
    if (!each.links.empty()) add_members(each.type, 0, lowered, each.links);
  }
  std::string roots = roots_of(kernel);
  for (const auto& [position, argument] : llvm::enumerate(kernel.arguments)) {
    if (!is_such_member(argument, lowered)) continue;
    roots += llvm::formatv("    out.root(a{0}, {1});\n", position, described.size());
    described.push_back({argument.type, argument.type->size, false});
    described.back().links = {{Link::kind::part, 0, 0, argument.type->size, 0}};
  }
  for (const ir::Pointee& each : described) {
    layouts.check_deeply(each.type);
    const std::size_t first_link = link_count;
    for (const auto& [kind, to, offset, count, stride] : each.links) {
      const bool is_virtual = kind == Link::kind::cast && stride == analysis::some_vtable;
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
         roots;
}

}  // namespace clkc::stubs
