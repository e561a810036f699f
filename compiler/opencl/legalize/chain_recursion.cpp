#include "opencl/legalize/chain_recursion.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "opencl/legalize/roll_recursion.hpp"

namespace clkc::opencl {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

using Members = std::vector<const Function*>;

/// The functions of one depth, as one. Its parameters say which to run, hold the arguments of any,
/// and point to a result of each type.
struct Depth {
  Members members;
  Function* merged = nullptr;
  std::vector<const Type*> arguments = {};
  std::vector<const Type*> results = {};

  /// Each takes the first unused place of its type.
  [[nodiscard]] std::vector<std::size_t> places_of(const Function& member) const {
    std::vector<std::size_t> places;
    for (const Variable* parameter : member.parameters) {
      std::size_t place = 0;
      while (place < arguments.size() &&
             (arguments[place] != parameter->type || std::ranges::count(places, place) != 0))
        ++place;
      places.push_back(place);
    }
    return places;
  }
};

template <class Range, class Value>
std::size_t position_in(const Range& range, const Value& value) {
  return std::ranges::find(range, value) - range.begin();
}

/// The variables through which one function calls a depth.
class Caller {
 public:
  Caller(Builder& build, const Depth& callee, Block& declarations, Location location)
      : build_(build), callee_(callee), location_(location) {
    const auto local = [&](const char* name, const Type* type) {
      Variable* variable = build.module.add(Variable{.name = name, .type = type});
      declarations.push_back(declare(variable, build.zero(type), location));
      return build.variable(variable);
    };
    which_ = local("callee", build.types.i32());
    for (const Type* type : callee.arguments) arguments_.push_back(local("argument", type));
    for (const Type* type : callee.results) results_.push_back(local("returned", type));
  }

  void prepare(const Function& member, const std::vector<const Expr*>& given, Block& out) const {
    const std::vector<std::size_t> places = callee_.places_of(member);
    for (std::size_t i = 0; i < given.size(); ++i)
      out.push_back(assign(arguments_[places[i]], given[i], location_));
    out.push_back(assign(
        which_, build_.literal(which_->type, position_in(callee_.members, &member)), location_));
  }

  [[nodiscard]] Stmt call() const {
    std::vector<const Expr*> given = {which_};
    given.insert(given.end(), arguments_.begin(), arguments_.end());
    for (const Expr* result : results_) {
      given.push_back(
          build_.module.add(Expr{.op = Op::address,
                                 .type = build_.types.pointer(result->type, Space::private_),
                                 .operands = {result}}));
    }
    return {.kind = Kind::evaluate,
            .location = location_,
            .value = build_.call(callee_.merged, std::move(given), location_)};
  }

  [[nodiscard]] const Expr* result_of(const Function& member) const {
    return member.result->is_void() ? nullptr
                                    : results_[position_in(callee_.results, member.result)];
  }

 private:
  Builder& build_;
  const Depth& callee_;
  Location location_;
  const Expr* which_ = nullptr;
  std::vector<const Expr*> arguments_;
  std::vector<const Expr*> results_;
};

class Chains {
 public:
  explicit Chains(Builder& build) : build_(build) {}

  void run() {
    const std::vector<Function*> functions = build_.module.functions();
    find_cycles(functions);
    std::vector<Function*> starts;
    for (const Function* caller : functions) {
      for_each_statement(caller->body, [&](const Stmt& statement) {
        for (const Expr* part : {statement.value, statement.target}) {
          for_each_node(part, [&](const Expr* node) {
            const bool starts_chain = node->op == Op::call && node->callee->is_recursive &&
                                      (node != statement.value || !goes_deeper(*caller, statement));
            if (starts_chain && std::ranges::count(starts, node->callee) == 0)
              starts.push_back(node->callee);
          });
        }
      });
    }
    for (const Function* start : starts) depth_of({start});
    for (Function* start : starts) forward(*start);
    std::vector<Function*> merged;
    merged.reserve(depths_.size());
    for (const auto& [members, depth] : depths_) merged.push_back(depth.merged);
    roll_recursion(build_, merged);
  }

 private:
  /// Copies of one function have its place in the source.
  void find_cycles(const std::vector<Function*>& functions) {
    for (const Function* caller : functions) {
      for_each_node(caller->body, [&](const Expr* node) {
        if (caller->is_recursive && node->op == Op::call && node->callee->is_recursive)
          reaches_[caller->location.token].insert(node->callee->location.token);
      });
    }
    for (const auto& [via, onward] : reaches_) {
      for (auto& [from, reached] : reaches_) {
        if (from != via && reached.contains(via)) reached.insert(onward.begin(), onward.end());
      }
    }
  }

