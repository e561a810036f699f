#include "frontend/lower/recursion.hpp"

namespace clkc::frontend {

bool Recursion::close_cycle(Function function) {
  const auto latest = std::ranges::find(chain_.rbegin(), chain_.rend(), function, &Link::function);
  const auto members = llvm::make_range(std::prev(latest.base()), chain_.end());
  if (llvm::none_of(members, [](const Link& each) { return each.is_users; })) return false;
  const Function cycle = cycle_of(function) != nullptr ? cycle_of(function) : function;
  bool has_grown = false;
  for (const Link& member : members) {
    const Function before = cycle_of(member.function);
    has_grown |= before != cycle;
    cycles_[member.function] = cycle;
    for (auto& [other, its_cycle] : cycles_) its_cycle = its_cycle == before ? cycle : its_cycle;
  }
  if (has_grown) throw Restart{};
  return true;
}

Recursion::Function Recursion::cycle_of(Function function) const {
  const auto found = cycles_.find(function);
  return found != cycles_.end() ? found->second : nullptr;
}

int Recursion::depth_in(Function cycle) const {
  return static_cast<int>(
      llvm::count_if(chain_, [&](const Link& each) { return cycle_of(each.function) == cycle; }));
}

}  // namespace clkc::frontend
