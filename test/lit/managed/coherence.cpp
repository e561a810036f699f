// A seeded model of coherence. Threads own neighbouring stretches of the same arrays, and interleaved
// small rows. Each changes its own in kernels, on the host, by I/O and by reallocating, and keeps a
// model in memory that no kernel sees.
// RUN: %{run-managed} -O1 && CLK_EMULATE_GPU=1 %t
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <random>
#include <thread>

#include "expect.hpp"

constexpr int threads = 3;
constexpr int rows_each = 1500;

struct row {
  unsigned* values;
  unsigned size;
};

class owner {
 public:
  owner(unsigned seed, std::span<unsigned> stretch)
      : random_(seed), file_(memfd_create("model", 0)) {
    add_row({stretch.data(), static_cast<unsigned>(stretch.size())});
  }

  void add_row(row added) {
    rows_.push_back(added);
    model_.emplace_back(added.size);
    model_.back().reserve(20);  // so that it shares no page with a row
  }

  bool run() {
    for (int step = 0; step < 250; ++step) {
      if (!take_step(below(3) == 0 ? 0 : below(rows_.size()))) return false;
    }
    return is_right();
  }

 private:
  unsigned below(std::size_t limit) { return random_() % limit; }

  [[nodiscard]] bool is_right(std::size_t r) const {
    return std::equal(model_[r].begin(), model_[r].end(), rows_[r].values);
  }

  [[nodiscard]] bool is_right() const {
    for (std::size_t r = 0; r < rows_.size(); ++r) {
      if (!is_right(r)) return false;
    }
    return true;
  }

  bool take_step(std::size_t r) {
    auto& [values, size] = rows_[r];
    std::vector<unsigned>& model = model_[r];
    const unsigned first = below(size);
    const unsigned count = 1 + below(size - first);
    const unsigned amount = random_();
    const auto bytes = static_cast<ssize_t>(count * sizeof amount);
    unsigned* const part = values + first;
    switch (below(9)) {
      case 0:
        clk::parallel_for(count, [=](unsigned i) { part[i] = 3 * part[i] + amount; });
        for (unsigned& each : std::span(model).subspan(first, count)) each = 3 * each + amount;
        return true;
      case 1:
        clk::parallel_for(
            count, [to = std::span(part, count), amount](unsigned i) { to[i] = amount + i; });
        for (unsigned i = 0; i < count; ++i) model[first + i] = amount + i;
        return true;
      case 2:
      case 3:
        change_all_rows(amount);
        return true;
      case 4:
        *part = model[first] ^= amount;
        return true;
      case 5:
        return pwrite(file_, part, bytes, 0) == bytes && pread(file_, values, bytes, 0) == bytes &&
               std::memmove(model.data(), model.data() + first, bytes) != nullptr;
      case 6:
        if (r != 0) resize(r, 1 + below(below(4) == 0 ? 20000 : 20));
        return true;
      case 7:
        return below(8) != 0 || is_right_in_child();
      default:
        return is_right(r);
    }
  }

  void change_all_rows(unsigned amount) {
    const row* const rows = rows_.data();
    clk::parallel_for(rows_.size(),
                      [=](std::size_t r) { rows[r].values[amount % rows[r].size] += amount; });
    for (std::vector<unsigned>& each : model_) each[amount % each.size()] += amount;
  }

  void resize(std::size_t r, unsigned size) {
    row& changed = rows_[r];
    changed.values = static_cast<unsigned*>(std::realloc(changed.values, size * sizeof size));
    for (; changed.size < size; ++changed.size) changed.values[changed.size] = 0;
    model_[r].resize(changed.size = size);
  }

  [[nodiscard]] bool is_right_in_child() const {
    const pid_t child = fork();
    if (child == 0) _exit(is_right() ? 0 : 1);
    int status = -1;
    return waitpid(child, &status, 0) == child && status == 0;
  }

  std::minstd_rand random_;
  int file_;
  std::vector<row> rows_;
  std::vector<std::vector<unsigned>> model_;
};

int main(int count, char** words) {
  const unsigned seed = count > 1 ? std::atoi(words[1]) : 1;
  constexpr std::size_t stretch = 30001;
  std::vector<unsigned> shared(threads * stretch);
  std::vector<owner> owners;
  for (int t = 0; t < threads; ++t)
    owners.emplace_back(seed * threads + t, std::span(shared).subspan(t * stretch, stretch));
  // The first rows are interleaved, and the later ones fill pages of their own.
  for (int r = 0; r < threads * rows_each; ++r) {
    owner& chosen = owners[r < 300 ? r % threads : r / rows_each];
    chosen.add_row({static_cast<unsigned*>(std::calloc(6, sizeof(unsigned))), 6});
  }
  std::vector<std::jthread> running;
  for (owner& each : owners) running.emplace_back([&each] { expect(each.run()); });
  running.clear();
  return failures != 0;
}
