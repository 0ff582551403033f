// What benchmarks/ecs.py compares native movement with. It gets the core's choice of instructions.
#include "util/simd.hpp"

extern "C" WK_VECTORIZED void move(double* __restrict x, double* __restrict y, double* __restrict z,
                                   const double* vx, const double* vy, const double* vz,
                                   size_t count, double seconds) {
  for (size_t row = 0; row < count; ++row) {
    x[row] += vx[row] * seconds;
    y[row] += vy[row] * seconds;
    z[row] += vz[row] * seconds;
  }
}
