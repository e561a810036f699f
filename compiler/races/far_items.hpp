// Decides whether the source shows that a launch of run-time size holds two far-apart items.
//
// `x[i] = x[i + d]` is a race in a launch of more than `d` items, and right in a smaller one, as in
// planes of a fixed capacity or a step of a tree reduction. So a collision at a distance counts
// only on a sign that the launch goes beyond it: it leaves a margin of `d`, it covers the whole
// buffer, or it is a multiple of `d`.
#pragma once

#include <optional>

#include "races/witness.hpp"

namespace clkc::races {

enum class Certainty : std::uint8_t { none, possible, certain };

/// Items that lie `apart` touch one element, if both get there.
struct FarCollision {
  Question::Apart apart;
  Certainty certainty;  // that the launch has such items
};

std::optional<FarCollision> find_far_collision(const Launch& launch, const Trace& trace,
                                               const Access& write, const Access& other);

/// How far apart any two items may be taken to lie, whatever their indexes are made of.
Int reach_between(const Launch& launch, const Access& write, const Access& other);

}  // namespace clkc::races
