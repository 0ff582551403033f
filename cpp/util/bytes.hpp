// Packed little-endian bytes: a writer, and a reader that trusts nothing.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace wk {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::span<const uint8_t>;

// The other side's fault, never our own.
struct BadData : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A server asks too much of a client. The text is a field of wk.Limits.
struct Excess : BadData {
  static constexpr const char *kMemory = "client_megabytes", *kTime = "client_seconds";
  using BadData::BadData;
};

inline Bytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

inline std::string_view text_of(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

template <class T>
T load(const uint8_t* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store(uint8_t* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

constexpr size_t kLongestVarint = 10;

inline uint8_t* store_varint(uint8_t* to, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *to++ = uint8_t(value | 0x80);
  *to++ = uint8_t(value);
  return to;
}

class Writer {
 public:
  template <class T>
  void put(T value) {
    store(room_for(sizeof value), value);
    size_ += sizeof value;
  }
  void varint(uint64_t value) { wrote_until(store_varint(room_for(kLongestVarint), value)); }
  void append(Bytes bytes) {
    if (bytes.empty()) return;
    std::memcpy(room_for(bytes.size()), bytes.data(), bytes.size());
    size_ += bytes.size();
  }
  void sized(Bytes bytes) {
    varint(bytes.size());
    append(bytes);
  }
  // For writing in place: at least so many bytes at the end, and then where the writing ended.
  uint8_t* room_for(size_t more) {
    if (more > data_.size() - size_) data_.resize(2 * size_ + more + 64);
    return data_.data() + size_;
  }
  void wrote_until(const uint8_t* end) { size_ = size_t(end - data_.data()); }
  void clear() { size_ = 0; }
  size_t size() const { return size_; }
  Bytes bytes() const { return {data_.data(), size_}; }

 private:
  std::vector<uint8_t> data_;
  size_t size_ = 0;
};

class Reader {
 public:
  explicit Reader(Bytes bytes) : rest_(bytes) {}

  Bytes take(uint64_t count) {
    if (count > rest_.size()) throw BadData("the data is cut short");
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }
  template <class T>
  T get() {
    return load<T>(take(sizeof(T)).data());
  }
  uint64_t varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = get<uint8_t>();
      value |= uint64_t(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    throw BadData("a number is too long");
  }
  Bytes sized() { return take(varint()); }
  size_t left() const { return rest_.size(); }

 private:
  Bytes rest_;
};

}  // namespace wk
