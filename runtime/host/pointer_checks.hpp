// The runtime's half of clk/detail/host_checks.hpp: the memory that a kernel's pointers may reach.
#pragma once

#include <clk/detail/launch.hpp>
#include <cstddef>
#include <memory>
#include <vector>

#include "core/argument_places.hpp"
#include "support/known_objects.hpp"

namespace clk::detail {

class pointer_checks {
 public:
  explicit pointer_checks(const launch_request& request);

  /// Applies the checks to what this thread runs, for as long as it lives.
  class scope {
   public:
    explicit scope(const pointer_checks& checks);
    scope(const scope&) = delete;
    ~scope();

    struct table {
      host_extent extent;
      std::uint64_t key;
    };

    std::vector<table> tables;  // what has been remembered
  };

  struct site {
    pointer_site written;
    std::vector<host_extent> extents;
    std::vector<std::uint64_t> tables;
  };

  std::vector<site> sites;
  std::shared_ptr<const known_objects> other_objects;  // under MANAGED, if a site needs them
  bool has_groups = false;                             // so that each item has a stack of its own
};

}  // namespace clk::detail
