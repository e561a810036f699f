#include "frontend/stand_ins.hpp"

#include <llvm/ADT/StringMap.h>

#include "frontend/context.hpp"

namespace clkc::frontend {

StandIn stand_in_for(const clang::FunctionDecl* function) {
  // These call themselves only to swap two arguments or to change a sign.
  constexpr StandIn calls_itself_once{.levels = 2, .failure = "the standard library recursed"};
  static const llvm::StringMap<StandIn> known = {
      {"std::__introsort_loop", {"introsort_loop"}},
      {"std::__stable_sort", {"sort_stably"}},
      {"std::__stable_partition", {"partition_stably"}},
      {"std::__inplace_merge", {"merge_in_place"}},
      {"std::generate_canonical", {"generate_canonical"}},
      {"std::_Hash_bytes", {"hash_bytes"}},
      {"std::align", {"align_pointer"}},
      {"std::variant::swap", calls_itself_once},
      {"std::__detail::__expint_Ei", calls_itself_once},
      {"std::__detail::__expint_E1", calls_itself_once},
      {"std::__detail::__riemann_zeta_glob", calls_itself_once},
      // A level for each further draw that a result needs. A 16-bit engine can still fill 64 bits.
      {"std::uniform_int_distribution::operator()",
       {.levels = 4, .failure = "the random engine's range is too small for this distribution"}},
      {"Eigen::internal::manage_caching_sizes", {"cache_sizes"}},
      {"Eigen::internal::householder_qr_inplace_unblocked", {"householder_columns"}},
      {"Eigen::internal::apply_block_householder_on_the_left",
       {.levels = 0, .failure = "Eigen needs the heap for 48 or more reflections"}},
  };
  return known.lookup(plain_name(function));
}

}  // namespace clkc::frontend
