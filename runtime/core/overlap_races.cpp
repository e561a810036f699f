#include "core/overlap_races.hpp"

#include <algorithm>
#include <clk/error.hpp>
#include <cstring>
#include <numeric>
#include <optional>
#include <set>

#include "core/argument_places.hpp"
#include "core/host_ranges.hpp"
#include "core/overlap_boxes.hpp"
#include "support/text.hpp"
#include "support/threads.hpp"

namespace clk::detail {
namespace {

using footprint::axes;
using footprint::item_axes;
using footprint::op;
using footprint::point;
using footprint::touch;

constexpr std::int64_t last_iteration = INT64_MAX;

/// A few milliseconds' worth.
constexpr int most_pairs_of_boxes = 4096;

/// The values of all terms at one point.
struct sample {
  point at;
  std::vector<std::int64_t> values;
};

/// Where an access is near some point: `origin` plus a stride along each axis.
struct linear_form {
  __int128 origin = 0;
  std::array<__int128, axes> strides{};
  point last{};
  std::array<int, axes> order{};  // the longest stride first
};

__int128 magnitude(__int128 number) { return number < 0 ? -number : number; }

/// The point whose access begins at the address, or soonest before it.
point solve(const linear_form& form, std::uintptr_t address) {
  point at{};
  __int128 rest = address - form.origin;
  for (int d = 0; d < axes; ++d) {
    if (form.strides[d] < 0) at[d] = form.last[d];
    rest -= form.strides[d] * at[d];
  }
  for (const int d : form.order) {
    if (form.strides[d] == 0) break;
    const __int128 count = std::clamp<__int128>(rest / magnitude(form.strides[d]), 0, form.last[d]);
    at[d] += static_cast<std::int64_t>(form.strides[d] < 0 ? -count : count);
    rest -= count * magnitude(form.strides[d]);
  }
  return at;
}

class race_search {
 public:
  explicit race_search(const launch_request& request)
      : formulas_(request.desc.footprint),
        shape_(request.shape),
        places_(argument_places(request)) {
    for (const touch& write : formulas_.touches) {
      for (const touch& other : formulas_.touches) {
        if (write.writes && may_meet(write, other)) pairs_.emplace_back(&write, &other);
      }
    }
    for (int d = 0; d < shape_.rank; ++d)
      last_[d] = static_cast<std::int64_t>(shape_.extent[d] - 1);
    for (const footprint::term& term : formulas_.terms) {
      if (term.operation == op::iteration) last_[item_axes + term.value] = last_iteration;
    }
  }

  struct race {
    const touch* write;
    const touch* other;
    point writer;
    point toucher;
  };

  [[nodiscard]] bool is_needed() const { return !pairs_.empty(); }

  /// All that the result depends on.
  [[nodiscard]] std::vector<std::int64_t> inputs() const {
    std::vector<std::int64_t> all = evaluate({}).values;
    for (const touch& each : formulas_.touches) {
      const host_extent& range = places_[each.argument];
      all.push_back(
          static_cast<std::int64_t>(range.first - places_[pairs_[0].first->argument].first));
      all.push_back(static_cast<std::int64_t>(range.bytes));
    }
    all.insert(all.end(), shape_.extent.begin(), shape_.extent.end());
    all.insert(all.end(), shape_.group_extent.begin(), shape_.group_extent.end());
    all.push_back(reinterpret_cast<std::intptr_t>(&formulas_));
    return all;
  }

  [[nodiscard]] std::optional<race> find() const {
    const sample origin = evaluate({});
    footprint::box_search boxes{formulas_.terms,    origin.values, places_, {}, {},
                                most_pairs_of_boxes};
    for (int d = 0; d < axes; ++d) boxes.launch[d].count = std::min(last_[d], INT64_MAX / 2) + 1;
    for (int d = 0; d < item_axes; ++d) boxes.together[d] = together(d);
    bool is_decided = true;
    std::optional<race> found;
    for (const auto& pair : pairs_) {
      const auto& write = *pair.first;
      const auto& other = *pair.second;
      is_decided &= boxes.decide(write, other, [&](const point& writer, const point& toucher) {
        if (meets(write, writer, other, evaluate(toucher)))
          found = race{&write, &other, writer, toucher};
        return found.has_value();
      });
      if (found) return found;
    }
    return is_decided ? std::nullopt : find_by_samples();
  }

