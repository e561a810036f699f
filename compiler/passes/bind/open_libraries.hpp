// Brings the accesses of libraries' containers into the form that hand-written indexes have, which
// the prover, the race checker and the schedules know.
#pragma once

#include "analysis/captures.hpp"
#include "ir/builder.hpp"

namespace clkc::passes {

/// Checks the subscript of `std::vector<bool>` against its size, not only against its words. This
/// comes before the kernel is simplified.
void check_bit_subscripts(ir::Builder& build, const ir::Kernel& kernel);

/// Reduces the mappings of `std::mdspan` to sums of products, and has them inlined. This also comes
/// before the kernel is simplified.
void open_mappings(ir::Builder& build, const ir::Kernel& kernel);

/// Whether it is one of the pointers of a captured `cv::Mat` that lead to its steps and sizes.
bool leads_to_image_shape(ir::Builder& build, const analysis::Captures& captures,
                          const ir::Expr* pointer);

/// A captured number, for a read through such a pointer of what every image has; else null.
const ir::Expr* image_shape(ir::Builder& build, analysis::Captures& captures, const ir::Expr* read);

/// In a function that uses the elements of a captured matrix, inlines the code of Eigen's
/// expression objects, so that those dissolve into numbers. False if there was none.
bool open_expressions(ir::Builder& build, const ir::Kernel& kernel, ir::Function& function);

/// Makes bounds checks of Eigen's and mdspan's asserts about indexes and sizes, since a launch can
/// prove those.
void convert_size_asserts(ir::Builder& build, const ir::Kernel& kernel);

}  // namespace clkc::passes
