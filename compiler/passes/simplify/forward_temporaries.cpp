#include "passes/simplify/forward_temporaries.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::uint32_t deepest_forwarded = 32;
constexpr std::uint32_t heaviest_repeated = 16;
constexpr int search_budget = 4000;  // nodes looked at for one temporary; it keeps the pass linear

/// Whether repeating the expression costs neither work nor the reader's patience.
bool is_cheap(const Expr* value) {
  const bool chooses_address = value->op == Op::select && value->type->is_pointer();
  if (value->weight > (chooses_address ? 2 : 1) * heaviest_repeated) return false;
  return chooses_address || !any_node(value, [](const Expr* node) {
           return node->is_binary() || node->op == Op::select || node->op == Op::call ||
                  (node->op == Op::builtin && !node->builtin->name.starts_with("get_"));
         });
}

/// That of a range-based `for`, which can take the place and the name of the loop's reference.
bool is_iterator(const Expr* value) {
  return value->op == Op::variable && value->variable->loop_scoped && value->variable->temporary;
}

/// As a view does that holds a `[&]` lambda.
bool holds_address(const Expr* value) {
  return value->op == Op::aggregate && std::ranges::any_of(value->operands, [](const Expr* part) {
           return holds_address(part) ||
                  (part->op == Op::address && is_constant_path(part->operand()) &&
                   part->operand()->type->is_number());
         });
}

/// What an expression reads that could change.
struct Inputs {
  std::vector<const Variable*> variables;
  bool pointed_to = false;  // something behind a pointer
  bool memory = false;      // that, or a variable that a pointer could reach

  Inputs(const Expr* value, const Usage& usage) {
    for_each_access(value, Access::read, [&](const Expr* place, Access access) {
      const Variable* variable = root_of(place)->variable;
      if (access != Access::read || (variable != nullptr && usage.is_fixed(variable))) return;
      if (variable != nullptr) variables.push_back(variable);
      pointed_to |= variable == nullptr;
      memory |= variable != nullptr && usage.is_memory(variable);
    });
    pointed_to |= any_node(value, [](const Expr* node) {
      return node->op == Op::call && node->callee->effects.reads_memory;
    });
    memory |= pointed_to;
  }

  [[nodiscard]] bool none() const { return variables.empty() && !memory; }
};

/// Looks for all uses of a temporary before anything that changes its inputs.
class UseSearch {
 public:
  UseSearch(const Variable* temporary, const Inputs& inputs, const Usage& usage, bool may_repeat)
      : temporary_(temporary),
        inputs_(inputs),
        usage_(usage),
        may_repeat_(may_repeat),
        missing_(usage.of(temporary).reads) {}

  bool finds_all(std::span<const Stmt> statements) {
    search(statements);
    return missing_ == 0 && !failed_;
  }

 private:
  [[nodiscard]] bool changes_inputs(const Stmt& statement) const {
    if (statement.is(Kind::label) || statement.is(Kind::case_)) return !inputs_.none();
    const Expr* value = statement.value;
    if (value != nullptr && inputs_.memory && has_side_effects(value) &&
        (value->op != Op::call || value->callee->effects.writes_memory)) {
      return true;
    }
    if (statement.target == nullptr) return false;
    const Variable* written = root_of(statement.target)->variable;
    if (written == nullptr) return inputs_.memory;
    return std::ranges::count(inputs_.variables, written) > 0 ||
           (inputs_.pointed_to && usage_.is_memory(written));
  }

  void count_uses(const Expr* expression) {
    for_each_node(expression, [&](const Expr* node) {
      --budget_;
      if (node->variable != temporary_) return;
      --missing_;
      failed_ |= changed_ || (loops_ > 0 && !may_repeat_);
    });
  }

  void search(std::span<const Stmt> statements) {
    for (const Stmt& statement : statements) {
      failed_ |= --budget_ < 0;
      if (failed_ || (loops_ == 0 && missing_ == 0)) return;
      count_uses(statement.value);
      count_uses(statement.target);
      changed_ |= changes_inputs(statement);
      if (statement.is(Kind::loop)) {
        const int missing_before = missing_;
        ++loops_;
        for (const Block* part : {&statement.head, &statement.body, &statement.other})
          search(*part);
        --loops_;
        failed_ |= changed_ && missing_ != missing_before;
      } else {
        const bool changed_before = changed_;
        search(statement.body);
        const bool changed_in_body = std::exchange(changed_, changed_before);
        search(statement.other);
        changed_ |= changed_in_body;
      }
    }
  }

  const Variable* temporary_;
  const Inputs& inputs_;
  const Usage& usage_;
  bool may_repeat_;
  int missing_;
  int budget_ = search_budget;
  int loops_ = 0;
  bool changed_ = false;
  bool failed_ = false;
};

class Forwarder {
 public:
  Forwarder(Builder& build, const Function& function, Calls calls)
      : build_(build), usage_(function.body), calls_(calls) {}

