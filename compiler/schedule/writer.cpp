#include "schedule/writer.hpp"

#include <algorithm>
#include <utility>

namespace clkc::schedule {

using namespace ir;

Value Value::operator[](const Expr* index) const {
  if (node_->type->is_array()) return with(build_->index(node_, index));
  return with(build_->deref(build_->pointer_add(node_, index)));
}

Block Writer::block(const Code& code) {
  Block written;
  Block* const outer = std::exchange(out_, &written);
  if (code) code();
  out_ = outer;
  return written;
}

Value Writer::builtin(const char* name, const Type* result, std::vector<const Expr*> arguments) {
  return of(build.builtin(name, result, std::move(arguments)));
}

Value Writer::start_of(Value array) {
  const Expr* first = array[number(0)];
  return of(build.module.add(Expr{.op = Op::address,
                                  .type = build.types.pointer(first->type, array->variable->space),
                                  .operands = {first}}));
}

void Writer::add(Block statements) { std::ranges::move(statements, std::back_inserter(*out_)); }

Value Writer::let(std::string name, const Expr* value) {
  return let(build.module.add(Variable{.name = std::move(name), .type = value->type}), value);
}

Value Writer::let(Variable* variable, const Expr* value) {
  add(declare(variable, value != nullptr ? build.cast(variable->type, value) : nullptr, location_));
  return of(variable);
}

Value Writer::array(std::string name, const Type* element, std::uint64_t count) {
  return let(build.module.add(
                 Variable{.name = std::move(name), .type = build.types.array(element, count)}),
             nullptr);
}

void Writer::set(const Expr* target, const Expr* value) {
  add(assign(target, build.cast(target->type, value), location_));
}

void Writer::run(const Expr* call) {
  add({.kind = Stmt::Kind::evaluate, .location = location_, .value = call});
}

void Writer::run(const char* name, std::vector<const Expr*> arguments) {
  run(builtin(name, build.types.void_type(), std::move(arguments)));
}

void Writer::when(const Expr* test, const Code& then, const Code& otherwise) {
  if (test->is_literal()) return add(block(test->bits != 0 ? then : otherwise));
  Block body = block(then);
  add(if_then(test, std::move(body), block(otherwise), location_));
}

void Writer::loop(const Expr* test, const Code& body) {
  add(loop_while(test, block(body), {}, location_));
}

Stmt& Writer::count(std::string name, Value first, const Expr* end, LoopKind kind,
                    const Iteration& body, const Expr* step) {
  return count(build.module.add(Variable{.name = std::move(name), .type = first->type}), first, end,
               kind, body, step);
}

Stmt& Writer::count(Variable* counter, Value first, const Expr* end, LoopKind kind,
                    const Iteration& body, const Expr* step) {
  counter->loop_scoped = true;
  const Value value = let(counter, first);
  const Value next = step != nullptr ? value + step : value + 1;
  Stmt made = loop_while(value < end, block([&] { body(value); }), {assign(value, next, location_)},
                         location_);
  made.loop_kind = kind;
  return out_->emplace_back(std::move(made));
}

Value Writer::local(std::string name, const Type* type) {
  constexpr std::uint64_t widest_load = 16;
  Variable* variable = build.module.add(Variable{.name = std::move(name),
                                                 .type = type,
                                                 .storage = Variable::Storage::group,
                                                 .space = Space::local,
                                                 .align = type->is_array() ? widest_load : 0});
  locals_.push_back(declare(variable, nullptr, location_));
  return of(variable);
}

Value Writer::local_for_turn(std::string name, const Type* type) {
  std::vector<Value>& all = shared_[type];
  const std::size_t position = taken_[type]++;
  if (position == all.size()) all.push_back(local(std::move(name), type));
  return all[position];
}

Block Writer::with_locals(Block code) {
  code.insert(code.begin(), locals_.begin(), locals_.end());
  return code;
}

}  // namespace clkc::schedule
