// Takes apart an iterator of libstdc++'s `views::transform`.
//
// It reaches its function through private members, which a launch stub cannot name, and a stub
// must name the way to a lambda's captures. The layouts differ between releases of libstdc++, so CI
// tries the oldest and the newest.
#pragma once

#include <cstddef>
#include <ranges>
#include <type_traits>

namespace clk::detail::stdpar {

/// The iterator's type does not give away its view's, but its constructor converts an argument to
/// that. Trying it defines `view_behind` for this iterator.
template <class It>
struct view_finder {
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#endif
  friend auto view_behind(view_finder);
#pragma GCC diagnostic pop

  template <class View>
  struct found {
    friend auto view_behind(view_finder) { return static_cast<View*>(nullptr); }
  };

  template <class Base, class Function,
            std::size_t = sizeof(found<std::ranges::transform_view<Base, Function>>)>
  operator std::ranges::transform_view<Base, Function>*() const;
};

template <class It>
concept transform_iterator = requires(const It& it) {
  It(view_finder<It>{}, it.base());
  view_behind(view_finder<It>{});
};

/// The member that follows the iterator's base.
template <class Member, class It>
const Member& second_member(const It& it) {
  struct [[gnu::may_alias]] iterator {
    std::remove_cvref_t<decltype(it.base())> current;
    Member second;
  };
  static_assert(sizeof(iterator) == sizeof(It));
  return reinterpret_cast<const iterator&>(it).second;
}

template <class It, class Base, class Function>
const Function& function_in(const It& it, const std::ranges::transform_view<Base, Function>* type) {
  struct [[gnu::may_alias]] view {
    Base base;
    [[no_unique_address]] std::ranges::__detail::__box<Function> function;
  };
  static_assert(sizeof(view) == sizeof(*type));
  if constexpr (_GLIBCXX_RELEASE < 16) {
    return *stdpar::second_member<const view*>(it)->function;
  } else if constexpr (std::is_empty_v<Function>) {
    return reinterpret_cast<const Function&>(it);
  } else if constexpr (std::is_class_v<Function>) {
    return *stdpar::second_member<const Function*>(it);
  } else {
    return stdpar::second_member<Function>(it);
  }
}

template <transform_iterator It>
const auto& function_of(const It& it) {
  return stdpar::function_in(it, decltype(view_behind(view_finder<It>{})){});
}

}  // namespace clk::detail::stdpar
