#include "space/movement.hpp"

#include "space/glide.hpp"

namespace wk {
namespace {

void write(World& world, Index entity, ComponentId component, std::initializer_list<double> to) {
  const Values values = world.values(entity, component);
  if (!values) return;
  bool changed = false;
  uint32_t field = 0;
  for (double value : to) {
    changed |= values.get<double>(field) != value;
    values.set(field++, value);
  }
  if (changed) world.touch(entity, component);
}

// The cosine and sine of the entity's yaw.
std::pair<double, double> facing(const World& world, Index entity) {
  const Values rotation = world.values(entity, kRotation);
  const double z = rotation ? rotation.get<double>(2) : 0;
  const double w = rotation ? rotation.get<double>(3) : 0;
  const double norm = z * z + w * w;
  if (!(norm > 0) || std::isinf(norm)) return {1, 0};
  return {(w * w - z * z) / norm, 2 * z * w / norm};
}

void follow_parent(World& world, Index child) {
  const Index parent = world.find(world.target(child, kAttachment));
  const Values base = parent == kNone ? Values{} : world.values(parent, kPosition);
  if (!base) return;
  const Vec at = within_reach(vec_of(base) + offset_from_parent(world, child, parent));
  const auto up = world.values(child, kAttachment).get<double>(kAttachmentZ);
  write(world, child, kPosition, {at.x, at.y, within_reach(base.get<double>(2) + up)});
}

void carry(World& world, Index entity, int depth) {
  follow_parent(world, entity);
  if (depth == kLongestChain) return;
  world.for_each_linked(world.id_of(entity), kAttachment,
                        [&](Index child) { carry(world, child, depth + 1); });
}

}  // namespace

Direction Direction::towards(Vec way) {
  const double length = std::hypot(way.x, way.y);
  if (!std::isfinite(length)) return {};
  const double scale = kFullTilt / std::max(length, 1.0);
  return {int16_t(std::lround(way.x * scale)), int16_t(std::lround(way.y * scale))};
}

Vec Direction::velocity(double speed) const {
  const Vec tilt{double(x), double(y)};
  return tilt * (within_reach(speed) / std::max(tilt.length(), kFullTilt));
}

Vec steered(const Space& space, Index avatar, Vec from, Direction direction, double seconds) {
  const auto speed = space.world.values(avatar, kSteering).get<double>(kSteeringSpeed);
  return space.slide(space.mover_of(avatar, true), from, direction.velocity(speed) * seconds);
}

void Movement::integrate(double seconds) {
  World& world = space.world;
  const bool is_obstructed = space.ground.has_walls() || space.bodies.any_solid();
  constexpr ComponentId moving[] = {kPosition, kVelocity};
  world.for_each_chunk(moving, [&](Chunk& chunk) {
    if (chunk.archetype.has(kAttachment) || chunk.archetype.has(kWalk)) return;
    if (!is_obstructed && !chunk.archetype.is_body()) return glide(world, chunk, seconds);
    const Column *position = chunk.columns_of(kPosition), *velocity = chunk.columns_of(kVelocity);
    const uint8_t* driven = chunk.archetype.has(kSteering)
                                ? chunk.columns_of(kSteering)[kSteeringDriven].as<uint8_t>()
                                : nullptr;
    double *x = position[0].as<double>(), *y = position[1].as<double>();
    double* z = position[2].as<double>();
    const double *vx = velocity[0].as<double>(), *vy = velocity[1].as<double>();
    const double* vz = velocity[2].as<double>();
    uint8_t* marks = nullptr;
    for (size_t row = 0, rows = chunk.entities.size(); row < rows; ++row) {
      if ((vx[row] == 0 && vy[row] == 0 && vz[row] == 0) || (driven && driven[row])) continue;
      const Index entity = chunk.entities[row];
      const Vec from = within_reach(Vec{x[row], y[row]});
      const Vec by = within_reach(Vec{vx[row], vy[row]}) * seconds;
      step(entity, from, space.slide(space.mover_of(entity, driven), from, by));
      if (vz[row] == 0) continue;
      z[row] = within_reach(z[row] + vz[row] * seconds);
      if (!marks) marks = world.marks_for_writing(chunk, kPosition);
      marks[row] = 1;
    }
  });
}

void Movement::steer(Index avatar, Direction direction, double seconds) {
  World& world = space.world;
  if (!world.has(avatar, kSteering) || !world.has(avatar, kPosition)) return;
  if (world.has(avatar, kInert)) direction = {};
  const bool driven = !direction.is_still();
  if (driven) world.remove(avatar, kWalk);
  const Values steering = world.values(avatar, kSteering);
  const bool was_driven = steering.get<uint8_t>(kSteeringDriven);
  if (driven != was_driven) {
    steering.set<uint8_t>(kSteeringDriven, driven);
    world.touch(avatar, kSteering);
  }
  // Input that only aims must not stop what the game has set moving.
  if (!driven && !was_driven) return;
  set_course(avatar, direction.velocity(steering.get<double>(kSteeringSpeed)));
  const Vec from = vec_of(world.values(avatar, kPosition));
  if (driven) step(avatar, from, steered(space, avatar, from, direction, seconds));
}

void Movement::step(Index entity, Vec from, Vec to) {
  write(space.world, entity, kPosition, {to.x, to.y});
  if (from == to) return;
  space.bodies.moved(entity, to);
  touches_.note_step(entity, from, to);
}

void Movement::set_course(Index entity, Vec velocity) {
  write(space.world, entity, kVelocity, {velocity.x, velocity.y, 0});
  if (velocity == Vec{}) return;
  // Halfway between the x axis and the course, in the form that does not cancel.
  const double speed = velocity.length();
  const Vec half = velocity.x >= 0
                       ? Vec{speed + velocity.x, velocity.y}
                       : Vec{std::abs(velocity.y), std::copysign(speed - velocity.x, velocity.y)};
  if (const double length = half.length(); length > 0)
    write(space.world, entity, kRotation, {0, 0, half.y / length, half.x / length});
}

double yaw_of(const World& world, Index entity) {
  const auto [cos, sin] = facing(world, entity);
  return sin == 0 && cos > 0 ? 0 : std::atan2(sin, cos);
}

Vec offset_from_parent(const World& world, Index child, Index parent) {
  const Values offset = world.values(child, kAttachment);
  const auto forward = offset.get<double>(kAttachmentX), left = offset.get<double>(kAttachmentY);
  const auto [cos, sin] = facing(world, parent);
  return within_reach(Vec{forward * cos - left * sin, forward * sin + left * cos});
}

void carry_attachments(World& world) {
  constexpr ComponentId attached[] = {kAttachment};
  world.for_each(attached, [&](Index child) {
    const Index parent = world.find(world.target(child, kAttachment));
    if (parent != kNone && (!world.has(parent, kAttachment) || world.has(parent, kInert)))
      carry(world, child, 0);
  });
}

void carry_attachments(World& world, Index entity) { carry(world, entity, 0); }

std::vector<Index> entities_near(const World& world, ComponentSet wanted, double x, double y,
                                 double radius) {
  wanted.push_back(kPosition);
  std::vector<Index> found;
  const auto is_near = [&](double at_x, double at_y) {
    return (at_x - x) * (at_x - x) + (at_y - y) * (at_y - y) <= radius * radius;
  };
  if (!world.rows_are_tidy()) {
    world.for_each(wanted, [&](Index entity) {
      const Values position = world.values(entity, kPosition);
      if (is_near(position.get<double>(0), position.get<double>(1))) found.push_back(entity);
    });
    return found;
  }
  world.for_each_chunk(wanted, [&](Chunk& chunk) {
    const Column* position = chunk.columns_of(kPosition);
    const double *xs = position[0].as<double>(), *ys = position[1].as<double>();
    for (size_t row = 0, rows = chunk.entities.size(); row < rows; ++row)
      if (is_near(xs[row], ys[row])) found.push_back(chunk.entities[row]);
  });
  return found;
}

}  // namespace wk
