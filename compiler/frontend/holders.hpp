// Recognises the classes that a launch can ask for the span behind their pointers.
#pragma once

#include "frontend/context.hpp"

namespace clkc::frontend {

/// The rules are C++, in clk/detail/elements.hpp, so that clkc and the stub agree on them.
std::optional<ir::Holder> find_holder(const Context& context, const ir::Type* record,
                                      const ir::Type* pointee);

}  // namespace clkc::frontend
