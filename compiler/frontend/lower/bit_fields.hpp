// Bit-fields, which OpenCL C lacks, as shifts and masks on the integers that hold them.
#pragma once

#include <utility>
#include <vector>

#include "frontend/lower/types.hpp"

namespace clkc::frontend {

const ir::Expr* read_bits(ir::Builder& build, const ir::Expr* storage, Bits bits,
                          const ir::Type* type);

/// Each word of `storage` that the field touches, with that word's value after the store.
std::vector<std::pair<const ir::Expr*, const ir::Expr*>> write_bits(ir::Builder& build,
                                                                    const ir::Expr* storage,
                                                                    Bits bits,
                                                                    const ir::Expr* value);

}  // namespace clkc::frontend
