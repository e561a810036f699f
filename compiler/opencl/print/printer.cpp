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

}  // namespace

PrintedModule print(ir::Module& module, const Options& options) {
  Declarations declarations(module, options);
  std::vector<std::size_t> entries;
  entries.reserve(module.kernels.size());
  for (const ir::Kernel& kernel : module.kernels) {
    entries.push_back(declarations.require(&kernel, Piece::Group::code, [&] {
      const std::string pragma = "#pragma OPENCL FP_CONTRACT OFF";
      if (options.fusing == Fusing::none)
        declarations.require(&options, Piece::Group::pragma, [&] { return pragma + "\n"; });
      declarations.require(&module, Piece::Group::divider, [&] {
        return "// ---- From the C++ source. All above is clkc's prelude. ----\n" +
               (options.fusing == Fusing::by_clkc ? pragma + "  // only clk_fma fuses\n" : "");
      });
      return print_entry(declarations, kernel);
    }));
  }

  const std::vector<Piece>& pieces = declarations.pieces;
  std::vector<std::size_t> order(pieces.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t number) { return pieces[number].group; });
  std::vector<std::size_t> positions(pieces.size());
  PrintedModule printed;
  for (const std::size_t number : order) {
    positions[number] = printed.pieces.size();
    printed.pieces.push_back(pieces[number].text + "\n");
  }

  for (std::size_t i = 0; i < entries.size(); ++i) {
    PrintedKernel& kernel = printed.kernels.emplace_back();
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
  return printed;
}

}  // namespace clkc::opencl
