// For a loop whose loads each depend on only one of two indexes, as in a matrix product.
//
// A group takes a tile of items. For a block of iterations it stages those operands once, in the
// order that suits memory, and then runs the iterations for the whole tile from the stage. On a GPU
// each work-item keeps up to 8 x 8 items in registers, and fetches the next block meanwhile. On a
// CPU one work-item takes the tile, by vectors along its rows.
#pragma once

#include "schedule/table.hpp"

namespace clkc::schedule {

/// `flat` has its stores promoted. Says whether the schedule applies.
bool add_staged_tiles(Table& table, const ir::Function& flat);

}  // namespace clkc::schedule
