#include "schedule/jam.hpp"

#include <algorithm>

#include "analysis/loops.hpp"
#include "ir/walk.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

Stmt for_each_item(Block stretch) {
  const Location location = stretch.empty() ? Location() : stretch.front().location;
  return {.kind = Kind::loop,
          .location = location,
          .body = std::move(stretch),
          .loop_kind = LoopKind::parallel};
}

bool is_stretch(const Stmt& statement) { return statement.loop_kind == LoopKind::parallel; }

void gather_stretches(Block& block, const Uniformity& uniformity) {
  Block out;
  bool did_loop = false;
  for (Stmt& statement : block) {
    const bool is_open = !out.empty() && is_stretch(out.back());
    const bool starts_for = statement.is(Kind::declare) && statement.variable->loop_scoped;
    if (!uniformity.is_shared(statement)) {
      const bool loops = has_long_loop(statement) || (starts_for && &statement != &block.back() &&
                                                      is_long_loop(*std::next(&statement)));
      if (!is_open || loops != did_loop) out.push_back(for_each_item({}));
      did_loop = loops;
      if (out.back().body.empty()) out.back().location = statement.location;
      out.back().body.push_back(std::move(statement));
      continue;
    }
    if (statement.loop_kind == LoopKind::long_sum) statement.loop_kind = LoopKind::serial;
    for (Block* nested : {&statement.body, &statement.other}) gather_stretches(*nested, uniformity);
    // A shared declaration need not cut a stretch in two.
    const bool moves_up = is_open && statement.is(Kind::declare) && !starts_for &&
                          !effects_of(out.back().body).writes_memory;
    out.insert(moves_up ? out.end() - 1 : out.end(), std::move(statement));
  }
  block = std::move(out);
}

void map_stretches(Block& block, const std::function<Block(Block)>& map) {
  Block out;
  for (Stmt& statement : block) {
    if (is_stretch(statement)) {
      std::ranges::move(map(std::move(statement.body)), std::back_inserter(out));
      continue;
    }
    for (Block* nested : {&statement.body, &statement.other}) map_stretches(*nested, map);
    out.push_back(std::move(statement));
  }
  block = std::move(out);
}

Block unrolled_copies(Writer& out, Block code, Variable* counter, std::uint64_t count) {
  if (!expand_scalars(out.build, code, {out.of(counter), count, {}}))
    throw InternalError("a schedule's own variables cannot be expanded");
  map_stretches(code, [&](Block stretch) {
    return out.block([&] {
      out.count(counter, out.number(0), out.number(static_cast<std::int64_t>(count)),
                LoopKind::unrolled, [&](Value) { out.add(std::move(stretch)); });
    });
  });
  return code;
}

}  // namespace clkc::schedule
