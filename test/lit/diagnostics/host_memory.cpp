// A kernel reaches host memory only through ranges, and changes only their elements.
// RUN: not %clkc %s -- %flags > %t 2>&1
// RUN: FileCheck %s < %t
// RUN: test $(grep -c 'error:' %t) = $(grep -c '^ *// CHECK.*error:' %s)
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <span>

#include "expect.hpp"

struct Node {
  int value;
  const Node* next;
};

// CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot follow a pointer stored in 'nodes' [stored-pointer]
int second_value(const Node& node) { return node.next->value + 1; }

struct Image {
  float* pixels;
  int count = 0;
  void clear() {
    // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use the captured raw pointer 'pixels' [captured-pointer]
    clk::parallel_for(1, [this](int i) { pixels[i] = 0; });
    // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot change the captured variable {{.*}} [captured-write]
    clk::parallel_for(1, [this](int) { ++count; });
  }
};

// CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use the captured raw pointer 'raw'
CLK_KERNEL void named(int i, int* raw) { raw[i] = 1; }

// CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot write to 'copy', which it has by copy [captured-write]
CLK_KERNEL void lost(int i, std::vector<int> copy) { copy[i] = 1; }

void launch(const clk::buffer<int>& out, const clk::buffer<Node>& nodes, const int* raw,
            int (*function)(int)) {
  // CHECK-DAG: [[@LINE+2]]:{{.*}} error: a kernel cannot use the captured raw pointer 'raw' [captured-pointer]
  // CHECK-DAG: [[@LINE+1]]:{{.*}} note: {{.*}} capture a std::span
  clk::parallel_for(1, [=](int i) { out[i] = raw[i]; });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use the captured raw pointer 'function'
  clk::parallel_for(1, [=](int i) { out[i] = function(i); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} note: in 'second_value', called here
  clk::parallel_for(1, [=](int i) { out[i] = second_value(nodes[i]); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot store a pointer in a buffer {{.*}} [stored-pointer]
  clk::parallel_for(1, [=](int i) { nodes[i].next = &nodes[0]; });
  int total = 0;
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot change the captured variable 'total' [captured-write]
  clk::parallel_for(1, [&](int i) { total += out[i]; });
  std::vector<std::vector<int>> rows;
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot follow a pointer stored in 'rows'
  clk::parallel_for(1, [&](int i) { out[i] = rows[i][0]; });
  std::vector<int> vector;
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot change the captured variable 'vector'
  clk::parallel_for(1, [&](int) { vector.pop_back(); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot ask for the capacity of 'vector'
  clk::parallel_for(1, [&](int i) { out[i] = static_cast<int>(vector.capacity()); });
  clk::parallel_for(1, [=](int i) {
    int own = 0;
    // CHECK-DAG: [[@LINE+1]]:{{.*}} error: {{.*}} which kind of memory {{.*}} [address-space]
    clk::atomic_ref(*(i > 0 ? &own : &out[0])) += 1;
  });
}

void all_at_once(const clk::buffer<int>& out, const std::function<void(int)>& notify,
                 const std::map<int, int>& prices, const int* amounts) {
  clk::parallel_for(1, [&](int i) {
    // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use std::function [std-function]
    notify(i);
    // CHECK-DAG: [[@LINE+1]]:{{.*}} note: also, {{.*}} the pointers inside 'prices'
    out[i] = prices.at(i);
    // CHECK-DAG: [[@LINE+1]]:{{.*}} note: also, {{.*}} raw pointer 'amounts'
    out[i] *= amounts[i];
  });
}

int counter = 0;
int table[4];

struct Planes {
  float *first, *second;
};

void containers(const clk::buffer<int>& out, const Planes& planes, const Node* list,
                const std::unique_ptr<int[]>& owned, const std::deque<int>& queue,
                std::vector<bool>& bits) {
  // CHECK-DAG: [[@LINE+3]]:{{.*}} error: a kernel cannot use the captured raw pointer 'planes.first'
  // CHECK-DAG: [[@LINE+2]]:{{.*}} note: also, {{.*}} raw pointer 'planes.second' [captured-pointer]
  // CHECK-DAG: [[@LINE+1]]:{{.*}} note: also, {{.*}} smart pointer 'owned' [captured-pointer]
  clk::parallel_for(1, [&](int i) { out[i] = planes.first[i] + planes.second[1] + owned[i]; });
  const std::vector<std::vector<int>> rows, columns;
  // CHECK-DAG: [[@LINE+2]]:{{.*}} error: {{.*}} smart pointer 'owned'
  // CHECK-DAG: [[@LINE+1]]:{{.*}} note: also, {{.*}} pointer stored in 'columns' or 'rows'
  clk::parallel_for(1, [&](int i) { out[i] = owned[i] + rows[i][0] + columns[i][0]; });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use the pointers inside 'queue'
  clk::parallel_for(1, [&](int i) { out[i] = queue[i]; });
  clk::parallel_for(1, [=](int i) {
    // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use the captured raw pointer 'list'
    for (const Node* node = list; node != nullptr; node = node->next) out[i] += node->value;
  });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot write to the std::vector<bool> 'bits'
  clk::parallel_for(1, [&](int i) { bits[i] = true; });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot change the global variable 'counter' [mutable-global]
  clk::parallel_for(1, [](int i) { counter = i; });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot change the global variable 'table' [mutable-global]
  clk::parallel_for(4, [](int i) { table[i] = i; });
}