 private:
  /// For formulas that are far from linear.
  [[nodiscard]] std::optional<race> find_by_samples() const {
    const std::vector<linear_form> forms = linear_forms();
    const auto form_of = [&](const touch* access) -> const linear_form& {
      return forms[static_cast<std::size_t>(access - formulas_.touches.data())];
    };
    for (const point& at : points_to_try(forms)) {
      const sample here = evaluate(at);
      for (const auto& [write, other] : pairs_) {
        if (const auto writer = partner(*write, form_of(write), *other, here))
          return race{write, other, *writer, at};
        if (const auto toucher = partner(*other, form_of(other), *write, here))
          return race{write, other, at, *toucher};
      }
    }
    return std::nullopt;
  }

  /// Accesses at one formula into one place meet as often as the write meets itself, which is the
  /// compiler's to find.
  [[nodiscard]] bool may_meet(const touch& a, const touch& b) const {
    const host_extent& first = places_[a.argument];
    const host_extent& second = places_[b.argument];
    const bool is_in_place = first.first == second.first && a.offset == b.offset &&
                             a.condition == b.condition && a.bytes == b.bytes;
    return a.argument != b.argument && !is_in_place && first.first < second.first + second.bytes &&
           second.first < first.first + first.bytes;
  }

  /// That part of the way through the items, in the first iteration.
  [[nodiscard]] point item_at(int numerator, int denominator) const {
    point item{};
    for (int d = 0; d < item_axes; ++d) item[d] = last_[d] / denominator * numerator;
    return item;
  }

  /// Lines along each axis through a few items, the items at the ends of each overlap, and each of
  /// those in the first and the last iteration of each loop.
  [[nodiscard]] std::vector<point> points_to_try(const std::vector<linear_form>& forms) const {
    std::vector<point> points;
    for (const point& through : {item_at(1, 2), item_at(0, 1), item_at(1, 1), item_at(1, 3)}) {
      points.push_back(through);
      for (int d = 0; d < shape_.rank; ++d) {
        for (const std::int64_t index : indexes_to_try(d, through[d]))
          points.emplace_back(through)[d] = index;
      }
    }
    for (const auto& [write, other] : pairs_) {
      const host_extent& range = places_[other->argument];
      const linear_form& form = forms[static_cast<std::size_t>(write - formulas_.touches.data())];
      for (const std::uintptr_t end : {range.first, range.first + range.bytes - 1})
        points.push_back(solve(form, end));
    }
    for (int d = item_axes; d < axes && last_[d] != 0; ++d) {
      for (const point& early : std::vector(points)) points.emplace_back(early)[d] = last_iteration;
    }
    return points;
  }

  /// A run of indexes, for guards such as `i % 8 == 3`, and those near the kernel's own numbers.
  [[nodiscard]] std::set<std::int64_t> indexes_to_try(int d, std::int64_t around) const {
    constexpr std::int64_t reach = 16;
    std::set<std::int64_t> indexes;
    const auto add_around = [&](std::int64_t middle, std::int64_t distance) {
      middle = std::clamp<std::int64_t>(middle, 0, last_[d]);
      for (std::int64_t step = -std::min(distance, middle);
           step <= std::min(distance, last_[d] - middle); ++step)
        indexes.insert(middle + step);
    };
    add_around(around, reach);
    for (const std::int64_t value : evaluate({}).values)
      add_around(value < 0 ? -(value + 1) : value, 1);
    return indexes;
  }

  /// For each access, around the middle item.
  [[nodiscard]] std::vector<linear_form> linear_forms() const {
    const sample centre = evaluate(item_at(1, 2));
    std::vector<linear_form> forms(formulas_.touches.size());
    for (int d = 0; d < axes; ++d) {
      if (last_[d] == 0) continue;
      point moved = centre.at;
      ++moved[d];
      const sample next = evaluate(moved);
      moved[d] = last_[d];
      const sample end = evaluate(moved);
      for (auto access = formulas_.touches.begin(); linear_form& form : forms) {
        const auto shift_to = [&, offset = access->offset](const sample& to) {
          return __int128{to.values[offset]} - centre.values[offset];
        };
        const __int128 stride = form.strides[d] = shift_to(next);
        form.last[d] =
            d < item_axes || stride == 0
                ? last_[d]
                : static_cast<std::int64_t>(std::max<__int128>(shift_to(end) / stride, 0));
        form.origin -= stride * centre.at[d];
        ++access;
      }
    }
    for (std::size_t i = 0; i < forms.size(); ++i) {
      const touch& access = formulas_.touches[i];
      linear_form& form = forms[i];
      form.origin += __int128{places_[access.argument].first} + centre.values[access.offset];
      std::iota(form.order.begin(), form.order.end(), 0);
      std::ranges::sort(form.order, std::greater{},
                        [&](int d) { return magnitude(form.strides[d]); });
    }
    return forms;
  }

