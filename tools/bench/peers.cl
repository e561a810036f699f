// The benchmark's kernels as one would write them by hand: a work-item for each element.

kernel void triad(int count, float scale, global const float* a, global const float* b,
                  global float* out) {
  int i = get_global_id(0);
  if (i < count) out[i] = a[i] + scale * b[i];
}

kernel void stencil(int rows, int columns, global const float* in, global float* out) {
  int x = get_global_id(0), y = get_global_id(1);
  if (y >= rows - 2 || x >= columns - 2) return;
  int at = (y + 1) * columns + x + 1;
  out[at] = 0.2f * (in[at] + in[at - 1] + in[at + 1] + in[at - columns] + in[at + columns]);
}

kernel void transpose(int rows, int columns, global const float* in, global float* out) {
  int x = get_global_id(0), y = get_global_id(1);
  if (y < rows && x < columns) out[x * rows + y] = in[y * columns + x];
}

kernel void gather(int count, global const uint* indexes, global const float* in,
                   global float* out) {
  int i = get_global_id(0);
  if (i < count) out[i] = in[indexes[i]];
}

kernel void scatter_add(int count, global const uint* indexes, global const float* in,
                        global float* out) {
  int i = get_global_id(0);
  if (i >= count) return;
  volatile global uint* bits = (volatile global uint*)&out[indexes[i]];
  uint seen = *bits, assumed;
  do {
    assumed = seen;
    seen = atomic_cmpxchg(bits, assumed, as_uint(as_float(assumed) + in[i]));
  } while (seen != assumed);
}

kernel void scale_and_shift(int count, global float* values) {
  int i = get_global_id(0);
  if (i < count) values[i] = 2 * values[i] + 1;
}

kernel void add(int count, int amount, global int* values) {
  int i = get_global_id(0);
  if (i < count) values[i] += amount;
}

typedef struct {
  float amplitude, frequency, phase;
} wave;

kernel void wave_sum(int count, int wave_count, global const wave* waves, global const float* base,
                     global float* out) {
#pragma OPENCL FP_CONTRACT OFF
  int t = get_global_id(0);
  if (t >= count) return;
  float sum = base[t];
  for (int k = 0; k < wave_count; ++k) {
    sum += waves[k].amplitude * cos(M_PI_F * waves[k].frequency * t + waves[k].phase);
  }
  out[t] = sum;
}

float normal_cdf(float x) {
  float k = 1 / (1 + 0.2316419f * fabs(x));
  float series =
      k * (0.31938153f +
           k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * exp(-0.5f * x * x) * series;
  return x > 0 ? 1 - tail : tail;
}

kernel void black_scholes(int count, global const float* spot, global const float* strike,
                          global const float* years, global float* price) {
  const float rate = 0.02f, volatility = 0.3f;
  int i = get_global_id(0);
  if (i >= count) return;
  float spread = volatility * sqrt(years[i]);
  float d = (log(spot[i] / strike[i]) + (rate + volatility * volatility / 2) * years[i]) / spread;
  price[i] = spot[i] * normal_cdf(d) - strike[i] * exp(-rate * years[i]) * normal_cdf(d - spread);
}

typedef struct {
  float position[3], mass, velocity[3];
} body;

kernel void nbody(int count, float time_step, global const body* now, global body* next) {
  int i = get_global_id(0);
  if (i >= count) return;
  float3 position = vload3(0, now[i].position), acceleration = 0;
  for (int j = 0; j < count; ++j) {
    float3 offset = vload3(0, now[j].position) - position;
    float distance_squared = dot(offset, offset) + 0.01f;
    acceleration += offset * (now[j].mass / (distance_squared * sqrt(distance_squared)));
  }
  float3 velocity = vload3(0, now[i].velocity) + time_step * acceleration;
  vstore3(position + time_step * velocity, 0, next[i].position);
  vstore3(velocity, 0, next[i].velocity);
  next[i].mass = now[i].mass;
}

typedef struct {
  float centre[3], radius, colour[3], shine;
} sphere;

#define NOWHERE 1e9f

// As GLM does it. On NVIDIA this is also faster than the built-in normalize().
float3 unit(float3 v) { return v * (1 / sqrt(dot(v, v))); }

float first_hit(global const sphere* scene, int count, float3 origin, float3 direction, int* hit) {
  float nearest = NOWHERE;
  for (int i = 0; i < count; ++i) {
    float3 offset = vload3(0, scene[i].centre) - origin;
    float closest = dot(offset, direction), radius = scene[i].radius;
    float half_chord_squared = radius * radius - dot(offset, offset) + closest * closest;
    if (half_chord_squared < 0) continue;
    float along = closest - sqrt(half_chord_squared);
    if (along > 0 && along < nearest) {
      nearest = along;
      *hit = i;
    }
  }
  return nearest;
}

kernel void raytracer(int side, int count, global const sphere* scene, global float* picture) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= side || y >= side) return;
  const float3 sun = (float3)(-0.6f, 0.64f, 0.48f);
  float3 origin = (float3)(0, 2.4f, 7), light = 0;
  float3 direction = unit((float3)(x - side / 2.0f, 0.25f * side - y, -1.3f * side));
  float share = 1;
  for (int bounce = 0; bounce < 5; ++bounce) {
    int hit, blocker;
    float along = first_hit(scene, count, origin, direction, &hit);
    if (along == NOWHERE) {
      float height = clamp(3 * direction.y, 0.0f, 1.0f);
      light += share * mix((float3)(0.9f, 0.9f, 0.95f), (float3)(0.2f, 0.4f, 0.9f), height);
      break;
    }
    origin += along * direction;
    float3 normal = unit(origin - vload3(0, scene[hit].centre));
    origin += 0.005f * normal;
    bool is_sunlit = first_hit(scene, count, origin, sun, &blocker) == NOWHERE;
    float brightness = 0.15f + (is_sunlit ? max(dot(normal, sun), 0.0f) : 0);
    light += share * (1 - scene[hit].shine) * brightness * vload3(0, scene[hit].colour);
    share *= scene[hit].shine;
    direction -= 2 * dot(normal, direction) * normal;
  }
  vstore3(light, y * side + x, picture);
}

