#include "stubs/pointer_sites.hpp"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>

#include "analysis/usage.hpp"
#include "ir/member_arrays.hpp"

namespace clkc::stubs {
namespace {

/// A bit for the argument, and for the others of its object. A call such as `image(y, x)` reads
/// through one of an object's pointers, and gives a reference through another.
std::uint64_t with_same_holder(const ir::Kernel& kernel, std::size_t position) {
  const ir::Argument& given = kernel.arguments[position];
  std::uint64_t bits = std::uint64_t{1} << position;
  for (const auto& [i, other] : llvm::enumerate(kernel.arguments)) {
    if (i < 64 && given.held && other.held && other.kind == given.kind && other.path == given.path)
      bits |= std::uint64_t{1} << i;
  }
  return bits;
}

/// Whether a lambda captures an object that the kernel does not get, since it uses no value read
/// from there. The host still makes those reads.
bool drops_capture(const ir::Kernel& kernel) {
  std::set<const ir::Type*> closures;
  std::set<const ir::Field*> given;
  for (const ir::Argument& argument : kernel.arguments) {
    for (const ir::Step& step : argument.path) {
      if (step.kind == ir::Step::Kind::member && step.from->is_closure) closures.insert(step.from);
      given.insert(step.field);
    }
  }
  return llvm::any_of(closures, [&](const ir::Type* closure) {
    return llvm::any_of(closure->fields, [&](const ir::Field& field) {
      const ir::Type* object = field.is_reference ? field.type->element : field.type;
      return !given.contains(&field) &&
             (object->holds_pointers || analysis::contains_array(object));
    });
  });
}

}  // namespace

PointerSites::PointerSites(const frontend::Context& context, KnownArrays& arrays)
    : context_(context), arrays_(arrays) {
  std::set<std::uint32_t> failing;
  for (const ir::FaultSite& site : context.module.fault_sites) {
    if (!site.location.in_library) failing.insert(site.location.token);
  }
  for (const ir::Kernel& kernel : context.module.kernels) {
    for (const auto& [token, reach] : kernel.reaches) {
      if (!reach.has_check || !failing.contains(token)) continue;
      tokens_.insert(token);
      for (const ir::Variable* extent : reach.extents) arrays.want(*extent);
    }
  }
}

std::uint64_t PointerSites::number_of(clang::SourceLocation site) const {
  const clang::SourceManager& sources = context_.ast.getSourceManager();
  const clang::PresumedLoc where = sources.getPresumedLoc(sources.getFileLoc(site));
  return llvm::xxh3_64bits(std::string(where.getFilename()) + ":" +
                           std::to_string(where.getLine()) + ":" +
                           std::to_string(where.getColumn()));
}

std::string PointerSites::table_of(const ir::Kernel& kernel) const {
  std::map<std::uint64_t, ir::Reach> reaches;
  for (const auto& [token, reach] : kernel.reaches) {
    if (!tokens_.contains(token)) continue;
    ir::Reach& merged = reaches[number_of(clang::SourceLocation::getFromRawEncoding(token))];
    merged.add(reach);
    // In `matrix(r, c)` the access shares its token with the object, which is what was folded.
    const bool is_held =
        !reach.extents.empty() && llvm::all_of(reach.extents, [&](const ir::Variable* extent) {
          const auto found = std::ranges::find(kernel.arguments, extent, &ir::Argument::captured);
          return found != kernel.arguments.end() && found->held;
        });
    if (const auto folded = context_.module.folded_reaches.find(token);
        folded != context_.module.folded_reaches.end() && !is_held)
      merged.add(folded->second);
  }
  std::string text;
  const bool has_dropped_captures = !reaches.empty() && drops_capture(kernel);
  for (auto& [number, reach] : reaches) {
    reach.has_other_memory |= has_dropped_captures;
    std::uint64_t arguments = 0;
    std::vector<std::pair<std::uint64_t, bool>> tables;  // with whether each is a member
    bool has_copies = false;
    for (const ir::Variable* extent : reach.extents) {
      const auto position = static_cast<std::size_t>(
          std::ranges::find(kernel.arguments, extent, &ir::Argument::captured) -
          kernel.arguments.begin());
      const bool is_argument = position < kernel.arguments.size();
      if (is_argument && kernel.arguments[position].variable->type->space == ir::Space::local)
        continue;  // the runtime knows local buffers
      has_copies |= arrays_.may_be_copied(*extent);
      if (is_argument && position < 64) {
        arguments |= with_same_holder(kernel, position);
      } else if (const std::uint64_t key = arrays_.key_of(*extent); key != 0) {
        tables.emplace_back(key, ir::is_member_extent(*extent));
      } else if (ir::is_member_extent(*extent)) {
        reach.has_other_private = reach.has_other_memory = true;
      } else if (!arrays_.is_local(*extent)) {
        (extent->is_automatic() ? reach.has_other_private : reach.has_other_memory) = true;
      }
    }
    if (tables.empty()) tables.emplace_back(0, false);
    for (const auto& [table, is_member] : tables) {
      text += llvm::formatv("\n    {{{0}ULL, {1}ULL, {2}ULL, {3}, {4}, {5}, {6}, {7}},", number,
                            arguments, table, reach.has_other_private, reach.has_other_memory,
                            has_dropped_captures, has_copies, is_member);
    }
  }
  return text;
}

}  // namespace clkc::stubs
