#include "passes/checks/check_pointers.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <unordered_set>

#include "analysis/capture_names.hpp"
#include "analysis/points_to.hpp"
#include "analysis/usage.hpp"
#include "ir/clone.hpp"
#include "ir/constants.hpp"
#include "ir/member_arrays.hpp"
#include "passes/checks/allocation_check.hpp"
#include "passes/checks/extent_check.hpp"
#include "passes/checks/member_positions.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

using ExtentNumbers = std::set<std::uint32_t>;

/// The parameters that lead into a member array, each with whether that is to its first element.
using MemberParameters = std::map<std::size_t, std::pair<const Variable*, bool>>;

/// A frame's function, with its checks.
struct Checked {
  Function* function = nullptr;
  ExtentNumbers passed = {};  // the callers' variables that its added parameters point to
  std::vector<std::size_t> placed = {};  // the parameters whose positions are added after those
  Reach in_library = {};                 // which a caller in the user's code answers for
};

struct Shared {
  Builder& build;
  Kernel& kernel;
  const PointsTo& analysis;
  std::map<std::pair<const Frame*, MemberParameters>, Checked> frames = {};
  MemberNames members = {};
  std::map<std::vector<std::uintptr_t>, Function*> copies = {};
  bool lacks_extent = false;  // some pointer may also lead to a variable that is no array
};

class FrameChecker {
 public:
  FrameChecker(Shared& shared, const Frame& frame)
      : shared_(shared),
        build_(shared.build),
        frame_(frame),
        copy_(*frame.function),
        members_(build_, shared.analysis, frame, shared.members) {
    own_.insert(copy_.parameters.begin(), copy_.parameters.end());
    in_scope_ = own_;
    for_each_statement(copy_.body, [&](const Stmt& each) { own_.insert(each.variable); });
  }

  Checked run(const MemberParameters& into_members = {}) {
    solution_ = {reinterpret_cast<std::uintptr_t>(frame_.function)};
    std::map<std::size_t, Variable*> positions;
    Block opening;
    for (const auto& [i, given] : into_members) {
      Variable* parameter = copy_.parameters[i];
      const Expr* index = build_.zero(build_.types.i64());
      if (!given.second)
        index = build_.variable(
            positions[i] = build_.module.temporary(index->type, parameter->name + "_index"));
      members_.follow(parameter, build_.variable(parameter), {given.first, index}, opening);
      solution_.insert(solution_.end(), {i, given.first->type->size, given.second ? 1U : 0U});
    }
    check(copy_.body);
    result_.function = frame_.function;
    if (!changed_) return std::move(result_);
    copy_.body.insert(copy_.body.begin(), opening.begin(), opening.end());
    members_.drop_unused(copy_.body);
    for (const std::uint32_t extent : result_.passed) copy_.parameters.push_back(added_[extent]);
    for (const auto& [i, position] : positions) {
      if (!mentions(copy_.body, position)) continue;
      copy_.parameters.push_back(position);
      result_.placed.push_back(i);
    }
    copy_.effects = effects_of(copy_.body);
    Function*& known = shared_.copies[solution_];
    if (known == nullptr) known = build_.module.add(clone(build_, copy_));
    result_.function = known;
    return std::move(result_);
  }

 private:
  /// Null if the variable is out of scope, so that no valid pointer leads into it.
  const Expr* address_of(std::uint32_t extent) {
    Variable* variable = shared_.analysis.extent(extent).variable;
    if (!variable->is_automatic() || in_scope_.contains(variable))
      return build_.address(build_.variable(variable));
    const bool has_no_caller =
        frame_.function == shared_.kernel.item || frame_.function == shared_.kernel.entry;
    if (own_.contains(variable) || has_no_caller) return nullptr;
    if (result_.passed.insert(extent).second) {
      added_[extent] = build_.module.add(Variable{.name = variable->name + "_whole",
                                                  .type = build_.types.pointer(variable->type)});
    }
    return build_.variable(added_[extent]);
  }

  Elements elements_of(std::uint32_t extent) {
    const Argument* range = shared_.analysis.extent(extent).range;
    if (range == nullptr) return {address_of(extent), nullptr};
    const Expr* size = build_.variable(range->size);
    const std::uint64_t terminator = range->type->range->terminated ? 1 : 0;
    return {build_.variable(range->variable),
            build_.binary(Op::add, size, build_.literal(size->type, terminator))};
  }