#define TILE 16

kernel void matmul(int side, global const float* a, global const float* b, global float* c) {
  local float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int column = get_global_id(0), row = get_global_id(1);
  int x = get_local_id(0), y = get_local_id(1);
  float sum = 0;
  for (int first = 0; first < side; first += TILE) {
    a_tile[y][x] = a[row * side + first + x];
    b_tile[y][x] = b[(first + y) * side + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * side + column] = sum;
}

kernel void sparse_matvec(int rows, global const uint* starts, global const uint* columns,
                          global const float* values, global const float* x, global float* y) {
  int row = get_global_id(0);
  if (row >= rows) return;
  float sum = 0;
  for (uint k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
  y[row] = sum;
}

kernel void mandelbrot(int side, global int* out) {
#pragma OPENCL FP_CONTRACT OFF
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= side || y >= side) return;
  float c_re = 3.0f * x / side - 2, c_im = 2.0f * y / side - 1, re = 0, im = 0;
  int steps = 0;
  for (; steps < 256 && re * re + im * im < 4; ++steps) {
    float next_re = re * re - im * im + c_re;
    im = 2 * re * im + c_im;
    re = next_re;
  }
  out[y * side + x] = steps;
}

kernel void blur(int side, int radius, global const float* in, global float* out) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= side || y >= side) return;
  float sum = 0;
  if (y >= radius && x >= radius && y + radius < side && x + radius < side) {
    for (int dy = -radius; dy <= radius; ++dy) {
      for (int dx = -radius; dx <= radius; ++dx) sum += in[(y + dy) * side + x + dx];
    }
  }
  out[y * side + x] = sum;
}

kernel void dense_matvec(int rows, int columns, global const float* a, global const float* x,
                         global float* y) {
#pragma OPENCL FP_CONTRACT OFF
  int row = get_global_id(0);
  if (row >= rows) return;
  float sum = 0;
  for (int k = 0; k < columns; ++k) sum += a[row * columns + k] * x[k];
  y[row] = sum;
}

kernel void binary_search(int count, int table_size, global const float* table,
                          global const float* keys, global int* out) {
  int i = get_global_id(0);
  if (i >= count) return;
  int low = 0, high = table_size;
  while (low < high) {
    int middle = low + (high - low) / 2;
    if (table[middle] < keys[i]) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  out[i] = low;
}

kernel void add_1(int n, int amount, global int* out, global const int* a) {
  const int i = get_global_id(0);
  if (i < n) out[i] += amount + a[i];
}

#define IN global const int*
kernel void add_19(int n, int amount, global int* out, IN a, IN b, IN c, IN d, IN e, IN f, IN g,
                   IN h, IN j, IN k, IN l, IN m, IN o, IN p, IN q, IN r, IN s, IN t, IN u) {
  const int i = get_global_id(0);
  if (i >= n) return;
  out[i] += amount + a[i] + b[i] + c[i] + d[i] + e[i] + f[i] + g[i] + h[i] + j[i] + k[i] + l[i] +
            m[i] + o[i] + p[i] + q[i] + r[i] + s[i] + t[i] + u[i];
}
