// The `|` that applies a stage or an end.
//
// Some algorithms run the pipeline twice, which is quicker than storing its elements. That is kept
// for functions without effects. Any others are run once, and the end reads what they gave.
#pragma once

#include <clk/query/probes.hpp>
#include <clk/query/sources.hpp>
#include <clk/query/stored.hpp>
#include <concepts>

namespace clk::detail {

/// A stage or an end: `apply` takes the pipeline to the left of `|`.
struct query_step {};

struct query_stage : query_step {
  static constexpr bool is_end = false;
};

struct query_end : query_step {
  static constexpr bool is_end = true;

  /// Whether `apply` may visit a position twice, even if the functions have effects.
  template <class P>
  static constexpr bool rereads = false;

  /// The kernel in which to look for races.
  template <class P>
  using probe = element_probe<P>;

  template <class P>
  static void check_overlaps(const P& pipeline) {
    detail::check_overlaps(element_probe<P>{pipeline, {}, {}});
  }
};

template <class Result, class End, class P>
Result apply_end(const End& end, const P& pipeline) {
  constexpr bool rereads = End::template rereads<P>;
  if constexpr (rereads && plain_data<typename P::value_type> && !known_pure<P>) {
    if (detail::has_effects(pipeline)) return end.apply(detail::prepared(detail::stored(pipeline)));
  } else if constexpr ((rereads || P::calls.repeats) && !known_pure<P>) {
    if (detail::has_effects(pipeline)) return end.apply(detail::prepared(pipeline.settled()));
  }
  end.check_overlaps(pipeline);
  return end.apply(detail::prepared(pipeline));
}

template <class Input, std::derived_from<query_step> Step>
auto operator|(const Input& input, const Step& step) {
  using P = pipeline_of<Input>;
  if constexpr (is_mistake<P>) {
    return mistake{};
  } else {
    using result = decltype(step.apply(detail::as_pipeline(input)));
    if constexpr (Step::is_end && !is_mistake<result>) {
      detail::check_races<typename Step::template probe<typename unrepeated<P>::type>>();
      unrepeated<P>::check_inputs();
      return detail::apply_end<result>(step, detail::as_pipeline(input));
    } else {
      return step.apply(detail::as_pipeline(input));
    }
  }
}

}  // namespace clk::detail
