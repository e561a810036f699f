#include "core/overlap_races.hpp"

#include <algorithm>
#include <clk/error.hpp>
#include <cstring>
#include <numeric>
#include <optional>

#include "core/argument_places.hpp"
#include "core/host_ranges.hpp"
#include "support/text.hpp"

namespace clk::detail {
namespace {

using footprint::op;
using footprint::touch;
using item_index = std::array<std::int64_t, 3>;

std::int64_t operate(const footprint::term& term, std::int64_t a, std::int64_t b) {
  const auto x = static_cast<std::uint64_t>(a);
  const auto y = static_cast<std::uint64_t>(b);
  const bool is_signed = term.is_signed;
  switch (term.operation) {
    case op::add:
      return static_cast<std::int64_t>(x + y);
    case op::subtract:
      return static_cast<std::int64_t>(x - y);
    case op::multiply:
      return static_cast<std::int64_t>(x * y);
    case op::divide:
      if (b == 0 || (is_signed && b == -1)) return static_cast<std::int64_t>(x * y);
      return is_signed ? a / b : static_cast<std::int64_t>(x / y);
    case op::remainder:
      if (b == 0 || (is_signed && b == -1)) return 0;
      return is_signed ? a % b : static_cast<std::int64_t>(x % y);
    case op::shift_left:
      return a << (b & 63);
    case op::shift_right:
      return is_signed ? a >> (b & 63) : static_cast<std::int64_t>(x >> (b & 63));
    case op::bit_and:
      return a & b;
    case op::bit_or:
      return a | b;
    case op::bit_xor:
      return a ^ b;
    case op::equal:
      return a == b ? 1 : 0;
    default:
      return (is_signed ? a < b : x < y) ? 1 : 0;
  }
}

/// The values of all terms, for one item in one iteration of its loops.
struct sample {
  item_index item;
  std::vector<std::int64_t> values;
};

class race_search {
 public:
  explicit race_search(const launch_request& request)
      : formulas_(request.desc.footprint),
        shape_(request.shape),
        places_(argument_places(request)) {}

  struct race {
    const touch* write;
    const touch* other;
    item_index writer;
    item_index toucher;
  };

  [[nodiscard]] std::optional<race> find() const {
    const item_index middle = item_at(1, 2);
    const sample centre = evaluate(middle, 0);
    std::vector<sample> steps;
    steps.reserve(shape_.rank);
    for (int d = 0; d < shape_.rank; ++d) {
      item_index next = middle;
      ++next[d];
      steps.push_back(evaluate(next, 0));
    }
    std::vector<sample> samples = {centre};
    for (const item_index& item :
         {item_at(0, 1), item_at(1, 1), skewed(middle, 1), skewed(item_at(1, 3), 2)})
      samples.push_back(evaluate(item, 0));
    if (std::ranges::count(formulas_.terms, op::iteration, &footprint::term::operation) != 0)
      samples.push_back(evaluate(middle, 1));

    for (const touch& write : formulas_.touches) {
      for (const touch& other : formulas_.touches) {
        if (!write.writes || !overlap(write, other)) continue;
        for (const sample& toucher : samples) {
          if (const auto writer = writer_of(write, other, toucher, centre, steps))
            return race{&write, &other, *writer, toucher.item};
        }
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::int64_t last_index(int d) const {
    return static_cast<std::int64_t>(shape_.extent[d] - 1);
  }

  [[nodiscard]] item_index item_at(int numerator, int denominator) const {
    item_index item{};
    for (int d = 0; d < shape_.rank; ++d) item[d] = last_index(d) / denominator * numerator;
    return item;
  }

  /// Off the diagonal, and of the other parity.
  [[nodiscard]] item_index skewed(item_index item, int by) const {
    const int d = shape_.rank - 1;
    item[d] = std::min(item[d] + by, last_index(d));
    return item;
  }

  [[nodiscard]] sample evaluate(const item_index& item, std::int64_t iteration) const {
    sample result{item, {}};
    std::vector<std::int64_t>& values = result.values;
    values.reserve(formulas_.terms.size());
    for (const footprint::term& term : formulas_.terms) {
      std::int64_t value = term.value;
      if (term.operation == op::index) {
        value = item[term.value];
      } else if (term.operation == op::iteration) {
        value = iteration;
      } else if (term.operation == op::argument) {
        std::memcpy(&value, pointer_to(places_[term.first].first + term.value), term.bytes);
      } else if (term.operation == op::range_size) {
        value = static_cast<std::int64_t>(places_[term.first].count);
      } else if (term.operation == op::select) {
        value = values[values[term.value] != 0 ? term.first : term.second];
      } else if (term.operation != op::constant) {
        value = operate(term, values[term.first], values[term.second]);
      }
      const int spare = 64 - 8 * term.bytes;
      const std::uint64_t kept = static_cast<std::uint64_t>(value) << spare;
      values.push_back(term.is_signed ? static_cast<std::int64_t>(kept) >> spare
                                      : static_cast<std::int64_t>(kept >> spare));
    }
    return result;
  }

  [[nodiscard]] bool overlap(const touch& a, const touch& b) const {
    const host_extent& first = places_[a.argument];
    const host_extent& second = places_[b.argument];
    return a.argument != b.argument && first.first < second.first + second.bytes &&
           second.first < first.first + first.bytes;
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

  /// Takes the write's place to be linear in the indexes, as it is around the centre.
  [[nodiscard]] std::optional<item_index> writer_of(const touch& write, const touch& other,
                                                    const sample& toucher, const sample& centre,
                                                    const std::vector<sample>& steps) const {
    const std::optional<std::uintptr_t> wanted = address_of(other, toucher);
    if (!wanted) return std::nullopt;
    std::array<__int128, 3> strides{};
    __int128 rest = __int128{*wanted} - places_[write.argument].first - centre.values[write.offset];
    item_index item = centre.item;
    for (int d = 0; d < shape_.rank; ++d) {
      strides[d] = __int128{steps[d].values[write.offset]} - centre.values[write.offset];
      item[d] = strides[d] < 0 ? last_index(d) : 0;
      rest += strides[d] * (centre.item[d] - item[d]);
    }
    const auto length = [&](int d) { return strides[d] < 0 ? -strides[d] : strides[d]; };
    std::array<int, 3> order{0, 1, 2};
    std::ranges::sort(order, std::greater{}, length);
    for (const int d : order) {
      if (strides[d] == 0) continue;
      const __int128 count = std::clamp<__int128>(rest / length(d), 0, last_index(d));
      item[d] += static_cast<std::int64_t>(strides[d] < 0 ? -count : count);
      rest -= count * length(d);
    }
    if (item == toucher.item) return std::nullopt;
    const std::optional<std::uintptr_t> written = address_of(write, evaluate(item, 0));
    const bool meets =
        written && *written < *wanted + other.bytes && *wanted < *written + write.bytes;
    return meets ? std::optional(item) : std::nullopt;
  }

  const footprint::formulas& formulas_;
  const launch_shape& shape_;
  std::vector<host_extent> places_;
};

}  // namespace

void refuse_overlap_races(const launch_request& request, const kernel_info& kernel) {
  const auto race = race_search(request).find();
  if (!race) return;
  const auto name = [&](const item_index& item) {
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
