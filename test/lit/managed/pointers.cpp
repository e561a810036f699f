// Kernels follow captured, global and stored pointers, wherever they lead.
// RUN: %{run-managed} -O1 && %{on-each-device}
#include <sys/mman.h>
#include <unistd.h>

#include <clk/query.hpp>
#include <cstdlib>
#include <cstring>
#include <list>
#include <map>
#include <memory>
#include <numeric>

#include "expect.hpp"

struct mesh {
  int cells;
  int** neighbours;
  char* degree;
  double *value, *next;
};

void relax(const mesh* m) {
  clk::parallel_for(m->cells, [=](int c) {
    double sum = 0;
    for (int k = 0; k < m->degree[c]; ++k) sum += m->value[m->neighbours[c][k]];
    m->next[c] = sum;
  });
}

void pointer_mesh() {
  const int n = 3000;
  auto* m = new mesh{n, new int*[n], new char[n], new double[n], new double[n]};
  for (int c = 0; c < n; ++c) {
    m->degree[c] = 1 + c % 3;
    m->neighbours[c] = static_cast<int*>(std::malloc(m->degree[c] * sizeof(int)));
    for (int k = 0; k < m->degree[c]; ++k) m->neighbours[c][k] = (c + k + 1) % n;
    m->value[c] = c;
  }
  std::vector<double> wanted(m->value, m->value + n);
  for (int step = 0; step < 4; ++step) {
    if (step == 2) m->neighbours[7] = new int[2]{100, 200};
    if (step == 3) m->neighbours[9][0] = 5;
    std::vector<double> next(n);
    for (int c = 0; c < n; ++c) {
      for (int k = 0; k < m->degree[c]; ++k) next[c] += wanted[m->neighbours[c][k]];
    }
    wanted = next;
    relax(m);
    std::swap(m->value, m->next);
  }
  expect(std::equal(wanted.begin(), wanted.end(), m->value));
}

int table[5] = {1, 2, 3, 4, 5};
int* global_pointer = table + 1;

void every_kind_of_memory() {
  int on_stack[4] = {10, 20, 30, 40};
  auto* mapped = static_cast<int*>(
      mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  const clk::buffer<int> buffer(4);
  const auto heap = std::make_unique<int[]>(8);
  int* const middle = heap.get() + 4;
  const auto add_one = [](int* p) { clk::parallel_for(4, [=](int i) { p[i] += i + 1; }); };
  for (int* p : {on_stack, table, mapped, buffer.data(), middle}) add_one(p);

  std::vector<int*> rows = {on_stack, table, mapped, buffer.data(), middle};
  for (int round = 0; round < 2; ++round)
    clk::parallel_for({5, 4}, [&](int r, int c) { rows[r][c] *= 2; });
  expect_values(on_stack, {44, 88, 132, 176});
  expect_values(table, {8, 16, 24, 32, 5});
  for (const int* p : {mapped, buffer.data(), middle})
    expect_values(std::span(p, 4), {4, 8, 12, 16});

  clk::parallel_for(4, [=](int i) { middle[i - 4] = global_pointer[i]; });
  expect_values(std::span(heap.get(), 4), {16, 24, 32, 5});
}

void containers() {
  std::vector<std::vector<float>> rows(300);
  for (std::size_t r = 0; r < rows.size(); ++r) rows[r].assign(r * 20, 1);
  for (int step = 0; step < 3; ++step) {
    clk::parallel_for(rows.size(), [&](std::size_t r) {
      for (float& x : rows[r]) x *= 2;
    });
  }
  for (const auto& row : rows)
    expect(std::accumulate(row.begin(), row.end(), 0.0) == 8.0 * row.size());

  const std::vector<std::string> words = {"a", "banana", "a rather long string, on the heap"};
  const std::list<int> list = {1, 2, 3, 4};
  std::map<int, int> map;
  for (int key = 0; key < 100; key += 2) map[key] = key * key;
  std::vector<std::shared_ptr<int>> shared = {std::make_shared<int>(7), nullptr,
                                              std::make_shared<int>(9)};
  std::vector<int> results(3);
  clk::parallel_for(3, [&](int i) {
    int total = 0;
    for (const char letter : words[i]) total += letter == 'a';
    for (const int x : list) total += 10 * x;
    for (const auto& [key, square] : map) total += 100000 * (key * key != square || key == 2 * i);
    total += 1000000 * std::prev(map.end(), i + 1)->first;
    const auto found = map.find(i + 2);
    results[i] =
        total + (found != map.end() ? 1000 * found->second : 0) + (shared[i] ? *shared[i] : 0);
  });
  expect_values(results, {98104108, 96100103, 94116112});

  const auto last_letters =
      clk::on_device(words) | clk::transform([](const std::string& word) { return word.back(); });
  expect_values(last_letters | clk::to_buffer(), {'a', 'a', 'p'});
}

/// A file's mapping may be longer than the file.
void packed_pointers_into_file() {
  const int file = memfd_create("short", 0);
  expect(write(file, "abc", 3) == 3);
  const auto* text = static_cast<char*>(mmap(nullptr, 1 << 16, PROT_READ, MAP_SHARED, file, 0));
  struct [[gnu::packed]] entry {
    char index;
    const char* text;
  };
  const std::vector<entry> entries = {{2, text}, {1, strdup("xyz")}};
  expect_as_on_host(2, [&](unsigned i) { return entries[i].text[+entries[i].index]; });
}

struct node {
  node* next;
  int value;
  int* counter;
};

int depth(const node* from) {
  int steps = 0;
  for (; from != nullptr; from = from->next) ++steps;
  return steps;
}

void stored_pointers() {
  std::vector<node> nodes(100);
  int* const counter = new int(0);
  node* const first = nodes.data();
  clk::parallel_for(100, [=](int i) { first[i] = {i < 99 ? first + i + 1 : nullptr, i, counter}; });
  expect(depth(first) == 100 && nodes[5].counter == counter);
  clk::parallel_for(100, [=](int i) {
    const node own{first[i].next, 0, nullptr};
    first[i].value = depth(i % 2 == 0 ? &own : first);
    clk::atomic_ref(*first[i].counter) += 1;
  });
  expect(nodes[10].value == 90 && nodes[11].value == 100 && *counter == 100);
}

int main() {
  pointer_mesh();
  every_kind_of_memory();
  containers();
  packed_pointers_into_file();
  stored_pointers();
  return failures != 0;
}
