#include "opencl/polish/merge_functions.hpp"

#include <unordered_map>
#include <unordered_set>

#include "ir/walk.hpp"
#include "opencl/legalize/fingerprint.hpp"

namespace clkc::opencl {

using namespace ir;

void merge_functions(Builder& build) {
  std::unordered_set<const Function*> kernels;
  for (const Kernel& kernel : build.module.kernels) {
    kernels.insert(kernel.item);
    for (const Function* top : kernel.top_functions()) kernels.insert(top);
  }
  std::unordered_map<std::string, Function*> known;
  std::unordered_map<const Function*, Function*> replacements;
  for (Function* function : build.module.functions()) {
    build.rewrite(function->body, [&](const Expr* node, bool) {
      const auto found = replacements.find(node->callee);
      return found != replacements.end() ? build.call(found->second, node->operands, node->location)
                                         : node;
    });
    if (kernels.contains(function)) continue;
    const auto [first, is_new] = known.try_emplace(fingerprint(*function), function);
    if (!is_new) replacements[function] = first->second;
  }
}

}  // namespace clkc::opencl
