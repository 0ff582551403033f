#include "space/footprint.hpp"

#include <algorithm>
#include <iterator>

namespace wk {
namespace {

constexpr double kLookAhead = 2;  // seconds, and cells at most
constexpr double kWidest = 64;    // cells

bool before(Cell a, Cell b) { return a.x != b.x ? a.x < b.x : a.y < b.y; }

double gap(double at, int32_t line, double side) {
  return std::max({line * side - at, at - (line + 1) * side, 0.0});
}

}  // namespace

Footprint::Change Footprint::aim(double x, double y, double velocity_x, double velocity_y,
                                 double radius) {
  // An entity belongs to the cell of its nearest centimetre.
  x = centimetres(x) / 100.0, velocity_x = within_reach(velocity_x);
  y = centimetres(y) / 100.0, velocity_y = within_reach(velocity_y);
  radius = std::clamp(within_reach(radius), 0.0, kWidest * side_);
  std::vector<Cell> cells;
  add_within(cells, x, y, radius);
  if (const double speed = std::sqrt(velocity_x * velocity_x + velocity_y * velocity_y)) {
    const double seconds = kLookAhead * std::min(1.0, side_ / speed);
    add_within(cells, within_reach(x + velocity_x * seconds),
               within_reach(y + velocity_y * seconds), radius);
  }
  // Letting go later than taking hold keeps a walk along a border from costing anything.
  const double hold = radius + side_ / 2;
  std::ranges::copy_if(cells_, std::back_inserter(cells), [&](Cell cell) {
    const double dx = gap(x, cell.x, side_), dy = gap(y, cell.y, side_);
    return dx * dx + dy * dy <= hold * hold;
  });
  std::ranges::sort(cells, before);
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());

  Change change;
  std::ranges::set_difference(cells, cells_, std::back_inserter(change.gained), before);
  std::ranges::set_difference(cells_, cells, std::back_inserter(change.lost), before);
  cells_ = std::move(cells);
  return change;
}

void Footprint::add_within(std::vector<Cell>& cells, double x, double y, double radius) const {
  const auto line = [this](double metres) { return int32_t(std::floor(metres / side_)); };
  for (int32_t row = line(y - radius); row <= line(y + radius); ++row) {
    const double rise = gap(y, row, side_);
    const double half = std::sqrt(std::max(0.0, radius * radius - rise * rise));
    for (int32_t column = line(x - half); column <= line(x + half); ++column)
      cells.push_back({column, row});
  }
}

}  // namespace wk
