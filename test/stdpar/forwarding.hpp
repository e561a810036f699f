// A template that is parsed before <execution>.
#pragma once

#include <algorithm>
#include <utility>

template <class Policy, class Range, class Number>
void scale(Policy&& policy, Range& range, Number factor) {
  std::for_each(std::forward<Policy>(policy), range.begin(), range.end(),
                [factor](auto& element) { element *= factor; });
}
