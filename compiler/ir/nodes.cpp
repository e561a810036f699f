#include "ir/nodes.hpp"

#include <bit>
#include <map>

namespace clkc::ir {

double Expr::floating_value() const {
  return type->size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                         : std::bit_cast<double>(bits);
}

const char* operator_spelling(Op op) {
  static const std::map<Op, const char*> spellings = {{Op::negate, "-"},
                                                      {Op::bit_not, "~"},
                                                      {Op::logical_not, "!"},
                                                      {Op::add, "+"},
                                                      {Op::subtract, "-"},
                                                      {Op::multiply, "*"},
                                                      {Op::divide, "/"},
                                                      {Op::remainder, "%"},
                                                      {Op::shift_left, "<<"},
                                                      {Op::shift_right, ">>"},
                                                      {Op::bit_and, "&"},
                                                      {Op::bit_or, "|"},
                                                      {Op::bit_xor, "^"},
                                                      {Op::equal, "=="},
                                                      {Op::not_equal, "!="},
                                                      {Op::less, "<"},
                                                      {Op::less_equal, "<="},
                                                      {Op::greater, ">"},
                                                      {Op::logical_and, "&&"},
                                                      {Op::greater_equal, ">="},
                                                      {Op::logical_or, "||"},
                                                      {Op::pointer_add, "+"},
                                                      {Op::pointer_difference, "-"}};
  return spellings.at(op);
}

}  // namespace clkc::ir
