// Computes closed forms for indexes at which the item itself might not. A load outside its range
// gives zero.
#pragma once

#include "analysis/closed_forms.hpp"
#include "schedule/writer.hpp"

namespace clkc::schedule {

/// Whether computing a value does no harm, whatever its variables hold.
bool is_harmless(const ir::Expr* value);

/// The same part of the object that another pointer leads to.
const ir::Expr* load_through(ir::Builder& build, const ir::Expr* load, const ir::Expr* pointer);

bool can_speculate(const analysis::ClosedForms& forms, const ir::Expr* value);

/// Clears the variable `is_sound`, if there is one, when a load or a check fails.
Value speculate(Writer& out, const analysis::ClosedForms& forms, const ir::Expr* value,
                const ir::Expr* is_sound = nullptr);

}  // namespace clkc::schedule
