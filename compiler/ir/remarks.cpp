#include "ir/remarks.hpp"

#include <algorithm>

namespace clkc::ir {

void Remarks::add(const Kernel& kernel, const char* topic, Location where, std::string text) {
  if (kernel.location.in_library && where.in_library) return;
  all.push_back({.name = topic,
                 .message = std::move(text),
                 .advice = {},
                 .location = where.in_library ? kernel.location : where,
                 .kernel = kernel.location});
}

}  // namespace clkc::ir
