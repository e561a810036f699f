// Looks for two work-items of which something holds whatever the launch's unknowns are.
//
// The unknowns (captured numbers, and sizes that are not constants) get three samples of
// unremarkable values, which makes the question linear. The same two items must answer it in every
// sample, so a collision that needs a special stride, or a relation between two unknowns, is none.
// They may move with the sample only where the launch's sizes, or one bound on the index, account
// for the question's unknowns.
//
// An unknown may also be small. So where one limits an index, the items must be near neighbours,
// unless the question names their distance (see far_items.hpp). Where one limits a loop, they must
// be in its first or last two rounds. Or it may be the size of the launch under another name, so
// items far from the origin must collide then too.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "races/launch.hpp"
#include "races/solver.hpp"
#include "races/symbolic.hpp"

namespace clkc::races {

struct Witness {
  using Indexes = std::vector<std::int64_t>;

  std::array<Indexes, 2> items;
  Indexes extent;  // of the launch in which they collide, if other sizes make it other items
  bool has_pivot = false;  // the first item is the one that a captured index picks
};

struct Question {
  enum class Groups : std::uint8_t { any, same, different };

  /// What must hold of one of the two items.
  struct Side {
    Term condition;
    Term is_defined;
    Term offset = {};  // of `size` bytes, which must overlap the other side's
    std::uint64_t size = 0;
    std::vector<Term> stored = {};  // if there are any, one must differ from the other side's
  };

  /// The second item lies a given way on from the first, in one dimension.
  struct Apart {
    std::size_t dimension = 0;
    std::vector<TermMap> samples = {};
    std::vector<Int> distances = {};  // in each sample
  };

  std::array<Side, 2> sides;
  Groups groups = Groups::any;
  bool allows_far = false;
  Int reach = 1;  // how far apart near neighbours may be
  std::optional<Apart> apart = {};
  TermMap fixed = {};  // unknowns that have one value in all samples
};

class WitnessSearch {
 public:
  WitnessSearch(Solver& solver, const Launch& launch, const Trace& trace)
      : solver_(solver), launch_(launch), trace_(trace) {}

  std::optional<Witness> find(const Question& question);

 private:
  std::optional<Witness> solve(const Question& question, const std::vector<TermMap>& samples);
  bool is_reached(const Question::Side& side, TermMap values);
  bool needs_large_launch(const Question& question, const Witness& witness);

  Solver& solver_;
  const Launch& launch_;
  const Trace& trace_;
  int questions_left_ = 400;
  int solver_calls_left_ = 24;
};

}  // namespace clkc::races
