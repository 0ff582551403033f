// A loaded cell or level, whose design the clients that subscribe to it hold as well.
#pragma once

#include <set>

#include "records/design.hpp"
#include "replication/unit.hpp"

namespace wk {

struct Showing {
  std::shared_ptr<const Design> design;  // as clients see it
  Extent extent;
  std::set<UnitId> units;  // of the members that have changed and are at home
  std::vector<View*> views;
  // Lengths of runs of members that are there and that are not, by turns. Empty if out of date.
  std::string presence;
  bool is_hidden = false;  // nobody subscribes, so a member that is still active goes by distance
  bool is_news = false;    // in this tick
};

}  // namespace wk