  void note(const Reach& reach, Location location) {
    (location.in_library ? result_.in_library : shared_.kernel.reaches[location.token]).add(reach);
  }

  /// Gives the pointer's targets.
  std::span<const Target> note_targets(const Expr* pointer, Location location) {
    const auto known = frame_.pointers.find(pointer);
    if (known == frame_.pointers.end()) return {};
    for (const Target& target : known->second.targets) {
      const Variable* extent = shared_.analysis.extent(target.extent).variable;
      const bool is_private = shared_.analysis.is_private(target);
      note(extent != nullptr
               ? Reach{.extents = {extent}}
               : Reach{.has_other_private = is_private, .has_other_memory = !is_private},
           location);
    }
    return known->second.targets;
  }

  [[nodiscard]] bool may_be_hosts(const Expr* pointer) const {
    const auto known = frame_.pointers.find(pointer);
    return shared_.kernel.heap.is_allowed && known != frame_.pointers.end() &&
           std::ranges::any_of(known->second.targets,
                               [&](const Target& each) { return shared_.analysis.is_hosts(each); });
  }

  [[nodiscard]] bool is_hosts(const Expr* root) const {
    return root->op == Op::deref && may_be_hosts(root->operand());
  }

  /// Notes where a variable's pointer came from, before arithmetic can take it somewhere else.
  void keep_origin(const Stmt& statement, const Expr* given, Block& out) {
    Variable* variable = statement.variable;
    if (variable == nullptr || given == nullptr || !may_be_hosts(given) ||
        binds_reference(variable) || !is_only_stepped(*frame_.function, variable))
      return;
    const Expr* origin = origin_of(build_, statement.value, origins_);
    if (same(origin, build_.rewrite(statement.value, true, without_check)) &&
        Usage(frame_.function->body).is_fixed(variable))
      return;
    Variable* kept = build_.module.temporary(origin->type, variable->name + "_origin");
    out.push_back(declare(kept, origin, statement.location));
    origins_[variable] = kept;
    solution_.push_back(reinterpret_cast<std::uintptr_t>(variable));
    changed_ = true;
  }

  /// Null unless the pointer is known to lead into a member array.
  const Expr* used_in_member(const Expr* original, const Expr* pointer, Location location) {
    const bool has_step = original->op == Op::pointer_add;
    const bool is_checked_element = original->op == Op::address &&
                                    original->operand()->op == Op::index &&
                                    original->operand()->operand(1)->op == Op::bounded;
    if (!build_.module.checks_bounds || is_checked_element ||
        has_step != (pointer->op == Op::pointer_add))
      return nullptr;
    const auto base = members_.position_of(has_step ? original->operand() : original);
    if (!base) return nullptr;
    const Expr* checked = members_.checked(pointer, *base, location);
    const bool has_check = !same(checked, pointer) && any_node(checked, is_unproved);
    note({.extents = {base->member}, .has_check = has_check}, location);
    solution_.push_back(reinterpret_cast<std::uintptr_t>(base->member->type));
    changed_ |= has_check;
    return has_check ? checked : pointer;
  }

  /// A pointer that is about to be read or written through.
  const Expr* used(const Expr* original, Location location) {
    if (location.token == 0) location = here_;
    const Expr* pointer = value(original);
    if (const Expr* checked = used_in_member(original, pointer, location)) return checked;
    const std::span<const Target> targets = note_targets(original, location);
    const bool may_stray = std::ranges::any_of(targets, [&](const Target& target) {
      return target.stray != Target::Stray::no && shared_.analysis.extent(target.extent).is_checked;
    });
    const Type* object = original->type->element;
    solution_.push_back(0);
    if (object->is_empty || object->size == 0) return pointer;
    if (may_be_hosts(original)) {
      const Expr* checked = checked_host_pointer(build_, pointer, origins_, location);
      if (checked == pointer) return pointer;
      solution_.push_back(1);
      note({.has_check = true}, location);
      changed_ = true;
      return checked;
    }
    if (!may_stray || !build_.module.checks_bounds) return pointer;
    ExtentNumbers numbers;
    bool is_whole_step = true;
    for (const Target& target : targets) {
      numbers.insert(target.extent);
      is_whole_step &= target.stray != Target::Stray::by_bytes;
    }
    shared_.lacks_extent |= numbers.contains(0);
    if (numbers.contains(0)) return pointer;

    std::vector<Elements> extents;
    for (const std::uint32_t number : numbers) {
      if (const Elements elements = elements_of(number); elements.first != nullptr)
        extents.push_back(elements);
      solution_.push_back(2 * number + (is_whole_step ? 1 : 0));
    }
    if (extents.empty()) return pointer;
    note({.has_check = true}, location);
    changed_ = true;
    return checked_pointer(build_, pointer, extents, is_whole_step, location);
  }

