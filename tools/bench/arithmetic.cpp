// Jobs whose time goes into arithmetic. Two of them run the samples' GLM code.
#include <cmath>
#include <cstring>

#include "jobs.hpp"
#include "nbody/gravity.hpp"
#include "raytracer/tracer.hpp"

namespace bench {
namespace {

/// Abramowitz and Stegun's formula 26.2.17.
float normal_cdf(float x) {
  const float k = 1 / (1 + 0.2316419f * std::abs(x));
  const float series =
      k * (0.31938153f +
           k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  const float tail = 0.39894228f * std::exp(-0.5f * x * x) * series;
  return x > 0 ? 1 - tail : tail;
}

float call_price(float spot, float strike, float years) {
  constexpr float rate = 0.02f, volatility = 0.3f;
  const float spread = volatility * std::sqrt(years);
  const float d = (std::log(spot / strike) + (rate + volatility * volatility / 2) * years) / spread;
  return spot * normal_cdf(d) - strike * std::exp(-rate * years) * normal_cdf(d - spread);
}

/// The members of structs that hold nothing but floats.
template <class T>
std::vector<float> floats_in(const std::vector<T>& records) {
  std::vector<float> members(records.size() * sizeof(T) / sizeof(float));
  std::memcpy(members.data(), records.data(), records.size() * sizeof(T));
  return members;
}

/// Rounding flips a few pixels at edges, so pictures are compared by the mean of each row.
std::vector<float> row_means(const std::vector<glm::vec3>& picture, int side) {
  return tabulate(side, [&](std::size_t y) {
    float total = 0;
    for (int x = 0; x < side; ++x) total += glm::length(picture[y * side + x]);
    return total / static_cast<float>(side);
  });
}

}  // namespace

void black_scholes(const arena& here) {
  const std::size_t n = here.count;
  const std::vector<float> spot = random_floats(n, 1, 5, 30), strike = random_floats(n, 2, 1, 100),
                           years = random_floats(n, 3, 0.25f, 10);
  race<float> contest(
      tabulate(n, [&](std::size_t i) { return call_price(spot[i], strike[i], years[i]); }), 1e-4);

  const clk::buffer<float> s(spot), k(strike), t(years), out(n);
  contest.add("clk", out, [&] {
    clk::parallel_for(n, [=](std::size_t i) { out[i] = call_price(s[i], k[i], t[i]); }).wait();
  });

  const opencl::array<float> cl_s(spot), cl_k(strike), cl_t(years), cl_out(n), loose_out(n);
  const opencl::kernel exact("black_scholes", {n}),
      loose("black_scholes", {n}, {256}, opencl::rounding::loose);
  const int count = static_cast<int>(n);
  contest.add("OpenCL C", cl_out, [&] { exact(count, cl_s, cl_k, cl_t, cl_out); })
      .at_most(1, here.is_gpu);

  std::vector<float> host_out(n);
  if (here.is_gpu) {
    contest.add("OpenCL C, loose rounding", loose_out,
                [&] { loose(count, cl_s, cl_k, cl_t, loose_out); });
  } else {
    contest
        .add("OpenMP", host_out,
             [&] {
#pragma omp parallel for simd
               for (std::size_t i = 0; i < n; ++i)
                 host_out[i] = call_price(spot[i], strike[i], years[i]);
             })
        .at_most(0.5);
  }
  contest.hold(here.board, "Black-Scholes", 16 * n);
}

void nbody(const arena& here) {
  using gravity::body;
  const int count = here.side(1) * (here.is_gpu ? 8 : 1);
  const std::size_t n = count;
  constexpr float time_step = 0.5f;
  const std::vector<body> bodies = tabulate(n, [=](std::size_t i) {
    clk::rng random(1, i);
    return body{{random.normal(), random.normal(), random.normal()}, 1.0f / count, glm::vec3(0)};
  });
  const auto expected_at = [&](std::size_t i) {
    return gravity::advanced(bodies[i], bodies, time_step);
  };
  race<float> contest(floats_in(tabulate(n, expected_at)), 1e-4);

  const clk::buffer<body> now(bodies), next(n);
  const auto result = [&] { return floats_in(next.to_vector()); };
  contest.add("clk", result, [&] {
    clk::parallel_for(count, [=](int i) {
      next[i] = gravity::advanced(now[i], now, time_step);
    }).wait();
  });

  const opencl::array<float> cl_now(floats_in(bodies)), cl_next(cl_now.size()),
      loose_next(cl_now.size());
  const opencl::kernel exact("nbody", {n}), loose("nbody", {n}, {256}, opencl::rounding::loose);
  contest.add("OpenCL C", cl_next, [&] { exact(count, time_step, cl_now, cl_next); })
      .at_most(here.is_gpu ? 1 : 1.05);
  if (here.is_gpu) {
    contest.add("OpenCL C, loose rounding", loose_next,
                [&] { loose(count, time_step, cl_now, loose_next); });
  }
  contest.hold(here.board, "N-body on GLM, " + std::to_string(count) + " bodies");
}

void raytracer(const arena& here) {
  const int side = here.side(here.is_gpu ? 8 : 64);
  const std::size_t length = side, n = length * length;
  const std::vector<tracer::sphere> scene = tracer::ring_of_balls();
  const auto expected_at = [&](int at) {
    const int y = at / side, x = at % side;
    return tracer::trace(scene, tracer::camera(x, y, side, side));
  };
  race<float> contest(row_means(tabulate(n, expected_at), side), 1e-2);

  const clk::buffer<tracer::sphere> spheres(scene);
  const clk::buffer<glm::vec3> picture(n);
  const auto result = [&] { return row_means(picture.to_vector(), side); };
  contest.add("clk", result, [&] {
    clk::parallel_for({side, side}, [=](int y, int x) {
      picture[y * side + x] = tracer::trace(spheres, tracer::camera(x, y, side, side));
    }).wait();
  });

  const opencl::array<tracer::sphere> cl_scene(scene);
  const opencl::array<glm::vec3> cl_picture(n);
  const opencl::kernel by_hand("raytracer", {length, length}, {32, 8});
  const auto cl_result = [&] { return row_means(cl_picture.to_vector(), side); };
  contest
      .add("OpenCL C", cl_result,
           [&] { by_hand(side, static_cast<int>(scene.size()), cl_scene, cl_picture); })
      .at_most(1.05);
  contest.hold(here.board, "ray tracer on GLM, " + std::to_string(side) + "² pixels");
}

}  // namespace bench
