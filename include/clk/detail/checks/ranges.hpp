// Checks ranges and views, which may claim more elements than there are.
#pragma once

#include <clk/detail/checks/iterators.hpp>

namespace clk::detail::checks {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"

constexpr void check_all(const auto& at, size_type count, const place& where) {
  if (count == 0) return;
  const auto* const first = checks::source_of(at);
  const auto* const last = checks::source_of(at + (count - 1));
  const auto* const low = last < first ? last : first;
  check_bytes(low, ((last < first ? first : last) - low + 1) * sizeof *low, low, where);
}

template <class View>
concept has_base = requires(View view) { view.base().begin(); };

/// Whether the library reads elements to find where a view starts, goes on or ends, as it does for
/// `filter`, `drop_while` and `split`.
template <class View>
constexpr bool searches() {
  if constexpr (!has_base<View>) {
    return false;
  } else {
    return requires(View view) { view.pred(); } || !requires(View view) {
      view.begin() + (view.end() - view.begin());
    } || checks::searches<decltype(value_of<View>().base())&>();
  }
}

/// Those reads are out of sight, so all that they could reach is checked beforehand.
template <class View>
constexpr void check_searched(View& view, const place& where) {
  if constexpr (checks::searches<View&>()) {
    auto&& base = view.base();
    if constexpr (checks::searches<decltype(base)&>()) {
      checks::check_searched(base, where);
    } else if constexpr (requires { sizeof *checks::source_of(base.begin() + base.size()); }) {
      checks::check_all(base.begin(), base.size(), where);
    }
  }
}

/// For a view that is handed to the library.
template <class Type>
constexpr decltype(auto) searched(Type&& view, place where) {
  if (are_on()) checks::check_searched(view, where);
  return handed_on<Type>(view);
}

template <class Range, class Category>
struct checked_range {
  Range whole;
  place where;

  using inner = decltype(value_of<Range&>().begin());
  using iterator = checked_iterator<inner, Category, reads_source<inner>>;

  constexpr iterator begin() {
    if (are_on()) checks::check_searched(whole, where);
    iterator first{whole.begin(), nullptr, where};
    first.anchor = checks::anchor_of(first.at);
    if constexpr (requires {
                    whole.data() + whole.size();
                    requires __is_same(decltype(whole.data()),
                                       decltype(checks::source_of(first.at)));
                  }) {
      first.is_trusted =
          !are_on() || are_in_range(whole.data(), whole.size() * sizeof *whole.data(), where);
    } else if constexpr (checks::runs_backwards<inner>() && reads_source<inner> &&
                         requires { first.at + (whole.end() - first.at); }) {
      // It starts where its memory only claims to end, so its anchor is near its other end. The
      // very start of one array could also be the end of another.
      if (!are_on()) return first;
      const auto count = whole.end() - first.at;
      if (count > 1) first.anchor = checks::source_of(first.at + (count - 2));
    }
    return first;
  }
  constexpr auto end() {
    if constexpr (requires { whole.begin() + (whole.end() - whole.begin()); }) {
      return begin() + (whole.end() - whole.begin());
    } else {
      return whole.end();
    }
  }

  /// A subscript may leave a range that is itself valid.
  constexpr iterator untrusted() {
    iterator first = begin();
    first.is_trusted = false;
    return first;
  }
  constexpr decltype(auto) operator[](auto index) { return untrusted()[index]; }
  constexpr decltype(auto) front() { return *untrusted(); }
  constexpr decltype(auto) back() {
    if constexpr (requires { end() - 1; }) {
      return untrusted()[end() - begin() - 1];
    } else {
      return whole.back();
    }
  }
};

/// For the range of an algorithm, and for a view before `[]`, `front` or `back`.
template <class Category = void, class Type>
constexpr decltype(auto) elements(Type&& range, place where) {
  if constexpr (
      requires {
        requires __is_same(Category, void) ||
                     requires { range.begin() + (range.end() - range.begin()); };
        requires reads_source<decltype(range.begin())>;
      } || requires { range.data() + range.size(), range.end() - range.begin(); } ||
      requires { requires joins<decltype(range.begin())>; }) {
    return checked_range<Type, Category>{static_cast<Type&&>(range), where};
  } else {
    return checks::searched(static_cast<Type&&>(range), where);
  }
}

// The ends of a range, as a loop finds them.
constexpr auto first_of(auto& range) {
  if constexpr (requires { range.begin(), range.end(); }) {
    return range.begin();
  } else if constexpr (requires { begin(range); } && !requires { *(range + 0); }) {
    return begin(range);
  } else {
    return range + 0;
  }
}
constexpr auto end_of(auto& range) {
  if constexpr (requires { range.begin(), range.end(); }) {
    return range.end();
  } else if constexpr (requires { end(range); } && !requires { *(range + 0); }) {
    return end(range);
  } else {
    return range + sizeof range / sizeof *range;
  }
}

/// For the range of a loop, whose iterator need offer no more than the loop uses.
template <class Range>
struct loop_range {
  Range whole;
  place where;

  constexpr auto begin() {
    using inner = decltype(checks::first_of(whole));
    if constexpr (!(reads_source<inner> || joins<inner>) ||
                  !requires(inner at) { at == this->end(); }) {
      if (are_on()) checks::check_searched(whole, where);
      return checks::first_of(whole);
    } else if constexpr (requires { whole.begin(); }) {
      return checked_range<Range&, void>{whole, where}.begin();
    } else {
      return checks::iterator(checks::first_of(whole), where);
    }
  }
  constexpr auto end() { return checks::end_of(whole); }
};
template <class Range>
loop_range(Range&&, place) -> loop_range<Range>;

/// For a range that a library is given as it is.
template <class Type>
constexpr decltype(auto) whole_range(Type&& range, place where) {
  if constexpr (requires { *checks::source_of(range.begin() + (range.end() - range.begin())); }) {
    if (are_on()) checks::check_all(range.begin(), range.end() - range.begin(), where);
  }
  return static_cast<Type&&>(range);
}

/// The same for the second of two iterators.
template <class Type>
constexpr decltype(auto) range_end(Type&& last, place where, const auto&... first) {
  if constexpr (sizeof...(first) == 1 &&
                requires { (*checks::source_of(first + (last - first)), ...); }) {
    if (are_on()) (checks::check_all(first + 0, last - first, where), ...);
  }
  return handed_on<Type>(last);
}

/// An algorithm gives no iterator into a temporary.
template <class Type>
constexpr Type& named(Type&& range) {
  return static_cast<Type&>(range);
}

#pragma GCC diagnostic pop

}  // namespace clk::detail::checks
