// Sets of small numbers, 64 to a word.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace wk {

constexpr uint64_t bit_of(size_t number) { return uint64_t(1) << number % 64; }

// Calls visit(first + n) for each bit n of the word, from the lowest.
template <class Visit>
void for_each_bit(uint64_t word, size_t first, Visit&& visit) {
  for (; word; word &= word - 1) visit(uint32_t(first + size_t(std::countr_zero(word))));
}

class Bits {
 public:
  void set(size_t number, bool on = true) {
    if (number / 64 >= words.size()) words.resize(number / 64 + 1);
    uint64_t& word = words[number / 64];
    word = on ? word | bit_of(number) : word & ~bit_of(number);
  }

  // Those from `first` up to, but not including, `end`.
  template <class Visit>
  void for_each_in(uint64_t first, uint64_t end, Visit&& visit) const {
    for (uint64_t at = first / 64; at < words.size() && at * 64 < end; ++at) {
      uint64_t word = words[at];
      if (at == first / 64) word &= ~(bit_of(first) - 1);
      if (at == end / 64) word &= bit_of(end) - 1;
      for_each_bit(word, at * 64, visit);
    }
  }

  std::vector<uint64_t> words;
};

}  // namespace wk