  bool goes_deeper(const Function& caller, const Stmt& statement) {
    const Expr* call = statement.value;
    return caller.is_recursive && call != nullptr && call->op == Op::call &&
           call->callee->is_recursive &&
           reaches_[call->callee->location.token].contains(caller.location.token) &&
           (statement.is(Kind::declare) || statement.is(Kind::assign) ||
            statement.is(Kind::evaluate));
  }

  Members callees_of(const Function& caller) {
    Members callees;
    for_each_statement(caller.body, [&](const Stmt& statement) {
      if (goes_deeper(caller, statement)) callees.push_back(statement.value->callee);
    });
    return callees;
  }

  const Depth& depth_of(const Members& members) {
    const auto [entry, is_new] =
        depths_.try_emplace({members.begin(), members.end()}, Depth{members});
    Depth& depth = entry->second;
    if (!is_new) return depth;
    const Function& first = *members.front();
    Function& merged =
        *(depth.merged = build_.module.add(Function{.name = first.name + "_depth",
                                                    .display_name = first.display_name,
                                                    .location = first.location,
                                                    .result = build_.types.void_type(),
                                                    .is_recursive = true}));
    const auto parameter = [&](const std::string& name, const Type* type) {
      merged.parameters.push_back(build_.module.add(Variable{.name = name, .type = type}));
    };
    parameter("which", build_.types.i32());
    Members next;
    for (const Function* member : members) {
      for (std::size_t i = 0; i < member->parameters.size(); ++i) {
        if (depth.places_of(*member)[i] < depth.arguments.size()) continue;
        parameter(member->parameters[i]->name,
                  depth.arguments.emplace_back(member->parameters[i]->type));
      }
      if (!member->result->is_void() && std::ranges::count(depth.results, member->result) == 0)
        depth.results.push_back(member->result);
      for (const Function* callee : callees_of(*member)) {
        if (std::ranges::count(next, callee) == 0) next.push_back(callee);
      }
      merged.effects.synchronises |= member->effects.synchronises;
    }
    for (const Type* type : depth.results)
      parameter("result", build_.types.pointer(type, Space::private_));
    std::ranges::stable_sort(next, {}, [](const Function* each) { return each->location.token; });
    write_body(depth, next.empty() ? nullptr : &depth_of(next));
    return depth;
  }

  struct Writing {
    Block declarations = {};
    std::optional<Caller> caller = {};
    const Expr* resume = nullptr;
    std::size_t calls = 0;
  };

  Stmt jump(Kind kind, std::string_view label, Location location) {
    return {.kind = kind, .location = location, .text = build_.module.keep(std::string(label))};
  }

  void write_body(const Depth& depth, const Depth* next) {
    Function& merged = *depth.merged;
    const Location location = merged.location;
    const auto is = [&](const Expr* number, std::size_t value) {
      return build_.binary(Op::equal, number, build_.literal(number->type, value));
    };
    Writing writing;
    if (next != nullptr) {
      writing.caller.emplace(build_, *next, writing.declarations, location);
      Variable* resume = build_.module.add(Variable{.name = "resume", .type = build_.types.i32()});
      writing.declarations.push_back(declare(resume, build_.zero(resume->type), location));
      writing.resume = build_.variable(resume);
    }
    Block body;
    for (std::size_t i = 0; i < depth.members.size(); ++i) {
      Block own = member_body(depth, i);
      share_calls(*depth.members[i], own, writing);
      body.push_back(
          if_then(is(build_.variable(merged.parameters.front()), i), std::move(own), {}, location));
    }
    if (next != nullptr) {
      body.push_back({.kind = Kind::return_, .location = location});
      body.push_back(jump(Kind::label, deeper_label, location));
      body.push_back(writing.caller->call());
      for (std::size_t i = 0; i < writing.calls; ++i)
        body.push_back(if_then(is(writing.resume, i),
                               {jump(Kind::goto_, "back_" + std::to_string(i), location)}, {},
                               location));
    }
    merged.body = std::move(writing.declarations);
    std::ranges::move(body, std::back_inserter(merged.body));
  }

