// Movement with nothing in the way, a chunk at a time.
#pragma once

#include "ecs/world.hpp"

namespace wk {

// Adds velocity times seconds to the position of each row that has any, and marks those rows.
void glide(World& world, Chunk& chunk, double seconds);

}  // namespace wk