  /// Arithmetic on a pointer to an array's first element has been folded into an index. It may run
  /// on through the arrays around that one.
  const Expr* folded_index(const Expr* array, const Expr* position, Location location) {
    const Expr* whole = outermost_array(array);
    const Expr* first = build_.address(build_.index(array, build_.zero(position->type)));
    const Expr* checked = checked_pointer(build_, build_.pointer_add(first, position),
                                          {{build_.address(whole), nullptr}}, true, location);
    changed_ |= any_node(checked, is_unproved);
    return build_.deref(checked, location);
  }

  /// An element of a flexible array member, which ends with the memory that its struct is in.
  const Expr* flexible_element(const Expr* root, const Expr* element, Location location) {
    const Expr* pointer = build_.address(element);
    changed_ = true;
    if (is_hosts(root))
      return build_.deref(checked_host_pointer(build_, pointer, origins_, here_), here_);
    if (!build_.module.checks_bounds) return element;
    std::vector<Elements> extents;
    if (root->op == Op::variable) extents.push_back({build_.address(root), nullptr});
    for (const Target& target :
         note_targets(root->op == Op::deref ? root->operand() : nullptr, location)) {
      shared_.lacks_extent |= target.extent == 0;
      if (target.extent == 0) return element;
      if (const Elements elements = elements_of(target.extent); elements.first != nullptr)
        extents.push_back(elements);
      solution_.push_back(target.extent);
    }
    if (extents.empty()) return element;
    note({.has_check = true}, location);
    return build_.deref(checked_pointer(build_, pointer, extents, false, location), location);
  }

  /// Whether the pointer can only be null, unset, or read from a union that holds a number. The
  /// access may never run, so it is no error yet.
  bool leads_nowhere(const Expr* access) {
    const auto known = frame_.pointers.find(access->operand());
    const bool is_so = known != frame_.pointers.end() && known->second.targets.empty() &&
                       !access->location.in_library && !access->type->is_empty;
    solution_.push_back(is_so ? 1 : 0);
    return is_so;
  }

  const Expr* failing(const Expr* access) {
    changed_ = true;
    const Expr* none = build_.zero(build_.types.u64());
    return build_.pointer_add(value(access->operand()),
                              build_.bounded(none, none, access->location));
  }

  const Expr* place(const Expr* node, bool is_used) {
    if (node->op == Op::deref) {
      if (is_used && leads_nowhere(node)) return build_.refold(node, {failing(node)});
      return build_.refold(
          node, {is_used ? used(node->operand(), node->location) : value(node->operand())});
    }
    if (!node->is_part()) return node->op == Op::variable ? node : value(node);
    const Expr* whole = place(node->operand(), is_used);
    if (node->op == Op::member) return build_.refold(node, {whole});
    const Expr* position = value(node->operand(1));
    const Location location = node->location.token != 0 ? node->location : here_;
    if (is_used && whole->type->count == 0 && (is_hosts(root_of(node)) || !location.in_library))
      return flexible_element(root_of(node), build_.refold(node, {whole, position}), location);
    const bool needs_check = is_used && build_.module.checks_bounds &&
                             position->op != Op::bounded && !node->location.in_library &&
                             largest_value(position) >= whole->type->count &&
                             whole->type->count > 0 && is_place(whole) && is_users_array(whole);
    if (!needs_check) return build_.refold(node, {whole, position});
    if (Variable* root = root_of(whole)->variable; root != nullptr && is_plain_array(root->type))
      note({.extents = {root}, .has_check = true}, node->location);
    if (const Expr* member = member_array_of(node))
      note({.extents = {members_.extent_of(member)}, .has_check = true}, node->location);
    return folded_index(whole, position, node->location);
  }

