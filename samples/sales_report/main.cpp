// Filters, groups and sums a std::vector of structs.
#include <array>
#include <clk/clk.hpp>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <vector>

constexpr std::array region_names{"north", "east", "south", "west"};

struct sale {
  std::uint8_t region;
  bool refunded;
  std::int16_t quantity;
  std::int32_t unit_cents;

  [[nodiscard]] std::int64_t cents() const { return std::int64_t{quantity} * unit_cents; }
};

std::vector<sale> made_up_sales(std::size_t count) {
  clk::rng random(/*seed=*/7);
  std::vector<sale> sales(count);
  for (sale& s : sales) {
    s.region = static_cast<std::uint8_t>(random() % region_names.size());
    s.refunded = random.uniform() < 0.05F;
    s.quantity = static_cast<std::int16_t>(random.uniform_int(1, 20));
    s.unit_cents = random.uniform_int(99, 9999);
  }
  return sales;
}

void print_row(const char* name, std::int64_t cents) {
  std::cout << std::left << std::setw(6) << name << std::right << std::fixed << std::setprecision(2)
            << std::setw(14) << static_cast<double>(cents) / 100 << '\n';
}

int main() {
  const std::vector<sale> sales = made_up_sales(1'000'000);

  const auto kept = clk::on_device(sales) | clk::filter([](const sale& s) { return !s.refunded; }) |
                    clk::to_buffer();
  const auto regions = kept | clk::transform(clk::fn<&sale::region>) | clk::to_buffer();
  const auto amounts = kept | clk::transform(clk::fn<&sale::cents>) | clk::to_buffer();

  // Sorting brings each region's sales together, and reduce_by_key then adds up each run.
  clk::sort_by_key(regions, amounts);
  const auto [region, revenue] = clk::reduce_by_key(regions, amounts, std::plus{});

  std::cout << kept.size() << " of " << sales.size() << " sales were not refunded\n";
  for (std::size_t i = 0; i < region.size(); ++i) print_row(region_names[region[i]], revenue[i]);
  print_row("total", revenue | clk::sum());
}
