// Adds schedules to a kernel, with the rows by which a launch chooses among them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/builder.hpp"
#include "ir/remarks.hpp"

namespace clkc::schedule {

namespace needs = clk::detail::needs;
using clk::detail::grid;
using Limit = clk::detail::size_limit;

constexpr std::uint16_t group_size = 256;  // of the GPU schedules that need a known one

/// A row of the table, before it is written.
struct Use {
  std::string name;
  grid layout = grid::items;
  std::array<std::uint16_t, 3> tile{1, 1, 1};
  std::uint16_t group_size = 1;
  std::uint16_t depth = 1;
  std::uint8_t needs = 0;
  std::vector<Limit> limits = {};
  std::uint8_t passes = 1;
  bool reorders_floats = false;
};

Limit extent_from(int dimension, std::int32_t least);
Limit items_per_unit(std::int32_t least, std::int32_t most = INT32_MAX);

/// What is left of the checks of a nest that no longer fails.
struct DeferredChecks {
  ir::Variable* mark;     // of a work-item, one of whose items would have
  ir::Function* checker;  // an item that only checks
};

class Table {
 public:
  Table(ir::Builder& build, ir::Kernel& kernel, ir::Remarks& remarks)
      : build(build), kernel(kernel), remarks_(remarks) {}

  ir::Builder& build;
  ir::Kernel& kernel;
  bool is_for_cpus = false;  // what is added from now on

  /// How a launch's one index is taken as several, or the item's loops as further indexes.
  struct Shape {
    std::vector<const ir::Expr*> lengths = {};  // of the added dimensions
    bool is_of_loops = false;
    const ir::Expr* start = nullptr;                 // a captured number that must be 0
    std::vector<const ir::Expr*> not_negative = {};  // closed forms that must be so
  };
  Shape shape;                             // likewise
  std::optional<DeferredChecks> deferred;  // they follow all code that may set the mark

  /// Whether it is one of the integers that a launch is given.
  [[nodiscard]] bool is_given(const ir::Expr* place) const;

  /// Whether it is a constant, plus perhaps one of those.
  [[nodiscard]] bool is_row_length(const ir::Expr* length) const;

  struct Entry {
    std::string description;  // to follow "CPUs" or "GPUs"
    ir::Block code;
    std::vector<Use> uses;
    std::uint8_t needs = 0;    // of all its uses
    bool is_from_nest = true;  // so it has dropped the checks that a launch can prove
    ir::Location location = {};
  };
  void add(Entry entry);

  /// Says why a schedule does not apply.
  void remark(ir::Location where, const std::string& text);

  /// That a closed form is in `[least, most]`. Nothing if no launch could tell.
  std::optional<Limit> limit_on(const ir::Expr* value, std::int64_t least, std::int64_t most);

  /// Keeps all that needs the nest from launches in which a closed form is negative, if they can
  /// tell.
  bool assume_not_negative(const ir::Expr* value);

  /// Lets `needs::fixed_sizes` turn the captured integers in a value into constants. It must come
  /// before any limit.
  void fix_sizes_in(const ir::Expr* value);

 private:
  void add_deferred_checks(Entry& entry, const DeferredChecks& checks);
  std::optional<std::uint8_t> number_of(const ir::Expr* size);

  ir::Remarks& remarks_;
  std::vector<const ir::Expr*> assumed_;
};

/// An item that takes more indexes than its kernel has.
struct Reshaped {
  ir::Function flat;
  Table::Shape shape;
};

}  // namespace clkc::schedule
