#include "space/grid.hpp"

#include <stdexcept>

namespace wk {

Grid::Grid(double radius) {
  if (!(radius > 0 && radius <= kWorldReach * 110))
    throw std::invalid_argument("the view radius is out of range");
  radius_squared_ = float(radius * radius);
  // A little over the radius, so that rounding finds nothing beyond the nine squares.
  side_ = uint32_t(radius * 1.001) + 1;
}

void Grid::move(uint32_t member, Point point) {
  if (member >= seats_.size()) seats_.resize(member + 1);
  const uint64_t key = key_at(point);
  remove(member);
  uint32_t found = square_at_.find(key);
  if (found == kNone) {
    if (free_squares_.empty()) {
      free_squares_.push_back(uint32_t(squares_.size()));
      squares_.emplace_back();
    }
    found = free_squares_.back();
    free_squares_.pop_back();
    squares_[found].corner = {int32_t(line_of(point.x) * side_) - kShift,
                              int32_t(line_of(point.y) * side_) - kShift};
    square_at_.set(key, found);
  }
  Square& square = squares_[found];
  seats_[member] = {found, uint32_t(square.members.size())};
  square.points.push_back(point);
  square.members.push_back(member);
}

void Grid::remove(uint32_t member) {
  if (member >= seats_.size() || seats_[member].square == kNone) return;
  const Seat seat = seats_[member];
  Square& square = squares_[seat.square];
  square.points[seat.at] = square.points.back();
  square.members[seat.at] = square.members.back();
  seats_[square.members[seat.at]].at = seat.at;
  square.points.pop_back();
  square.members.pop_back();
  seats_[member] = {};
  if (!square.members.empty()) return;
  square_at_.erase(key_at(square.corner));
  free_squares_.push_back(seat.square);
}

bool Grid::is_disturbed_near(Point centre, uint64_t tick) const {
  bool disturbed = false;
  if (disturbed_ == tick)
    for_each_square(centre, [&](const Square& square) { disturbed |= square.disturbed == tick; });
  return disturbed;
}

}  // namespace wk
