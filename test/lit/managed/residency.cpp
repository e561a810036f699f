// Plain memory moves only when the other side touches it, and is still memory to everything else.
// RUN: %{run-managed} -O1 -D_FORTIFY_SOURCE=2 && CLK_EMULATE_GPU=1 CLK_BUILD=wait %t
// RUN: CLK_EMULATE_GPU=1 not --crash %t crash
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <fstream>
#include <list>
#include <memory>
#include <mutex>
#include <numeric>
#include <thread>

#include "expect.hpp"

constexpr int n = 1 << 20;
constexpr std::size_t bytes = n * sizeof(int);

void add(int* values, int count, int amount) {
  clk::parallel_for(count, [=](int i) { values[i] += amount; });
}

bool all_are(const int* values, int count, int wanted) {
  return std::count(values, values + count, wanted) == count;
}

/// How much moves in each direction, or nothing if the device works in place.
template <class Code>
void expect_traffic(std::size_t most_in, std::size_t most_out, Code code,
                    int line = __builtin_LINE()) {
  const clk::counters before = clk::statistics();
  code();
  const clk::counters after = clk::statistics();
  expect(after.bytes_to_device - before.bytes_to_device <= most_in, line);
  expect(after.bytes_to_host - before.bytes_to_host <= most_out, line);
}

void time_loops() {
  std::vector<int> a(n, 1);
  std::vector<int> b(n);
  const auto step = [&] {
    clk::parallel_for(n, [&](int i) { b[i] = a[i] + 1; });
    a.swap(b);
  };
  expect_traffic(bytes + 16384, bytes + 16384, [&] {
    for (int t = 0; t < 10; ++t) step();
    expect(all_are(a.data(), n, 11));
  });
  expect_traffic(1 << 17, 1 << 17, [&] {
    step();
    a[n / 2] = 100;
    step();
  });
  expect(a[n / 2] == 101 && a[0] == 13);

  std::vector<std::vector<int>> rows(20000, std::vector<int>(10));
  const std::vector<int> unrelated(4 * n);
  const auto bump = [&] {
    clk::parallel_for(rows.size(), [&](std::size_t r) { ++rows[r][r % 10]; });
  };
  expect_traffic(bytes, bytes, bump);
  expect_traffic(1 << 17, 1 << 18, [&] {
    for (int t = 0; t < 4; ++t) bump();
  });
  for (const std::vector<int>& row : rows) expect(std::accumulate(row.begin(), row.end(), 0) == 5);
}

/// The host sees each step's results, though launches are held back to be fused.
void fused_steps() {
  std::vector<int> a(n / 16);
  int* const b = new int[n / 16]{};
  const std::uint64_t before = clk::statistics().fused_launches;
  const auto has_fused = [&] { return clk::statistics().fused_launches > before + 20; };
  const bool can_fuse = std::getenv("CLK_EMULATE_GPU") != nullptr;
  for (int round = 1; round < 3000 && can_fuse && !has_fused(); ++round) {
    for (int step = 0; step < 4; ++step) {
      add(b, n / 16, 1);
      clk::parallel_for(n / 16, [&](int i) { a[i] = 2 * b[i]; });
    }
    expect(a[round] == 8 * round && b[round] == 4 * round);
  }
  expect(has_fused() == can_fuse);
}

struct cell {
  cell* next;
  int* values;
};

int total_of(const cell* head) {
  return clk::parallel_reduce(1, 0, std::plus{}, [=](int) {
    int total = 0;
    for (const cell* each = head; each != nullptr; each = each->next)
      total += each->values != nullptr ? each->values[0] : 1;
    return total;
  });
}

void changing_pointers() {
  cell* head = nullptr;
  for (int i = 0; i < 6000; ++i) head = new cell{head, nullptr};
  cell* const changed = head->next;
  for (int round = 0; round < 150; ++round) {
    expect(total_of(head) == 6000 + 2 * round + std::max(round - 1, 0));
    head = new cell{head, nullptr};
    changed->next = new cell{changed->next, nullptr};
    changed->values = new int(round + 1);
  }
  // A pointer that dangles, and then leads to a new array with the same address.
  const std::vector<int*> rows = {new int[n]{1}, new int[n]{2}};
  int* volatile const* const slots = rows.data();
  const auto first_of = [&](int row) {
    return clk::parallel_reduce(1, 0, std::plus{}, [&](int i) { return rows[row + i][0]; });
  };
  delete[] slots[1];
  expect(first_of(0) == 1);
  const_cast<int* volatile*>(slots)[1] = new int[n]{3};
  expect(first_of(1) == 3);
}

/// The words behind a list's head are not an element, though the code casts heads to nodes.
void no_garbage() {
  const std::vector<char> unrelated(bytes);
  const struct {
    std::list<std::pair<long, const char*>> list;
    const char* behind;
  } both{{{1, strdup("text")}}, unrelated.data()};
  const auto& list = both.list;
  expect_traffic(1 << 17, 1 << 17, [&] {
    expect_as_on_host(1, [&](unsigned i) {
      int total = 0;
      for (const auto& [index, text] : list) total += text[index + i];
      return total;
    });
  });
}

