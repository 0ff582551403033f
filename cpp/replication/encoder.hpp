// Turns what a view found into at most one frame and some datagrams, within the client's budget.
#pragma once

#include "replication/peer.hpp"

namespace wk {

// What came of serving some clients for one tick.
struct alignas(64) Outbox {
  struct Packet {
    uint32_t key;
    size_t offset, size;
  };
  Bytes bytes(const Packet& packet) const {
    return arena.bytes().subspan(packet.offset, packet.size);
  }

  Writer arena;
  std::vector<Packet> frames, datagrams;
  std::vector<Seating> seatings;
  std::vector<std::pair<uint32_t, const char*>> faults;
};

// One for each thread. It changes nothing that clients share.
class Encoder {
 public:
  explicit Encoder(FrameCache& cache) : cache_(cache) {}

  void encode(Peer& peer, Findings& found, Outbox& outbox);

 private:
  // An entry that a snippet does not serve, kept for other clients that are as far behind.
  struct alignas(64) Memo {
    Tick changed = 0, baseline = 0;
    UnitId unit = kNone;
    uint8_t size = 0;
    uint8_t bytes[43];
  };

  // encoder.cpp: the stream.
  void write_urgent(const Findings& found);
  void bring_up_to_date(uint32_t slot);
  void stream_entries(std::span<const Due> due);
  void state_or_defer(uint32_t slot);
  void state_entity(uint32_t slot);
  void state_unit(uint32_t slot);
  void write_notices();
  void begin(Op op, uint32_t slot);
  void send_frame();
  Tick baseline_of(uint32_t slot) const { return peer_->view.baseline_of(peer_->view.slots[slot]); }
  const Unit& unit_in(uint32_t slot) const { return cache_.units[peer_->view.unit_in(slot)]; }
  bool needs_stating(uint32_t slot) const { return unit_in(slot).restated > baseline_of(slot); }

  // encoder_budget.cpp
  bool may_send() const;
  double room() const;
  bool fits(std::span<const Due> due);
  std::span<const Due> choose(std::span<const Due> due);
  double cost_of(const Due& due);
  float priority_of(uint32_t slot) const;

  // encoder_datagrams.cpp
  // The baseline must be no older than unit.restated. Good until the next call.
  Bytes changes(UnitId unit, Tick baseline);
  void write_entries(std::span<const Due> chosen);
  void write_rare_entry(const Due& due);
  void append_entry(uint32_t slot, Bytes entry, Tick needs_frame);
  void send_datagram(bool is_last);
  void post(std::vector<Outbox::Packet>& list, const uint8_t* start, const uint8_t* end);

  FrameCache& cache_;
  Peer* peer_ = nullptr;
  Outbox* outbox_ = nullptr;
  bool vouches_ = false;  // nothing that was due has been held back
  Writer operations_, calm_entries_, scratch_;
  std::vector<uint32_t> notices_;
  std::vector<Due> candidates_, chosen_;
  std::vector<std::pair<float, uint32_t>> ranked_;
  std::vector<Memo> memos_;

  // The datagram that is being filled. The slack lets a snippet be copied without measuring it.
  uint8_t entries_[kLargestEntries + sizeof(Snippet)];
  uint32_t carried_[kLargestEntries];
  size_t size_ = 0, carried_count_ = 0;
  uint32_t first_slot_ = 0, next_slot_ = 0;
};

}  // namespace wk
