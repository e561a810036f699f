// Heat spreads over a mesh whose nodes point at each other. With MANAGED, the kernels follow those
// pointers as they are, and the mesh stays on the device until the host looks at it again.
#include <clk/clk.hpp>
#include <cstdio>
#include <functional>
#include <memory>
#include <vector>

namespace {

struct node {
  std::vector<const node*> neighbours;
  double heat[2] = {};  // in even and in odd steps
};

using mesh = std::vector<std::unique_ptr<node>>;

/// A square plate with a slit from the top edge to the middle.
mesh make_plate(int side) {
  mesh nodes(side * side);
  for (std::unique_ptr<node>& each : nodes) each = std::make_unique<node>();
  const auto join = [&](int a, int b) {
    nodes[a]->neighbours.push_back(nodes[b].get());
    nodes[b]->neighbours.push_back(nodes[a].get());
  };
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      const int at = row * side + column;
      const bool is_slit = column + 1 == side / 2 && row < side / 2;
      if (column + 1 < side && !is_slit) join(at, at + 1);
      if (row + 1 < side) join(at, at + side);
    }
  }
  return nodes;
}

void spread(const mesh& nodes, int now) {
  clk::parallel_for(nodes.size(), [&nodes, now](std::size_t i) {
    node& here = *nodes[i];
    double flow = 0;
    for (const node* other : here.neighbours) flow += other->heat[now] - here.heat[now];
    here.heat[1 - now] = here.heat[now] + flow / 5;
  });
}

}  // namespace

int main() {
  constexpr int side = 64;
  const mesh nodes = make_plate(side);
  node& left = *nodes[side / 4 * side + side / 2 - 1];
  const node& right = *nodes[side / 4 * side + side / 2];
  left.heat[0] = 1000;
  for (int step = 0; step < 400; ++step) spread(nodes, step % 2);

  const double total = clk::parallel_reduce(nodes.size(), 0.0, std::plus{},
                                            [&](std::size_t i) { return nodes[i]->heat[0]; });
  std::printf("left of the slit %.4f, right of it %.4f, in all %.4f\n", left.heat[0], right.heat[0],
              total);
}