/// Only the page that a thread may wait on stays at home.
void locks() {
  struct guarded {
    std::mutex mutex;
    int count = 0;
    int values[n] = {};
  };
  const auto shared = std::make_unique<guarded>();
  const auto count = [&] {
    const std::scoped_lock lock(shared->mutex);
    return ++shared->count;
  };
  count();
  add(shared->values, n, 1);
  expect_traffic(1 << 14, 1 << 14, [&] { add(shared->values, n, 1); });
  // This is what the C library's lock does when another thread holds it.
  const auto unwrapped =
      reinterpret_cast<decltype(&syscall)>(dlsym(dlopen("libc.so.6", RTLD_NOW), "syscall"));
  expect(unwrapped(SYS_futex, &shared->mutex, FUTEX_WAIT_PRIVATE, 1, nullptr) == -1 &&
         errno == EAGAIN);
  expect(count() == 2 && all_are(shared->values, n, 2));
}

void input_and_output() {
  std::vector<int> from(n);
  std::vector<int> to(n);
  int round = 0;
  const auto check = [&](auto copy, int line = __builtin_LINE()) {
    add(from.data(), n, 1);
    add(to.data(), n, -7);
    std::FILE* file = std::tmpfile();
    expect(copy(file, fileno(file)), line);
    std::fclose(file);
    add(to.data(), n, 1000);
    expect(all_are(to.data(), n, ++round + 1000), line);
  };
  constexpr auto size = static_cast<ssize_t>(bytes);
  check([&](std::FILE*, int file) {
    return write(file, from.data(), bytes) == size && pread(file, to.data(), bytes, 0) == size;
  });
  check([&](std::FILE*, int file) {
    const iovec out{from.data(), bytes};
    const iovec in[] = {{to.data(), 100}, {to.data() + 25, bytes - 100}};
    return writev(file, &out, 1) == size && preadv(file, in, 2, 0) == size;
  });
  check([&](std::FILE* file, int) {
    return std::fwrite(from.data(), 4, n, file) == n && std::fseek(file, 0, SEEK_SET) == 0 &&
           std::fread(to.data(), 4, n, file) == n;
  });
  check([&](std::FILE*, int file) {
    std::fstream stream("/proc/self/fd/" + std::to_string(file));
    stream.write(reinterpret_cast<char*>(from.data()), size).seekp(0);
    return stream.read(reinterpret_cast<char*>(to.data()), size).good();
  });
  check([&](std::FILE*, int file) {
    const iovec hidden{from.data(), bytes};
    clk::bring_home(from.data(), bytes);
    return syscall(SYS_writev, file, &hidden, 1) == size &&
           syscall(SYS_pread64, file, to.data(), bytes, 0) == size;
  });
  // A launch uses the array while a call that will fill its start is waiting.
  check([&](std::FILE*, int) {
    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    ssize_t received = 0;
    std::thread receiver([&] { received = recv(ends[0], to.data(), bytes / 2, MSG_WAITALL); });
    bool is_sent = send(ends[1], from.data(), bytes / 4, 0) == size / 4;
    int* const rest = to.data() + n / 2;
    const int* const source = from.data();
    clk::parallel_for(n / 2, [=](int i) { rest[i] = source[i]; });
    is_sent &= send(ends[1], from.data(), bytes / 4, 0) == size / 4;
    receiver.join();
    return is_sent && received == size / 2;
  });
}

sigjmp_buf escape;

void processes_and_signals() {
  auto* values = static_cast<int*>(std::calloc(n, sizeof(int)));
  add(values, n, 1);
  values = static_cast<int*>(std::realloc(values, 3 * bytes));
  add(values, n, 1);
  if (const pid_t child = fork(); child == 0) {
    const bool is_right = all_are(values, n, 2);
    values[0] = 0;
    std::free(values);
    _exit(is_right ? 0 : 1);
  } else {
    int status = -1;
    expect(waitpid(child, &status, 0) == child && status == 0);
  }

  add(values, n, 1);
  std::signal(SIGSEGV, [](int) { siglongjmp(escape, 1); });
  std::thread([&] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    expect(all_are(values, n, 3));
  }).join();
  static int* volatile nowhere = nullptr;
  if (sigsetjmp(escape, 1) == 0) {
    *nowhere = 1;
    expect(false);
  }
}

int main(int count, char**) {
  if (count > 1) {
    std::vector<int> values(n);
    add(values.data(), n, 1);
    return *reinterpret_cast<volatile int*>(static_cast<std::uintptr_t>(values[0]));
  }
  time_loops();
  fused_steps();
  changing_pointers();
  no_garbage();
  locks();
  input_and_output();
  processes_and_signals();
  return failures != 0;
}
