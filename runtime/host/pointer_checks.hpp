// The runtime's half of clk/detail/host_checks.hpp: the memory that a kernel's pointers may reach.
#pragma once

#include <array>
#include <clk/detail/checks/pointers.hpp>
#include <clk/detail/launch.hpp>
#include <cstddef>
#include <map>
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

    std::array<checks::passed_extent, checks::passed_extent::count> passed{};
    std::vector<table> tables;  // what has been remembered

    /// By their keys and addresses. The first element of a range stands for all.
    std::map<std::pair<std::uint64_t, std::uintptr_t>, host_extent> members;
  };

  struct site {
    pointer_site written;
    std::vector<host_extent> extents;
    std::vector<std::uint64_t> tables;
    std::vector<std::uint64_t> members;
  };

  std::vector<host_extent> arguments;
  std::vector<site> sites;
  std::shared_ptr<const known_objects> other_objects;  // under MANAGED, if a site needs them
  bool has_groups = false;                             // so that each item has a stack of its own
};

}  // namespace clk::detail
