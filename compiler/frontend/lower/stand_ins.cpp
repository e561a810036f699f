#include "frontend/lower/stand_ins.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/xxhash.h>

#include "frontend/context.hpp"

namespace clkc::frontend {
namespace {

/// A hash of the tokens of the function's body, as it is written.
std::uint64_t fingerprint(const clang::FunctionDecl* function) {
  const clang::FunctionDecl* pattern = function->getTemplateInstantiationPattern();
  const clang::Stmt* body = (pattern != nullptr ? pattern : function)->getBody();
  if (body == nullptr) return 0;
  const clang::ASTContext& ast = function->getASTContext();
  const std::string text =
      clang::Lexer::getSourceText(clang::CharSourceRange::getTokenRange(body->getSourceRange()),
                                  ast.getSourceManager(), ast.getLangOpts())
          .str();
  clang::Lexer lexer({}, ast.getLangOpts(), text.data(), text.data(), text.data() + text.size());
  std::string tokens;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token))
    tokens.append(lexer.getBufferLocation() - token.getLength(), token.getLength());
  return llvm::xxh3_64bits(tokens);
}

/// The standard fixes the results of most twins. The others imitate one way to get a result, so
/// they replace only the code that they were compared with. Any other is lowered as it is, or
/// refused.
bool is_imitated(const clang::FunctionDecl* function, llvm::StringRef twin) {
  static const llvm::StringMap<std::vector<std::uint64_t>> originals = {
      {"introsort_loop", {0x4b1813a7e796cdce}},                          // libstdc++ 12 to 16
      {"ranges_introsort_loop", {0x97f95201f22084ef}},                   // 16
      {"generate_canonical", {0x21494873fa2b23ca, 0xcc581ecc503382f2}},  // 12 and 13, 14 and 15
  };
  const auto known = originals.find(twin);
  return known == originals.end() || llvm::is_contained(known->second, fingerprint(function));
}

StandIn boost_stand_in(const clang::FunctionDecl* function, llvm::StringRef name) {
  const clang::QualType result = function->getReturnType();
  const bool gives_double = result->isSpecificBuiltinType(clang::BuiltinType::Double);
  if (name == "boost::math::unchecked_factorial" && gives_double) return {"factorial"};
  if (name == "boost::math::detail::poly_cot_pi") return {"cotangent_derivative"};
  if (name == "boost::math::detail::get_smallest_value" && function->getNumParams() == 0 &&
      (gives_double || result->isSpecificBuiltinType(clang::BuiltinType::Float))) {
    return {"smallest_value"};
  }
  // Its functions call themselves, and each other, to reflect an argument or swap two.
  const int levels = llvm::StringSwitch<int>(name)
                         .Case("boost::math::detail::legendre_p_imp", 3)
                         .Case("boost::math::detail::ellint_pi_imp", 4)
                         .Case("boost::math::detail::jacobi_recurse", 20)  // a step of an AGM each
                         .Default(2);
  return {.levels = levels, .failure = "Boost.Math recursed more deeply than a kernel can"};
}

}  // namespace

StandIn stand_in_for(const clang::FunctionDecl* function) {
  // These call themselves only to swap two arguments or to change a sign.
  constexpr StandIn calls_itself_once{.levels = 2, .failure = "the standard library recursed"};
  static const llvm::StringMap<StandIn> known = {
      {"std::__introsort_loop", {"introsort_loop"}},
      {"std::__stable_sort", {"sort_stably"}},
      {"std::__stable_partition", {"partition_stably"}},
      {"std::__inplace_merge", {"merge_in_place"}},
      {"std::ranges::__detail::__introsort_loop", {"ranges_introsort_loop"}},
      {"std::ranges::__stable_sort_fn::operator()", {"ranges_stable_sort"}},
      {"std::ranges::__stable_partition_fn::operator()", {"ranges_stable_partition"}},
      {"std::ranges::__inplace_merge_fn::operator()", {"ranges_inplace_merge"}},
      {"std::generate_canonical", {"generate_canonical"}},
      {"std::_Hash_bytes", {"hash_bytes"}},
      {"std::_Sp_counted_base::_M_add_ref_copy", {"add_owner"}},
      {"std::_Sp_counted_base::_M_release", {"drop_owner"}},
      {"std::_Rb_tree_increment", {"next_tree_node"}},
      {"std::_Rb_tree_decrement", {"previous_tree_node"}},
      {"std::align", {"align_pointer"}},
      {"std::variant::swap", calls_itself_once},
      {"std::__detail::__expint_Ei", calls_itself_once},
      {"std::__detail::__expint_E1", calls_itself_once},
      {"std::__detail::__riemann_zeta_glob", calls_itself_once},
      // A level for each further draw that a result needs. A 16-bit engine can still fill 64 bits.
      {"std::uniform_int_distribution::operator()",
       {.levels = 4, .failure = "the random engine's range is too small for this distribution"}},
      {"cvRound", {"round_to_int"}},
      {"Eigen::internal::manage_caching_sizes", {"cache_sizes"}},
      {"Eigen::internal::householder_qr_inplace_unblocked", {"householder_columns"}},
      {"Eigen::internal::apply_block_householder_on_the_left",
       {.levels = 0, .failure = "Eigen needs the heap for 48 or more reflections"}},
  };
  const std::string name = plain_name(function);
  if (is_of_boost_math(name)) return boost_stand_in(function, name);
  // These may take any order. The library's own, by fours, would hide their loops from schedules.
  // The overloads with a policy start with that, and not with two iterators.
  const unsigned count = function->getNumParams();
  if (count >= 4 && function->getASTContext().hasSameType(function->getParamDecl(0)->getType(),
                                                          function->getParamDecl(1)->getType())) {
    if (name == "std::reduce") return {.twin = "reduce_elements", .may_reorder = true};
    if (name == "std::transform_reduce" && count >= 5)
      return {.twin = count == 5 ? "reduce_transformed" : "reduce_pairs", .may_reorder = true};
  }
  if (name == "cvRound" &&
      (function->getNumParams() != 1 || !function->getParamDecl(0)->getType()->isBuiltinType()))
    return {};
  const StandIn found = known.lookup(name);
  return found.twin == nullptr || is_imitated(function, found.twin) ? found : StandIn();
}

}  // namespace clkc::frontend