  const Expr* call(const Expr* node, const Function* callee) {
    const std::size_t first = node->operands.size() - callee->parameters.size();
    std::vector<const Expr*> arguments;
    std::map<std::size_t, const Expr*> positions;
    MemberParameters into_members;
    for (std::size_t i = 0; i < callee->parameters.size(); ++i) {
      const Expr* argument = node->operand(first + i);
      const Variable* parameter = callee->parameters[i];
      arguments.push_back(binds_reference(parameter) ? used(argument, node->location)
                                                     : value(argument));
      const bool may_move = argument->type == parameter->type && !binds_reference(parameter);
      if (const auto position = may_move ? members_.position_of(argument) : std::nullopt) {
        into_members[i] = {position->member, position->index->is_literal(0)};
        positions[i] = position->index;
        if (callee->location.in_library) note({.extents = {position->member}}, node->location);
      } else if (callee->location.in_library) {
        note_targets(argument, node->location);
      }
      if (first > 0) arguments.back() = build_.cast(parameter->type, arguments.back());
    }
    const auto site = frame_.calls.find({node, callee});
    if (site == frame_.calls.end()) return nullptr;  // recursion, which is refused later
    const Frame* frame = site->second.frame;
    const auto [entry, is_new] =
        shared_.frames.try_emplace({frame, into_members}, Checked{frame->function});
    if (is_new) entry->second = FrameChecker(shared_, *frame).run(into_members);
    const Checked& checked = entry->second;
    for (const std::uint32_t extent : checked.passed) {
      const Expr* address = address_of(extent);
      const Type* type = checked.function->parameters[arguments.size()]->type;
      arguments.push_back(address != nullptr ? address : build_.zero(type));
    }
    for (const std::size_t i : checked.placed) arguments.push_back(positions[i]);
    note(checked.in_library, node->location);
    solution_.push_back(reinterpret_cast<std::uintptr_t>(checked.function));
    if (checked.function == callee &&
        std::ranges::equal(arguments.begin(), arguments.end(),
                           node->operands.begin() + static_cast<std::ptrdiff_t>(first),
                           node->operands.end()))
      return nullptr;
    changed_ = true;
    return build_.call(checked.function, std::move(arguments), node->location);
  }

  const Expr* value(const Expr* node) {
    if (node == nullptr) return nullptr;
    if (node->is_part() || node->op == Op::deref) return place(node, true);
    if (node->op == Op::address) return build_.refold(node, {place(node->operand(), false)});
    if (node->op == Op::call) {
      const Expr* checked = call(node, node->callee);
      return checked != nullptr ? checked : node;
    }
    std::vector<const Expr*> operands = node->operands;
    for (const Expr*& operand : operands) {
      operand = node->op == Op::builtin && operand->type->is_pointer()
                    ? used(operand, node->location)
                    : value(operand);
    }
    return build_.with_operands(node, std::move(operands));
  }

  /// A call through a pointer goes to the checked copy of whichever function that is.
  void dispatch(const Stmt& statement, Block& out) {
    const Expr* node = statement.value;
    const auto running = [&](const Expr* called) {
      if (statement.variable == nullptr) {
        Stmt copy = statement;
        copy.value = called;
        return copy;
      }
      return assign(build_.variable(statement.variable),
                    build_.cast(statement.variable->type, called), statement.location);
    };
    Stmt chain = running(value(node));
    for (Function* callee : frame_.callees.at(node)) {
      const Expr* direct = call(node, callee);
      if (direct == nullptr) continue;
      const Expr* address = build_.module.add(
          Expr{.op = Op::function_address, .type = node->operand()->type, .callee = callee});
      chain = if_then(build_.binary(Op::equal, value(node->operand()), address), {running(direct)},
                      {std::move(chain)}, statement.location);
    }
    if (statement.variable != nullptr) {
      if (!chain.is(Kind::if_))
        return out.push_back(declare(statement.variable, chain.value, statement.location));
      out.push_back(declare(statement.variable, nullptr, statement.location));
    }
    out.push_back(std::move(chain));
  }

