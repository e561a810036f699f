// Replaces a temporary by its value, where nothing in between can change that value.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

enum class Calls : std::uint8_t { stay, nest };

/// Says whether it replaced any.
bool forward_temporaries(ir::Builder& build, ir::Function& function, Calls calls);

}  // namespace clkc::passes
