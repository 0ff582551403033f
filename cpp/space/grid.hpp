// Finds the members within one fixed radius of a point. Only occupied squares take memory, and a
// member that stands still takes no time.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "space/nearness.hpp"
#include "util/bits.hpp"
#include "util/flat_map.hpp"
#include "util/simd.hpp"

namespace wk {

class Grid {
 public:
  explicit Grid(double radius_centimetres);

  float radius_squared() const { return radius_squared_; }

  void place(uint32_t member, Point point) {
    if (member < seats_.size() && seats_[member].square != kNone) {
      Square& square = squares_[seats_[member].square];
      if (uint32_t(point.x - square.corner.x) < side_ &&
          uint32_t(point.y - square.corner.y) < side_)
        return void(square.points[seats_[member].at] = point);
    }
    move(member, point);
  }
  // In this order, some time apart.
  void prefetch_seat(uint32_t member) const {
    if (member < seats_.size()) prefetch(&seats_[member]);
  }
  void prefetch_point(uint32_t member) const {
    if (member < seats_.size() && seats_[member].square != kNone)
      prefetch(&squares_[seats_[member].square].points[seats_[member].at]);
  }
  void prefetch_near(Point centre) const {
    for_each_square(centre, [](const Square& square) {
      prefetch(square.points.data(), std::min<size_t>(square.points.size(), 64) * sizeof(Point));
      prefetch(square.members.data(), std::min<size_t>(square.members.size(), 64) * 4);
    });
  }
  void remove(uint32_t member);

  // Marks the member's square, for one tick.
  void disturb(uint32_t member, uint64_t tick) {
    squares_[seats_[member].square].disturbed = disturbed_ = tick;
  }
  bool is_disturbed_near(Point centre, uint64_t tick) const;

  // Equal for points in one square.
  uint64_t key_at(Point point) const { return key_of(line_of(point.x), line_of(point.y)); }
  template <class Visit>
  void for_each_near(Point centre, Visit&& visit) const {
    for_each_square(centre, [&](const Square& square) {
      const uint32_t* members = square.members.data();
      for (size_t first = 0; first < square.points.size(); first += 64) {
        const size_t count = std::min<size_t>(64, square.points.size() - first);
        for_each_bit(which_within(&square.points[first], count, centre, radius_squared_), first,
                     [&](uint32_t at) { visit(members[at]); });
      }
    });
  }

 private:
  struct alignas(64) Square {
    Point corner;
    uint64_t disturbed = 0;
    std::vector<Point> points;
    std::vector<uint32_t> members;
  };
  struct Seat {
    uint32_t square = kNone, at = 0;
  };

  static constexpr int32_t kShift = 1 << 30;

  void move(uint32_t member, Point point);
  // Shifted so that the division never sees a negative number.
  uint32_t line_of(int32_t coordinate) const { return uint32_t(coordinate + kShift) / side_; }
  static uint64_t key_of(uint32_t column, uint32_t row) { return uint64_t(column) << 32 | row; }

  template <class Visit>
  void for_each_square(Point centre, Visit&& visit) const {
    const uint32_t column = line_of(centre.x), row = line_of(centre.y);
    for (uint32_t y = row - 1; y <= row + 1; ++y)
      for (uint32_t x = column - 1; x <= column + 1; ++x)
        if (const uint32_t found = square_at_.find(key_of(x, y)); found != kNone)
          visit(squares_[found]);
  }

  float radius_squared_;
  uint32_t side_;
  uint64_t disturbed_ = 0;
  std::vector<Square> squares_;
  std::vector<uint32_t> free_squares_;
  FlatMap<uint64_t> square_at_;
  std::vector<Seat> seats_;  // by member
};

}  // namespace wk
