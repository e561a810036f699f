#include "opencl/print/printer.hpp"

#include <algorithm>
#include <numeric>

#include "opencl/print/declarations.hpp"
#include "opencl/print/entry.hpp"

namespace clkc::opencl {
namespace {

void gather(const std::vector<Piece>& pieces, std::size_t number, std::set<std::size_t>& needed) {
  if (!needed.insert(number).second) return;
  for (const std::size_t other : pieces[number].needs) gather(pieces, other, needed);
}

void require_pragmas(Declarations& declarations) {
  const Fusing fusing = declarations.options.fusing;
  const std::string pragma = "#pragma OPENCL FP_CONTRACT OFF";
  if (fusing == Fusing::none) {
    declarations.require(&declarations.options, Piece::Group::pragma,
                         [&] { return pragma + "\n"; });
  }
  declarations.require(&declarations.module, Piece::Group::divider, [&] {
    declarations.current().name = "FP_CONTRACT";  // kernels that differ in it cannot be fused
    return "// ---- From the C++ source. All above is clkc's prelude. ----\n" +
           (fusing == Fusing::by_clkc ? pragma + "  // only clk_fma fuses\n" : "");
  });
}

}  // namespace

PrintedModule print(ir::Module& module, const Options& options) {
  Declarations declarations(module, options);
  std::vector<std::size_t> entries;
  entries.reserve(module.kernels.size());
  for (const ir::Kernel& kernel : module.kernels) {
    entries.push_back(declarations.require(&kernel, Piece::Group::code, [&] {
      require_pragmas(declarations);
      return print_entry(declarations, kernel);
    }));
  }
  PrintedModule printed;
  printed.kernels.resize(entries.size());
  std::map<std::size_t, std::size_t> steps;  // by kernel
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const ir::Kernel& kernel = module.kernels[i];
    if (!has_step(kernel)) continue;
    steps[i] = declarations.require(&kernel.own_elements, Piece::Group::step, [&] {
      require_pragmas(declarations);
      return (printed.kernels[i].step = print_step(declarations, kernel)).text;
    });
  }

  const std::vector<Piece>& pieces = declarations.pieces;
  std::vector<std::size_t> order(pieces.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t number) { return pieces[number].group; });
  std::vector<std::size_t> positions(pieces.size());
  for (const std::size_t number : order) {
    if (pieces[number].group == Piece::Group::step) break;
    printed.names.push_back(pieces[number].name);
    positions[number] = printed.pieces.size();
    printed.pieces.push_back(pieces[number].text + "\n");
  }

  for (std::size_t i = 0; i < entries.size(); ++i) {
    PrintedKernel& kernel = printed.kernels[i];
    kernel.entry = declarations.name_of(module.kernels[i].entry);
    std::set<std::size_t> needed;
    gather(pieces, entries[i], needed);
    for (const std::size_t number : needed) {
      kernel.pieces.push_back(positions[number]);
      kernel.uses_double |= pieces[number].uses_double;
      kernel.uses_printf |= pieces[number].uses_printf;
    }
    std::ranges::sort(kernel.pieces);
  }
  for (const auto& [kernel, step] : steps) {
    std::set<std::size_t> needed;
    for (const std::size_t number : pieces[step].needs) gather(pieces, number, needed);
    std::vector<std::size_t>& own = printed.kernels[kernel].step.pieces;
    for (const std::size_t number : needed) own.push_back(positions[number]);
    std::ranges::sort(own);
  }
  return printed;
}

}  // namespace clkc::opencl
