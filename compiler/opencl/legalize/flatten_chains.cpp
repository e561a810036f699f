#include "opencl/legalize/flatten_chains.hpp"

#include <utility>

namespace clkc::opencl {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr int deepest_else = 24;

class ElseFlattener {
 public:
  explicit ElseFlattener(Module& module) : module_(module) {}

  void flatten(Block& block, int depth) {
    Block out;
    out.reserve(block.size());
    append(block, depth, out);
    block = std::move(out);
  }

 private:
  /// `depth` counts the `else` blocks around these statements.
  void append(Block& block, int depth, Block& out) {
    for (Stmt& statement : block) {
      flatten(statement.head, depth);
      flatten(statement.body, depth);
      const bool nests = statement.is(Kind::if_) && statement.other.size() > 1;
      if (!nests || depth < deepest_else) {
        flatten(statement.other, depth + (nests ? 1 : 0));
        out.push_back(std::move(statement));
        continue;
      }
      // The spaces keep it apart from the user's labels.
      const std::string_view label = module_.keep("end of else " + std::to_string(++labels_));
      const Location location = statement.location;
      Block other = std::exchange(statement.other, {});
      statement.body.push_back({.kind = Kind::goto_, .location = location, .text = label});
      out.push_back(std::move(statement));
      append(other, depth, out);
      out.push_back({.kind = Kind::label, .location = location, .text = label});
    }
  }

  Module& module_;
  int labels_ = 0;
};

}  // namespace

void flatten_chains(Module& module) {
  for (Function* function : module.functions()) ElseFlattener(module).flatten(function->body, 0);
}

}  // namespace clkc::opencl
