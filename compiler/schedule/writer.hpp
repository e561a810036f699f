// Writes IR the way one writes C, for the code that schedules put around an item's own.
#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <string>

#include "ir/builder.hpp"

namespace clkc::schedule {

/// An operator converts its right side to the type of its left.
class Value {
 public:
  Value(ir::Builder& build, const ir::Expr* node) : build_(&build), node_(node) {}

  operator const ir::Expr*() const { return node_; }  // NOLINT(google-explicit-constructor)
  const ir::Expr* operator->() const { return node_; }

  [[nodiscard]] Value as(const ir::Type* type) const { return with(build_->cast(type, node_)); }
  [[nodiscard]] Value choose(const ir::Expr* if_true, const ir::Expr* if_false) const {
    return with(build_->select(node_, if_true, if_false));
  }
  [[nodiscard]] Value at_most(auto limit) const {
    return (with(like(limit)) < *this).choose(like(limit), node_);
  }
  [[nodiscard]] Value at_least(auto limit) const {
    return (*this < limit).choose(like(limit), node_);
  }

  /// Of an array or a pointer.
  Value operator[](const ir::Expr* index) const;
  Value operator!() const { return with(build_->unary(ir::Op::logical_not, node_)); }
  Value operator+(auto right) const { return apply(ir::Op::add, right); }
  Value operator-(auto right) const { return apply(ir::Op::subtract, right); }
  Value operator*(auto right) const { return apply(ir::Op::multiply, right); }
  Value operator/(auto right) const { return apply(ir::Op::divide, right); }
  Value operator%(auto right) const { return apply(ir::Op::remainder, right); }
  Value operator<(auto right) const { return apply(ir::Op::less, right); }
  Value operator<=(auto right) const { return apply(ir::Op::less_equal, right); }
  Value operator>(auto right) const { return apply(ir::Op::greater, right); }
  Value operator>=(auto right) const { return apply(ir::Op::greater_equal, right); }
  Value operator&&(auto right) const { return apply(ir::Op::logical_and, right); }
  Value operator||(auto right) const { return apply(ir::Op::logical_or, right); }
  [[nodiscard]] Value equals(auto right) const { return apply(ir::Op::equal, right); }
  [[nodiscard]] Value apply(ir::Op op, auto right) const {
    return with(build_->binary(op, node_, like(right)));
  }

 private:
  [[nodiscard]] Value with(const ir::Expr* node) const { return {*build_, node}; }
  [[nodiscard]] const ir::Expr* like(const ir::Expr* other) const {
    return build_->cast(node_->type, other);
  }
  [[nodiscard]] const ir::Expr* like(std::integral auto number) const {
    return build_->literal(node_->type, number);
  }

  ir::Builder* build_;
  const ir::Expr* node_;
};

class Writer {
 public:
  using Code = std::function<void()>;
  using Iteration = std::function<void(Value counter)>;

  Writer(ir::Builder& build, ir::Location location) : build(build), location_(location) {}

  ir::Builder& build;

  /// What `code` writes, which then goes nowhere else.
  ir::Block block(const Code& code);

  Value of(const ir::Expr* node) { return {build, node}; }
  Value of(ir::Variable* variable) { return of(build.variable(variable)); }
  Value number(std::int64_t value) { return of(build.literal(build.types.i32(), value)); }
  Value builtin(const char* name, const ir::Type* result, std::vector<const ir::Expr*> arguments);
  /// A pointer to the first element.
  Value start_of(Value array);

  void add(ir::Stmt statement) { out_->push_back(std::move(statement)); }
  void add(ir::Block statements);
  Value let(std::string name, const ir::Expr* value);
  Value let(ir::Variable* variable, const ir::Expr* value);
  Value array(std::string name, const ir::Type* element, std::uint64_t count);
  void set(const ir::Expr* target, const ir::Expr* value);
  void run(const ir::Expr* call);
  void run(const char* name, std::vector<const ir::Expr*> arguments = {});
  void when(const ir::Expr* test, const Code& then, const Code& otherwise = {});
  void loop(const ir::Expr* test, const Code& body);

  /// `for (name = first; name < end; name += step)`. The step is 1 if it is null.
  ir::Stmt& count(std::string name, Value first, const ir::Expr* end, ir::LoopKind kind,
                  const Iteration& body, const ir::Expr* step = nullptr);
  ir::Stmt& count(ir::Variable* counter, Value first, const ir::Expr* end, ir::LoopKind kind,
                  const Iteration& body, const ir::Expr* step = nullptr);

  /// One for each work-group, aligned for wide loads. `with_locals` declares them all.
  Value local(std::string name, const ir::Type* type);
  /// The same, but after `end_turn` it gives the earlier ones of that type again.
  Value local_for_turn(std::string name, const ir::Type* type);
  void end_turn() { taken_.clear(); }
  ir::Block with_locals(ir::Block code);

 private:
  ir::Location location_;
  ir::Block* out_ = nullptr;
  ir::Block locals_;
  std::map<const ir::Type*, std::vector<Value>> shared_;
  std::map<const ir::Type*, std::size_t> taken_;  // how many of those, in this turn
};

}  // namespace clkc::schedule