  [[nodiscard]] sample evaluate(const point& at) const {
    sample result{at, {}};
    std::vector<std::int64_t>& values = result.values;
    values.reserve(formulas_.terms.size());
    for (const footprint::term& term : formulas_.terms) {
      std::int64_t value = term.value;
      if (term.operation == op::index) {
        value = at[term.value];
      } else if (term.operation == op::extent || term.operation == op::group_extent) {
        value = static_cast<std::int64_t>(
            (term.operation == op::extent ? shape_.extent : shape_.group_extent)[term.value]);
      } else if (term.operation == op::iteration) {
        value = std::min(at[item_axes + term.value], std::max<std::int64_t>(values[term.first], 0));
      } else if (term.operation == op::argument) {
        std::memcpy(&value, pointer_to(places_[term.first].first + term.value), term.bytes);
      } else if (term.operation == op::range_size) {
        value = static_cast<std::int64_t>(places_[term.first].count);
      } else if (term.operation == op::select) {
        value = values[values[term.value] != 0 ? term.first : term.second];
      } else if (term.operation != op::constant) {
        value = operate(term, values[term.first], values[term.second]);
      }
      values.push_back(cut(term, value));
    }
    return result;
  }

  /// Nothing if the item does not make the access, or fails at it.
  [[nodiscard]] std::optional<std::uintptr_t> address_of(const touch& access,
                                                         const sample& at) const {
    const host_extent& range = places_[access.argument];
    const std::uintptr_t address = range.first + at.values[access.offset];
    if (at.values[access.condition] == 0 || !range.holds(address, access.bytes))
      return std::nullopt;
    return address;
  }

  /// How many items along the axis a barrier may order.
  [[nodiscard]] std::int64_t together(int d) const {
    return static_cast<std::int64_t>(
        formulas_.has_barriers && d < shape_.rank ? shape_.group_extent[d] : 1);
  }

  /// Whether they are one item, or a barrier may come between them.
  [[nodiscard]] bool may_be_ordered(const point& a, const point& b) const {
    for (int d = 0; d < shape_.rank; ++d) {
      if (a[d] / together(d) != b[d] / together(d)) return false;
    }
    return true;
  }

  /// Whether `access`, at a point of another item, touches what `given` does `here`.
  [[nodiscard]] bool meets(const touch& access, const point& at, const touch& given,
                           const sample& here) const {
    const std::optional<std::uintptr_t> wanted = address_of(given, here);
    if (!wanted || may_be_ordered(at, here.at)) return false;
    const std::optional<std::uintptr_t> found = address_of(access, evaluate(at));
    return found && *found < *wanted + given.bytes && *wanted < *found + access.bytes;
  }

  [[nodiscard]] std::optional<point> partner(const touch& access, const linear_form& form,
                                             const touch& given, const sample& here) const {
    const std::optional<std::uintptr_t> wanted = address_of(given, here);
    if (!wanted) return std::nullopt;
    const point at = solve(form, *wanted);
    return meets(access, at, given, here) ? std::optional(at) : std::nullopt;
  }

  const footprint::formulas& formulas_;
  const launch_shape& shape_;
  std::vector<host_extent> places_;
  std::vector<std::pair<const touch*, const touch*>> pairs_;  // a write, and what it may meet
  point last_{};
};

/// A time loop asks the same few questions again and again.
struct cleared_launches {
  static constexpr std::size_t limit = 1024;

  std::set<std::vector<std::int64_t>> inputs;
};

}  // namespace

void refuse_overlap_races(const launch_request& request, const kernel_info& kernel) {
  const race_search search(request);
  if (!search.is_needed()) return;
  auto& cleared = of_this_thread<cleared_launches>().inputs;
  std::vector<std::int64_t> inputs = search.inputs();
  if (cleared.contains(inputs)) return;
  const auto race = search.find();
  if (!race) {
    if (cleared.size() == cleared_launches::limit) cleared.clear();
    cleared.insert(std::move(inputs));
    return;
  }
  const auto name = [&](const point& item) {
    const std::vector<std::uint64_t> counters(item.begin(), item.begin() + request.shape.rank);
    const std::string indexes = own_indexes(counters, request.shape.space);
    return request.shape.rank > 1 ? concat("(", indexes, ")") : indexes;
  };
  throw error(kernel.about(
      concat("'", race->write->name, "' and '", race->other->name,
             "' overlap, so work-items race: ", name(race->writer), " writes an element that ",
             name(race->toucher), race->other->writes ? " writes too" : " reads",
             ". Copies of a buffer share its elements; clone() gives new ones")));
}

}  // namespace clk::detail
