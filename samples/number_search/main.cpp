// Draws random p in 1..4999 on the device until 4p/8 is a whole number that a file lists.
#include <algorithm>
#include <charconv>
#include <clk/clk.hpp>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

constexpr int largest_p = 4999;

/// Runs on the device and on the host. Halves of small integers are exact in a float.
constexpr float formula(int p) { return static_cast<float>(4 * p) / 8; }

std::vector<double> read_numbers(const std::string& path) {
  std::ifstream file(path);
  std::vector<double> numbers;
  std::string line;
  for (int line_number = 1; std::getline(file, line); ++line_number) {
    if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);  // a byte order mark
    std::ranges::replace(line, ',', ' ');
    std::istringstream words(line);
    for (std::string word; words >> word;) {
      const char* const end = word.data() + word.size();
      const auto parsed =
          std::from_chars(word.data() + (word[0] == '+' ? 1 : 0), end, numbers.emplace_back());
      if (parsed.ec != std::errc{} || parsed.ptr != end) {
        std::ranges::replace(word, '\0', '?');
        std::ostringstream message;
        message << path << ':' << line_number << ": '" << word << "' is not a number; expected "
                << "UTF-8 text that holds only numbers, separated by commas, spaces or lines";
        throw std::runtime_error(message.str());
      }
    }
  }
  if (!file.eof()) throw std::runtime_error("cannot read " + path);
  return numbers;
}

/// The whole numbers among them that the formula can give, as a table of flags.
std::vector<std::uint8_t> reachable(const std::vector<double>& numbers) {
  std::vector<std::uint8_t> listed(static_cast<std::size_t>(formula(largest_p)) + 1);
  for (const double n : numbers) {
    if (n >= formula(1) && n <= formula(largest_p) && n == std::floor(n)) {
      listed[static_cast<std::size_t>(n)] = 1;
    }
  }
  return listed;
}

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: number_search NUMBERS_FILE OUTPUT_FILE\n";
    return 2;
  }
  const clk::buffer<std::uint8_t> listed(reachable(read_numbers(argv[1])));
  if (std::ranges::count(listed.read(), 1) == 0) {
    std::cout << "none can match: the file has no whole number from 1 to " << listed.size() - 1
              << '\n';
    return 1;
  }

  const std::uint64_t seed = std::random_device{}();
  const auto draw = [=](std::uint64_t i) { return clk::rng(seed, i).uniform_int(1, largest_p); };
  const auto is_match = [=](int p) {
    const float result = formula(p);
    return result == std::floor(result) && listed[static_cast<std::size_t>(result)] != 0;
  };
  const int p = (clk::iota(UINT64_MAX) | clk::transform(draw) | clk::find_first(is_match)).value();

  std::ofstream output(argv[2], std::ios::app);
  output << formula(p) << '\n' << std::flush;
  if (!output) throw std::runtime_error(std::string("cannot write to ") + argv[2]);
  std::cout << "p = " << p << " gives " << formula(p) << '\n';
} catch (const std::exception& error) {
  std::cerr << "number_search: " << error.what() << '\n';
  return 2;
}
