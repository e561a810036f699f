// What the source says about one launch, for the race checker.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "ir/nodes.hpp"

namespace clkc::ir {

/// An integer on the host: a literal, an unknown (`Op::variable`), or arithmetic on two others.
struct HostValue {
  Op op = Op::literal;
  std::int64_t number = 0;  // a literal's value, or which of the launch's unknowns it is
  std::vector<HostValue> operands = {};

  bool operator==(const HostValue&) const = default;
};

struct LaunchShape {
  /// A constant that the source compares an unknown with, and so perhaps keeps it below.
  struct Cap {
    std::int64_t unknown = 0;
    std::int64_t limit = 0;

    bool operator==(const Cap&) const = default;
  };

  std::vector<HostValue> extent;      // empty if the sizes are not in sight
  std::vector<HostValue> group_size;  // empty too without groups

  /// The integers and the sizes of ranges that the kernel is given: by their offset in the launched
  /// object, or their position among the arguments of a named kernel.
  std::map<std::int64_t, HostValue> given;

  int unknowns = 0;
  std::vector<Cap> caps;
  bool is_direct = false;  // the launch spells out its kernel, which is not just passed through

  bool operator==(const LaunchShape&) const = default;
};

}  // namespace clkc::ir