  void check_statements(Block& block) {
    Block out;
    out.reserve(block.size());
    for (Stmt& statement : block) {
      here_ = statement.location;
      const Expr* given = statement.value;
      const Variable* declared = statement.variable;
      if (given != nullptr && given->op == Op::indirect_call) {
        dispatch(statement, out);
      } else {
        const bool binds = declared != nullptr && given != nullptr && binds_reference(declared);
        statement.value = binds ? used(given, here_) : value(given);
        statement.target = value(statement.target);
        keep_origin(statement, given, out);
        if (const auto position = declared != nullptr && given != nullptr
                                      ? members_.position_of(given)
                                      : std::nullopt)
          members_.follow(declared, given, *position, out);
        check_statements(statement.head);
        check(statement.body);
        check(statement.other);
        leave(statement.head);
        out.push_back(std::move(statement));
      }
      in_scope_.insert(declared);
    }
    block = std::move(out);
  }

  void leave(const Block& block) {
    for (const Stmt& each : block) in_scope_.erase(each.variable);
  }

  void check(Block& block) {
    check_statements(block);
    leave(block);
  }

  Shared& shared_;
  Builder& build_;
  const Frame& frame_;
  Function copy_;
  MemberPositions members_;
  Checked result_;
  std::unordered_set<const Variable*> own_;
  std::unordered_set<const Variable*> in_scope_;
  std::map<std::uint32_t, Variable*> added_;
  Origins origins_;
  std::vector<std::uintptr_t> solution_;  // every answer that shaped the copy
  Location here_;
  bool changed_ = false;
};

/// Whether the variable is zero just when a captured pointer is null.
bool tells_null(const Kernel& kernel, const Variable* size) {
  return std::ranges::any_of(kernel.arguments, [&](const Argument& each) {
    if (each.kind == Argument::Kind::range)
      return each.size == size && each.type->range->is_one_object;
    return each.variable == size && each.variable->name.ends_with(address_suffix);
  });
}

/// Kernels share their messages, so a token must not stand for the check of an index in any.
void find_null_checks(Module& module) {
  std::set<std::uint32_t> of_indexes;
  for (Kernel& kernel : module.kernels) {
    for (const Function* function : reachable_functions({kernel.entry})) {
      for_each_node(function->body, [&](const Expr* node) {
        if (node->op != Op::bounded) return;
        const bool counts_objects =
            node->operands.size() == 2 || node->operand(2)->op == Op::pointer_difference;
        const bool is_of_null =
            counts_objects && node->operand()->is_literal(0) &&
            (node->operand(1)->is_literal(0) || tells_null(kernel, node->operand(1)->variable));
        (is_of_null ? kernel.null_checks : of_indexes).insert(node->location.token);
      });
    }
  }
  for (Kernel& kernel : module.kernels)
    std::erase_if(kernel.null_checks,
                  [&](std::uint32_t each) { return of_indexes.contains(each); });
}

}  // namespace

void check_pointers(Builder& build, Kernel& kernel) {
  // A device must know that it has what a pointer of the host's leads to.
  if (!build.module.checks_bounds && !kernel.heap.is_used) return;
  // Telling all variables apart makes many more frames, and few kernels need it.
  for (const Tracing tracing : {Tracing::extents_of_arrays, Tracing::all_extents}) {
    PointsTo analysis(kernel, build.module.strict_aliasing, tracing);
    Shared shared{build, kernel, analysis};
    kernel.reaches.clear();
    Function* entry = FrameChecker(shared, analysis.entry()).run().function;
    if (shared.lacks_extent && tracing != Tracing::all_extents) continue;
    kernel.entry = entry;
    kernel.item = entry->body.back().value->callee;
    break;
  }
  // `rows[r][i]` has one token for both of its pointers, and the outer may be used only by a
  // caller.
  for (auto& [token, reach] : kernel.reaches) reach.has_other_memory |= kernel.heap.is_used;
  if (&kernel == &build.module.kernels.back()) find_null_checks(build.module);
}

}  // namespace clkc::passes
