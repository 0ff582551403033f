// The server's whole state for one client on one map.
#pragma once

#include <array>

#include "replication/delivery.hpp"
#include "replication/inputs.hpp"
#include "replication/view.hpp"

namespace wk {

struct alignas(64) Peer {
  Peer(uint32_t name, EntityId controller, uint16_t map_visit, FrameCache& cache,
       const Pacing& pacing)
      : key(name),
        visit(map_visit),
        delivery(pacing, cache.now() - 1, cache.arena.hot()),
        view(cache, controller, name),
        inputs(cache.now() - 1, pacing.tick_rate),
        opened_at(cache.now()),
        first_notice(uint32_t(cache.notices.size())) {}

  // What a usual tick reads comes first.
  static constexpr size_t kHotBytes = 448;

  uint32_t key;
  uint16_t visit;
  bool replying = false;  // one of its notes answers a command
  bool echo_wanted = false;
  bool suspended = false;
  bool streamed = false;  // all that changed until the last tick is acknowledged, or on the stream
  double lag = 0;         // ticks between what the client shows and the tick that is being made
  Delivery delivery;
  std::vector<uint32_t> notes;  // notices of this tick for this client alone
  View view;
  InputQueue inputs;
  std::array<int32_t, 6> bearing{INT32_MIN};  // where it was when that was last reported
  std::optional<Controls> released;  // what follows this tick's, if those kept an earlier press
  Tick opened_at;
  uint32_t first_notice;  // of that tick; earlier events are not for this client
};

}  // namespace wk