  bool run(Block& body) {
    forward(body);
    return !values_.empty();
  }

 private:
  void forward(Block& block) {
    Block out;
    out.reserve(block.size());
    for (std::size_t i = 0; i < block.size(); ++i) {
      Stmt& statement = block[i];
      build_.rewrite(statement, [&](const Expr* node, bool) {
        const auto found = node->variable != nullptr ? values_.find(node->variable) : values_.end();
        return found != values_.end() ? found->second : node;
      });
      for (Block* nested : {&statement.head, &statement.body, &statement.other}) forward(*nested);
      if (!is_candidate(statement) || !replace(statement, std::span(block).subspan(i + 1), out)) {
        out.push_back(std::move(statement));
      }
    }
    block = std::move(out);
  }

  [[nodiscard]] bool is_candidate(const Stmt& statement) const {
    if (!statement.is(Kind::declare) || statement.value == nullptr) return false;
    const Variable* variable = statement.variable;
    // The user's own reference goes too, if it only renames a variable or a member of one.
    const bool renames =
        variable->is_reference &&
        (is_iterator(statement.value) ||
         (statement.value->op == Op::address && is_constant_path(statement.value->operand())));
    const bool hides_numbers = variable->type->in_library && holds_address(statement.value) &&
                               usage_.of(variable).whole_reads == 0;
    return (variable->temporary || renames || hides_numbers) && usage_.is_fixed(variable) &&
           usage_.of(variable).reads > 0;
  }

  /// A call with effects may move into the next statement, if that does nothing else first.
  [[nodiscard]] bool takes_call(const Stmt& next, const Variable* result) const {
    const bool is_simple = next.is(Kind::declare) || next.is(Kind::return_) ||
                           (next.is(Kind::assign) && next.target->op == Op::variable &&
                            next.target->variable->is_automatic());
    return is_simple && next.value != nullptr && next.value->variable == result &&
           usage_.of(result).reads == 1;
  }

  bool replace(const Stmt& declaration, std::span<const Stmt> rest, Block& out) {
    const Variable* variable = declaration.variable;
    const Expr* value = declaration.value;
    const Uses uses = usage_.of(variable);
    // A part that shares its padding is reached through its address, which a value lacks.
    if (!is_place(value) && uses.whole_reads < uses.reads &&
        has_overlaid_data(variable->type, true))
      return false;
    if (value->op == Op::call || has_side_effects(value)) {
      const bool only_renames = !rest.empty() && rest.front().is(Kind::declare);
      if (calls_ == Calls::stay || has_side_effects(value)) {
        if (rest.empty() || !takes_call(rest.front(), variable) ||
            (calls_ == Calls::stay && !only_renames))
          return false;
        if (Variable* next = rest.front().variable; next != nullptr && next->is_anonymous) {
          next->name = variable->name;
          next->is_anonymous = variable->is_anonymous;
        }
        values_[variable] = value;
        return true;
      }
    }
    if (value->depth > deepest_forwarded) return false;
    const bool is_constant_array =
        variable->type->is_array() && uses.whole_reads > 0 && !is_place(value);
    if (is_constant_array && uses.reads > 1) return false;

    const bool may_repeat =
        is_cheap(value) && !is_constant_array &&
        (value->op != Op::aggregate || uses.whole_reads <= 1 || value->type->range);
    const Inputs inputs(value, usage_);
    if ((may_repeat && inputs.none()) ||
        ((may_repeat || uses.reads == 1) &&
         UseSearch(variable, inputs, usage_, may_repeat).finds_all(rest))) {
      if (!variable->temporary && is_iterator(value)) {
        value->variable->name = variable->name;
        value->variable->temporary = false;
      }
      values_[variable] = value;
      return true;
    }
    if (value->op != Op::aggregate || uses.whole_reads > 0) return false;
    split(declaration, out);
    return true;
  }

  /// Gives each part of an aggregate a temporary of its own.
  void split(const Stmt& declaration, Block& out) {
    const Expr* value = declaration.value;
    std::vector<const Expr*> parts = value->operands;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (parts[i]->is_literal() || parts[i]->op == Op::zero) continue;
      const bool has_names = value->type->is_record() && !value->type->is_union;
      Variable* part = build_.module.anonymous(
          parts[i]->type, has_names ? value->type->fields[i].name : declaration.variable->name);
      out.push_back(declare(part, parts[i], declaration.location));
      parts[i] = build_.variable(part);
    }
    values_[declaration.variable] = build_.with_operands(value, std::move(parts));
  }

  Builder& build_;
  Usage usage_;
  Calls calls_;
  std::unordered_map<const Variable*, const Expr*> values_;
};

}  // namespace

bool forward_temporaries(Builder& build, Function& function, Calls calls) {
  return Forwarder(build, function, calls).run(function.body);
}

}  // namespace clkc::passes
