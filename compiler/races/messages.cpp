#include "races/messages.hpp"

namespace clkc::races {

using ir::Diagnostic;

namespace {

constexpr const char* barrier_advice =
    "put a barrier() between the two accesses, or use clk::atomic_ref for both";

std::string joined(const Witness::Indexes& numbers, const char* separator) {
  std::string text;
  for (const std::int64_t number : numbers)
    text += (text.empty() ? "" : separator) + std::to_string(number);
  return text;
}

std::string item_name(const Witness::Indexes& indexes) {
  return indexes.size() == 1 ? joined(indexes, "") : "(" + joined(indexes, ", ") + ")";
}

std::string example_launch(const Witness& witness) {
  if (witness.has_pivot) return ", if the captured index picks that element";
  return witness.extent.empty() ? "" : ", in a launch of say " + joined(witness.extent, " x ");
}

void advise_atomic(const ir::Module& module, const Access& write, Diagnostic& diagnostic) {
  diagnostic.advice =
      "use clk::atomic_ref, give each item an element of its own, or vouch for the access with "
      "clk::race_free";
  const auto fix = module.atomic_fixes.find(write.location.token);
  if (fix != module.atomic_fixes.end() && !(write.is_update && fix->second.only_stores))
    diagnostic.fix = fix->second.edit;
}

}  // namespace

bool is_local(const Access& access) {
  const ir::Variable* object = access.place.object;
  return object->space == ir::Space::local || object->type->space == ir::Space::local;
}

Diagnostic describe_race(const ir::Module& module, const Access& write, const Access& other,
                         const Witness& witness, bool is_certain) {
  const std::string name = "'" + write.name + "'";
  const std::string first = item_name(witness.items[0]);
  const std::string second = item_name(witness.items[1]);
  const char* verb = other.kind == Access::Kind::read     ? " reads"
                     : other.kind == Access::Kind::atomic ? " atomically changes"
                                                          : " writes";
  const std::string collision =
      other.kind == Access::Kind::write
          ? "work-items " + first + " and " + second + " write the same element of " + name
          : "work-item " + first + " writes an element of " + name + " that work-item " + second +
                verb;
  Diagnostic diagnostic{.name = "data-race",
                        .message = (is_certain ? "data race: " : "possible data race: ") +
                                   collision + example_launch(witness),
                        .location = write.location,
                        .calls = write.calls,
                        .notes = {{other.location, "work-item " + second + verb + " it here"}}};
  const bool other_updates = other.is_update || other.kind == Access::Kind::atomic;
  const bool is_tested_first = write.reach.guard != Guard::none &&
                               write.place.term == other.place.term &&
                               other.kind == Access::Kind::read;
  if (&write == &other || (write.is_update && other_updates)) {
    advise_atomic(module, write, diagnostic);
  } else if (is_tested_first) {
    diagnostic.advice =
        "test and store in one step, with fetch_min, fetch_max or compare_exchange_strong of "
        "clk::atomic_ref";
  } else if (is_local(write)) {
    diagnostic.advice = barrier_advice;
  } else if (other.kind == Access::Kind::read && write.kind == Access::Kind::write) {
    diagnostic.advice =
        "read from one buffer and write to another, or use clk::atomic_ref for both";
  } else {
    diagnostic.advice = "do the two in separate launches, or use clk::atomic_ref for both";
  }
  return diagnostic;
}

Diagnostic describe_scatter(const ir::Module& module, const Access& update) {
  Diagnostic diagnostic{.name = "data-race",
                        .message = "possible data race: the index into '" + update.name +
                                   "' comes from memory, so two work-items may update one element",
                        .location = update.location,
                        .calls = update.calls};
  advise_atomic(module, update, diagnostic);
  return diagnostic;
}

Diagnostic describe_gather(const Access& write, const Access& read) {
  return {.name = "data-race",
          .message = "possible data race: a work-item may read an element of '" + write.name +
                     "' while another writes it",
          .advice =
              "read from one buffer and write to another, or vouch for the read with "
              "clk::race_free",
          .location = write.location,
          .calls = write.calls,
          .notes = {{read.location, "it reads here, at an index that comes from memory"}}};
}

Diagnostic describe_missing_barrier(const Access& write, const Access& other) {
  return {.name = "data-race",
          .message = "possible data race: no barrier separates this write to '" + write.name +
                     "' from an access by other work-items",
          .advice = barrier_advice,
          .location = write.location,
          .calls = write.calls,
          .notes = {{other.location, "they may reach the same element here"}}};
}

Diagnostic describe_divergence(const Barrier& barrier, const Witness& witness) {
  return {"divergent-barrier",
          "work-item " + item_name(witness.items[0]) + " reaches this barrier, but " +
              item_name(witness.items[1]) + " of the same group does not" + example_launch(witness),
          "let every item reach it, and put the condition around the work instead",
          barrier.location, barrier.calls};
}

}  // namespace clkc::races
