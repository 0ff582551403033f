// The client's side of the conversation: what it has applied, and its inputs.
#pragma once

#include <flatbuffers/flatbuffers.h>

#include "replication/inputs.hpp"

namespace wk {

namespace wire {
struct Echo;
}  // namespace wire

class Reporter {
 public:
  Reporter(uint16_t map_visit, Tick entered)
      : visit(map_visit), inputs(entered), frame_(entered), newest_(entered) {}

  void applied_update(uint32_t sequence);
  void applied_frame(Tick tick);
  Tick frame() const { return frame_; }
  // Once per tick of the client.
  void sample(const Input& input);

  // The datagrams to send now.
  std::vector<std::string> take_reports();

  const uint16_t visit;
  InputLog inputs;
  ControlLayout layout;
  uint32_t seen = 0;

 private:
  void write_report();

  Tick frame_;
  uint64_t newest_, applied_ = 0;
  uint64_t unreported_ = 0;  // the bits of applied_ that no report has carried yet
  bool has_news_ = false;
  std::vector<std::string> reports_;
  flatbuffers::FlatBufferBuilder builder_{128};
};

}  // namespace wk
