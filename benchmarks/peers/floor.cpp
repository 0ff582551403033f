// The floor: only copying each client's bytes, from one pool into a buffer of its own.
// Usage: floor WORKLOAD CLIENTS BYTES_PER_CLIENT TICKS [--check]
#include <time.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string_view>
#include <vector>

namespace {

constexpr long kWarmUpTicks = 60;
constexpr size_t kPool = 64 * 1024;  // about what one tick's changes take, encoded once

double cpu_ms() {
  timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return double(time.tv_sec) * 1e3 + double(time.tv_nsec) / 1e6;
}

size_t source(size_t client) { return client * 61 % kPool; }

}  // namespace

int main(int argc, char** argv) {
  const bool check = argc == 6 && std::string_view(argv[5]) == "--check";
  if (argc != 5 + check || std::atol(argv[2]) < 1 || std::atof(argv[3]) < 0 ||
      std::atol(argv[4]) < 1) {
    std::fputs("usage: floor WORKLOAD CLIENTS BYTES_PER_CLIENT TICKS [--check]\n", stderr);
    return 2;
  }
  const size_t clients = std::atol(argv[2]);
  const double mean = std::atof(argv[3]);
  const long ticks = std::atol(argv[4]);

  // Sizes differ by a byte, so that their mean is the one asked for.
  const size_t largest = size_t(std::ceil(mean));
  std::vector<std::vector<unsigned char>> outputs;
  for (size_t client = 0; client < clients; ++client)
    outputs.emplace_back(size_t(mean * double(client + 1)) - size_t(mean * double(client)));
  std::vector<unsigned char> pool(kPool + largest + 1);
  std::vector<double> times;
  for (long tick = 0; tick < kWarmUpTicks + ticks; ++tick) {
    std::iota(pool.begin(), pool.end(), static_cast<unsigned char>(tick));
    const double start = cpu_ms();
    for (size_t client = 0; client < clients; ++client)
      std::copy_n(&pool[source(client)], outputs[client].size(), outputs[client].begin());
    if (tick >= kWarmUpTicks) times.push_back(cpu_ms() - start);
    for (size_t client = 0; check && client < clients; ++client) {
      if (std::equal(outputs[client].begin(), outputs[client].end(), &pool[source(client)]))
        continue;
      std::fprintf(stderr, "check failed: tick %ld: client %zu differs\n", tick + 1, client);
      return 1;
    }
  }

  if (check)
    std::fprintf(stderr, "check passed: %zu clients, %ld ticks\n", clients, kWarmUpTicks + ticks);
  size_t sent = 0;
  for (const auto& output : outputs) sent += output.size();
  std::sort(times.begin(), times.end());
  const auto percentile = [&](long percent) { return times[(ticks * percent + 99) / 100 - 1]; };
  std::printf(
      "{\"peer\":\"floor\",\"workload\":\"%s\",\"replicate_ms\":%.5f,\"replicate_p99_ms\":%.5f,"
      "\"bytes_per_client\":%.1f,\"largest_datagram\":%zu,\"entities_in_view\":0,\"ticks\":%ld}\n",
      argv[1], percentile(50), percentile(99), double(sent) / double(clients), largest, ticks);
}
