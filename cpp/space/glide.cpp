#include "space/glide.hpp"

#include <algorithm>

#include "space/point.hpp"
#include "util/simd.hpp"

namespace wk {
namespace {

// A run of this many rows that are all still is only read.
constexpr uint32_t kRun = 1024;

// Zero only if all three are, of either sign. The loops here work on bits, since a compiler will
// not vectorize a branch on floating point.
int64_t motion(double x, double y, double z) {
  return (std::bit_cast<int64_t>(x) | std::bit_cast<int64_t>(y) | std::bit_cast<int64_t>(z)) &
         INT64_MAX;
}

// Negative beyond the world's reach, and for NaN.
int64_t room_at(double metres) {
  return std::bit_cast<int64_t>(kWorldReach) - std::bit_cast<int64_t>(std::abs(metres));
}

// Returns whether any row is beyond the world's reach.
WK_VECTORIZED bool move_run(double* __restrict x, double* __restrict y, double* __restrict z,
                            const double* vx, const double* vy, const double* vz,
                            uint8_t* __restrict marks, uint32_t rows, double seconds) {
  int64_t outside = 0, still = 0;  // negative if any row is
  for (size_t row = 0; row < rows; ++row) {
    // The same as adding, but it leaves a still row's bits as they are, even at -0.
    x[row] -= 0 - vx[row] * seconds;
    y[row] -= 0 - vy[row] * seconds;
    z[row] -= 0 - vz[row] * seconds;
    outside |= room_at(x[row]) | room_at(y[row]) | room_at(z[row]);
    still |= motion(vx[row], vy[row], vz[row]) - 1;
  }
  if (still < 0) {
    for (size_t row = 0; row < rows; ++row) marks[row] |= motion(vx[row], vy[row], vz[row]) != 0;
  } else {
    std::memset(marks, 1, rows);
  }
  return outside < 0;
}

WK_VECTORIZED bool is_still(const double* vx, const double* vy, const double* vz, uint32_t rows) {
  int64_t any = 0;
  for (size_t row = 0; row < rows; ++row) any |= motion(vx[row], vy[row], vz[row]);
  return !any;
}

}  // namespace

void glide(World& world, Chunk& chunk, double seconds) {
  const Column *position = chunk.columns_of(kPosition), *velocity = chunk.columns_of(kVelocity);
  const auto count = uint32_t(chunk.entities.size());
  uint8_t* marks = nullptr;
  for (uint32_t first = 0; first < count; first += kRun) {
    const uint32_t rows = std::min(kRun, count - first);
    const auto run = [&](const Column& column) { return column.as<double>() + first; };
    double *x = run(position[0]), *y = run(position[1]), *z = run(position[2]);
    const double *vx = run(velocity[0]), *vy = run(velocity[1]), *vz = run(velocity[2]);
    if (!motion(*vx, *vy, *vz) && is_still(vx, vy, vz, rows)) continue;
    if (!marks) marks = world.marks_for_writing(chunk, kPosition);
    if (!move_run(x, y, z, vx, vy, vz, marks + first, rows, seconds)) continue;
    for (uint32_t row = 0; row < rows; ++row)
      if (motion(vx[row], vy[row], vz[row]))
        for (double* axis : {x, y, z}) axis[row] = within_reach(axis[row]);
  }
}

}  // namespace wk
