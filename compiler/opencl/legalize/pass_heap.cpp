#include "opencl/legalize/pass_heap.hpp"

#include <algorithm>

#include "analysis/pointees.hpp"
#include "ir/walk.hpp"

namespace clkc::opencl {

using namespace ir;

namespace {

bool asks_heap(const Expr* node) {
  return node->op == Op::builtin && analysis::uses_heap(*node->builtin);
}

void open_heap(Builder& build, Kernel& kernel, Variable* heap) {
  std::vector<const Expr*> parts;
  for (std::size_t i = 0; i <= clk::detail::heap_segments; ++i) {
    Variable* part =
        build.module.add(Variable{.name = i == 0 ? "heap_table" : "heap_" + std::to_string(i - 1),
                                  .type = build.types.pointer(build.types.u8(), Space::global),
                                  .storage = Variable::Storage::captured});
    kernel.arguments.push_back(
        {.kind = Argument::Kind::heap, .type = part->type, .variable = part});
    parts.push_back(build.variable(part));
  }
  const Builtin* open =
      build.module.add(Builtin{.name = "clk_open_heap", .written_arguments = ~0U});
  Block& body = kernel.entry->body;
  body.insert(body.begin(),
              assign(build.variable(heap), build.builtin(open, heap->type, std::move(parts)),
                     kernel.location));
  kernel.assembled.push_back(heap);
}

}  // namespace

void pass_heap(Builder& build) {
  Module& module = build.module;
  if (!module.is_managed) return;
  Type* record = module.types.new_record("clk_heap", 80, 8);
  record->is_in_prelude = true;
  Variable* heap =
      module.add(Variable{.name = "heap", .type = record, .storage = Variable::Storage::captured});
  const Expr* address = module.add(Expr{.op = Op::address,
                                        .type = module.types.pointer(record, Space::private_),
                                        .operands = {build.variable(heap)}});
  for (Function* function : module.functions()) {
    build.rewrite(function->body, [&](const Expr* node, bool) {
      if (!asks_heap(node)) return node;
      std::vector<const Expr*> operands = node->operands;
      operands.insert(operands.begin(), address);
      return build.with_operands(node, std::move(operands));
    });
  }
  for (Kernel& kernel : module.kernels) {
    kernel.heap.is_used =
        std::ranges::any_of(reachable_functions({kernel.entry}),
                            [](const Function* each) { return any_node(each->body, asks_heap); });
    if (kernel.heap.is_used) open_heap(build, kernel, heap);
  }
}

}  // namespace clkc::opencl
