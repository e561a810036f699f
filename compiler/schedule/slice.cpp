#include "schedule/slice.hpp"

#include "analysis/uniformity.hpp"
#include "ir/walk.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

/// Unlike a jump or a branch, which matter only for what they lead to.
bool does_work(const Stmt& statement) {
  return statement.is(Kind::fail) || statement.is(Kind::evaluate) || statement.is(Kind::assign) ||
         statement.is(Kind::declare);
}

Block slice_for(const Block& code, const VariableSet& needed) {
  Block kept;
  for (const Stmt& each : code) {
    const bool stores = each.is(Kind::declare) || each.is(Kind::assign);
    if (stores && !needed.contains(stored_by(each))) continue;
    Stmt part = each;
    for (Block Stmt::* nested : {&Stmt::head, &Stmt::body, &Stmt::other})
      part.*nested = slice_for(each.*nested, needed);
    const bool is_idle = each.is(Kind::if_) ? part.body.empty() && part.other.empty()
                                            : (each.is(Kind::loop) || each.is(Kind::switch_)) &&
                                                  !any_statement({part}, does_work);
    if (!is_idle) kept.push_back(std::move(part));
  }
  return kept;
}

}  // namespace

Block slice_of_failures(const Block& code) {
  for (VariableSet needed;;) {
    Block slice = slice_for(code, needed);
    const std::size_t known = needed.size();
    for_each_node(slice, [&](const Expr* node) {
      if (node->variable != nullptr) needed.insert(node->variable);
    });
    if (needed.size() == known) return slice;
  }
}

}  // namespace clkc::schedule