  Block member_body(const Depth& depth, std::size_t number) {
    Function copy = clone(build_, *depth.members[number]);
    const std::vector<Variable*>& parameters = depth.merged->parameters;
    const std::vector<std::size_t> places = depth.places_of(copy);
    build_.rewrite(copy.body, [&](const Expr* node, bool) {
      const std::size_t position = position_in(copy.parameters, node->variable);
      return position < places.size() ? build_.variable(parameters[1 + places[position]]) : node;
    });
    for_each_block(copy.body, [&](Block& block) {
      Block out;
      for (Stmt& each : block) {
        if (each.is(Kind::label) || each.is(Kind::goto_))
          each.text = build_.module.keep(std::string(each.text) + "_in_" + std::to_string(number));
        if (each.is(Kind::return_) && each.value != nullptr) {
          Variable* result =
              parameters[1 + depth.arguments.size() + position_in(depth.results, copy.result)];
          out.push_back(assign(build_.deref(build_.variable(result)),
                               std::exchange(each.value, nullptr), each.location));
        }
        out.push_back(std::move(each));
      }
      block = std::move(out);
    });
    return std::move(copy.body);
  }

  /// C cannot assign arrays.
  void store(const Expr* target, const Expr* value, Location location, Block& out) {
    if (!target->type->is_array()) return out.push_back(assign(target, value, location));
    Variable* source = build_.module.add(Variable{.name = "initial", .type = target->type});
    Variable* counter =
        build_.module.add(Variable{.name = "k", .type = build_.types.i32(), .loop_scoped = true});
    const Expr* position = build_.variable(counter);
    const auto number = [&](std::uint64_t count) { return build_.literal(position->type, count); };
    if (!is_place(value))
      out.push_back(declare(source, std::exchange(value, build_.variable(source)), location));
    Block each;
    store(build_.index(target, position), build_.index(value, position), location, each);
    out.push_back(declare(counter, number(0), location));
    out.push_back(loop_while(
        build_.binary(Op::less, position, number(target->type->count)), std::move(each),
        {assign(position, build_.binary(Op::add, position, number(1)), location)}, location));
  }

  /// A jump out of a block ends its variables, so those of blocks with calls move to the top.
  void share_calls(const Function& member, Block& block, Writing& writing, bool is_left = false) {
    const auto is_call = [&](const Stmt& each) { return goes_deeper(member, each); };
    if (!is_left && !any_statement(block, is_call)) return;
    Block out;
    for (Stmt& statement : block) {
      const Location location = statement.location;
      share_calls(
          member, statement.head, writing,
          any_statement(statement.body, is_call) || any_statement(statement.other, is_call));
      share_calls(member, statement.body, writing);
      share_calls(member, statement.other, writing);
      if (is_call(statement)) {
        const Function& callee = *statement.value->callee;
        writing.caller->prepare(callee, statement.value->operands, out);
        out.push_back(
            assign(writing.resume, build_.literal(writing.resume->type, writing.calls), location));
        out.push_back(jump(Kind::goto_, deeper_label, location));
        out.push_back(jump(Kind::label, "back_" + std::to_string(writing.calls++), location));
        if (statement.is(Kind::evaluate)) continue;
        statement.value = writing.caller->result_of(callee);
      }
      if (!statement.is(Kind::declare)) {
        out.push_back(std::move(statement));
        continue;
      }
      statement.variable->loop_scoped = statement.variable->temporary = false;
      writing.declarations.push_back(declare(statement.variable, nullptr, location));
      if (statement.value != nullptr)
        store(build_.variable(statement.variable), statement.value, location, out);
    }
    block = std::move(out);
  }

  void forward(Function& start) {
    Block body;
    const Caller caller(build_, depth_of({&start}), body, start.location);
    std::vector<const Expr*> given;
    given.reserve(start.parameters.size());
    for (Variable* parameter : start.parameters) given.push_back(build_.variable(parameter));
    caller.prepare(start, given, body);
    body.push_back(caller.call());
    body.push_back(
        {.kind = Kind::return_, .location = start.location, .value = caller.result_of(start)});
    start.body = std::move(body);
  }

  Builder& build_;
  std::map<std::uint32_t, std::set<std::uint32_t>> reaches_;
  std::map<std::set<const Function*>, Depth> depths_;
};

}  // namespace

void chain_recursion(Builder& build) { Chains(build).run(); }

}  // namespace clkc::opencl
