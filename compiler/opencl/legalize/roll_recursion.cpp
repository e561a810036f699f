#include "opencl/legalize/roll_recursion.hpp"

#include <algorithm>
#include <map>

#include "ir/walk.hpp"
#include "opencl/legalize/fingerprint.hpp"

namespace clkc::opencl {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

Block::iterator call_in(Block& body) {
  const auto label = std::ranges::find_if(
      body, [](const Stmt& each) { return each.is(Kind::label) && each.text == deeper_label; });
  return label != body.end() ? label + 1 : label;
}

/// Null for the last depth.
Function* next_of(Function& depth) {
  const auto call = call_in(depth.body);
  return call != depth.body.end() ? call->value->callee : nullptr;
}

class Roller {
 public:
  Roller(Builder& build, Function& function, std::size_t count)
      : build_(build),
        function_(function),
        count_(count),
        location_(function.location),
        depth_(build.variable(
            build.module.add(Variable{.name = "depth", .type = build.types.i32()}))) {}

  /// `after` is the first depth that differs.
  void run(Function* after) {
    Block body = std::move(function_.body);
    Block out = {declare(depth_->variable, number(0), location_)};
    for (Variable* parameter : function_.parameters) {
      add_array(parameter, out);
      out.push_back(assign(element(parameter, parameter->type, depth_), build_.variable(parameter),
                           location_));
    }
    for (Stmt& each : body) {
      if (!each.is(Kind::declare)) continue;
      add_array(each.variable, out);
      if (each.value != nullptr)
        each = assign(build_.variable(each.variable), each.value, location_);
    }
    std::erase_if(body, [](const Stmt& each) { return each.is(Kind::declare); });
    build_.rewrite(body, [&](const Expr* node, bool) {
      return arrays_.contains(node->variable) ? element(node->variable, node->type, depth_) : node;
    });
    for_each_statement(body, [&](Stmt& each) {
      if (each.is(Kind::return_)) each = jump(Kind::goto_, "leave");
    });

    const auto call = call_in(body);
    const std::vector<const Expr*> given = call->value->operands;
    call->value = build_.call(after, given, location_);
    Block descend;
    for (std::size_t i = 0; i < given.size(); ++i)
      descend.push_back(assign(element(function_.parameters[i], given[i]->type, moved(Op::add)),
                               given[i], location_));
    descend.insert(descend.end(),
                   {assign(depth_, moved(Op::add), location_), jump(Kind::goto_, "enter")});
    const auto resume = body.insert(call + 1, jump(Kind::label, "resume_caller"));
    body.insert(resume - 1, if_then(build_.binary(Op::less, depth_, number(count_ - 1)),
                                    std::move(descend), {}, location_));

    out.push_back(jump(Kind::label, "enter"));
    std::ranges::move(body, std::back_inserter(out));
    out.push_back(jump(Kind::label, "leave"));
    out.push_back(if_then(
        build_.binary(Op::greater, depth_, number(0)),
        {assign(depth_, moved(Op::subtract), location_), jump(Kind::goto_, "resume_caller")}, {},
        location_));
    function_.body = std::move(out);
  }

 private:
  const Expr* number(std::size_t value) { return build_.literal(depth_->type, value); }
  const Expr* moved(Op op) { return build_.binary(op, depth_, number(1)); }
  [[nodiscard]] Stmt jump(Kind kind, std::string_view label) const {
    return {.kind = kind, .location = location_, .text = label};
  }

  void add_array(const Variable* variable, Block& out) {
    Variable* array = arrays_[variable] =
        build_.module.add(Variable{.name = variable->name + "_at",
                                   .type = build_.types.array(variable->type, count_),
                                   .align = variable->align});
    out.push_back(declare(array, nullptr, location_));
  }

  const Expr* element(const Variable* variable, const Type* view, const Expr* position) {
    return build_.module.add(Expr{.op = Op::index,
                                  .type = view,
                                  .operands = {build_.variable(arrays_.at(variable)), position}});
  }

  Builder& build_;
  Function& function_;
  std::size_t count_;
  Location location_;
  const Expr* depth_;
  std::map<const Variable*, Variable*> arrays_;
};

}  // namespace

void roll_recursion(Builder& build, const std::vector<Function*>& depths) {
  std::map<const Function*, std::pair<std::string, Function*>> shapes;
  for (Function* each : depths) shapes[each] = {fingerprint(*each, next_of(*each)), next_of(*each)};
  for (Function* each : depths) {
    const auto& [shape, next] = shapes.at(each);
    std::size_t count = 1;
    Function* after = next;
    for (; after != nullptr && shapes.at(after).first == shape; after = shapes.at(after).second)
      ++count;
    if (count > 1) Roller(build, *each, count).run(after);
  }
}

}  // namespace clkc::opencl
