#include "replication/reporter.hpp"

#include "wire_generated.h"

namespace wk {

void Reporter::applied_update(uint32_t sequence) {
  const auto ahead = int64_t(widen(sequence, newest_) - newest_);
  if (ahead <= -kAcknowledgedBits) return;
  if (ahead > 0) {
    // Nothing may slide out of the window before the server has been told of it.
    if (std::countl_zero(unreported_) < ahead && unreported_) write_report();
    applied_ = ahead < kAcknowledgedBits ? applied_ << ahead : 0;
    unreported_ = unreported_ ? unreported_ << ahead : 0;
    newest_ += uint64_t(ahead);
  }
  const uint64_t bit = uint64_t(1) << std::max<int64_t>(-ahead, 0);
  applied_ |= bit;
  unreported_ |= bit;
  has_news_ = true;
}

void Reporter::applied_frame(Tick tick) {
  frame_ = tick;
  has_news_ = true;
}

void Reporter::sample(const Input& input) {
  inputs.sample(input);
  has_news_ |= !inputs.waiting().empty();
}

std::vector<std::string> Reporter::take_reports() {
  if (has_news_) write_report();
  return std::exchange(reports_, {});
}

void Reporter::write_report() {
  builder_.Clear();
  constexpr size_t kRoom = kLargestDatagram - 96;
  const size_t size = layout.wire_size();
  const size_t count = std::min(inputs.waiting().size(), kRoom / (sizeof(wire::Direction) + size));
  const std::span<const Input> newest = std::span(inputs.waiting()).last(count);
  flatbuffers::Offset<flatbuffers::Vector<const wire::Direction*>> list;
  flatbuffers::Offset<flatbuffers::Vector<uint8_t>> controls;
  if (count) {
    wire::Direction* out = nullptr;
    list = builder_.CreateUninitializedVectorOfStructs(count, &out);
    for (const Input& input : newest) *out++ = {input.direction.x, input.direction.y};
  }
  if (count && size) {
    uint8_t* out = nullptr;
    controls = builder_.CreateUninitializedVector(count * size, &out);
    for (const Input& input : newest) {
      std::copy_n(input.controls.begin(), layout.size(), out);
      store(out + layout.size(), input.pressed);
      out += size;
    }
  }
  builder_.Finish(wire::CreateReport(builder_, visit, uint32_t(newest_), applied_, uint32_t(frame_),
                                     count ? uint32_t(inputs.last() + 1 - count) : 0, list,
                                     controls, seen));
  reports_.emplace_back(text_of({builder_.GetBufferPointer(), builder_.GetSize()}));
  unreported_ = 0;
  has_news_ = false;
}

}  // namespace wk
