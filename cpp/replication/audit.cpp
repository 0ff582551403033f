#include "replication/audit.hpp"

namespace wk {
namespace {

using Fault = std::optional<std::string>;

constexpr double kHalfCentimetre = 0.005 + 1e-9;
// Both ends of a distance are rounded to centimetres, and then to a float.
double edge_of(double radius) { return 0.02 + radius * 1e-6; }

bool same_rotation(const Values& ours, const Values& theirs) {
  double dot = 0, length = 0;
  bool as_designed = true;
  for (uint32_t field = 0; field < 4; ++field) {
    as_designed &= ours.get<uint64_t>(field) == theirs.get<uint64_t>(field);
    dot += ours.get<double>(field) * theirs.get<double>(field);
    length += ours.get<double>(field) * ours.get<double>(field);
  }
  const bool is_rotation = length > 0 && std::isfinite(length);
  const double half_angle_cos = is_rotation ? dot / std::sqrt(length) : theirs.get<double>(3);
  return as_designed || std::abs(half_angle_cos) > 1 - 1e-7;  // a twentieth of a degree
}

class Audit {
 public:
  Audit(const Replicator& server, uint32_t key, const Replica& client)
      : server_(server),
        view_(server.peer(key).view),
        client_(client),
        truth_(server.world()),
        copy_(client.world()) {
    const Index avatar = truth_.find(view_.avatar);
    const Values eye = avatar == kNone ? Values{} : truth_.values(avatar, kPosition);
    x_ = eye ? within_reach(eye.get<double>(0)) : view_.eye().x / 100.0;
    y_ = eye ? within_reach(eye.get<double>(1)) : view_.eye().y / 100.0;
  }

  Fault run() {
    copy_.for_each({}, [this](Index held) {
      if (!fault_ && !copy_.has(held, kInLayer)) check_held(held);  // or it is the client's own
    });
    constexpr ComponentId placed[] = {kPlaced};
    truth_.for_each(placed, [this](Index entity) {
      if (is_at_home(entity) && view_.is_subscribed(origin_of(entity))) require(entity);
    });
    require_all_near();
    require_belongings(view_.controller, 0);
    for (EntityId id : {view_.controller, view_.avatar}) require(truth_.find(id));
    for (EntityId id : view_.watched) require(truth_.find(id));
    for (EntityId id : view_.opened)
      truth_.for_each_linked(id, kItem, [this](Index item) { require(item); });
    constexpr ComponentId always[] = {kAlwaysRelevant};
    truth_.for_each(always, [this](Index entity) {
      if (!truth_.target(entity, kItem)) require(entity);
    });
    return fault_;
  }

 private:
  void fail(EntityId id, const std::string& what) {
    if (!fault_) fault_ = "entity " + std::to_string(id) + ": " + what;
  }

  void require(Index entity) {
    if (entity != kNone && copy_.find(truth_.id_of(entity)) == kNone)
      fail(truth_.id_of(entity), "it should be in view, and is missing");
  }

  uint64_t origin_of(Index entity) const { return server_.cache().origin_of(entity); }

  bool is_at_home(Index entity) const {
    const Showing* showing = server_.cache().showing(origin_of(entity));
    const auto* member = showing ? showing->design->find(truth_.id_of(entity)) : nullptr;
    if (!member || showing->is_hidden || truth_.has(entity, kSteering) ||
        truth_.target(entity, kItem))
      return false;
    const auto point = point_of(truth_, entity);
    return !point || wk::is_at_home(*member, showing->extent, *point, server_.cache().cell_metres);
  }

  bool is_within(double x, double y, double radius) const {
    const double dx = within_reach(x) - x_, dy = within_reach(y) - y_;
    return dx * dx + dy * dy <= radius * radius;
  }

  void require_all_near() {
    const double radius = server_.view_radius() - edge_of(server_.view_radius());
    constexpr ComponentId placed[] = {kPosition};
    truth_.for_each_chunk(placed, [&](Chunk& chunk) {
      const Column* position = chunk.columns_of(kPosition);
      const double *x = position[0].as<double>(), *y = position[1].as<double>();
      for (size_t row = 0; row < chunk.entities.size(); ++row)
        if (is_within(x[row], y[row], radius) && !is_at_home(chunk.entities[row]))
          require(chunk.entities[row]);
    });
  }

  void require_belongings(EntityId owner, int depth) {
    if (depth == kLongestChain) return;
    truth_.for_each_linked(owner, kItem, [&](Index item) {
      require(item);
      require_belongings(truth_.id_of(item), depth + 1);
    });
    truth_.for_each_linked(owner, kOwner, [&](Index owned) {
      if (!truth_.target(owned, kItem)) require_belongings(truth_.id_of(owned), depth + 1);
    });
  }

  bool may_see(Index entity) const {
    const EntityId id = truth_.id_of(entity), container = truth_.target(entity, kItem);
    const double keep = keep_radius(server_.view_radius());
    const bool hidden = truth_.has(entity, kInert) && !truth_.has(entity, kSteering);
    if (!hidden && is_at_home(entity) && view_.is_subscribed(origin_of(entity))) return true;
    if (const Values at = truth_.values(entity, kPosition); at && !hidden)
      if (is_within(at.get<double>(0), at.get<double>(1), keep + edge_of(keep))) return true;
    if (id == view_.controller || id == view_.avatar || view_.watched.contains(id)) return true;
    if (!container) return !hidden && truth_.has(entity, kAlwaysRelevant);
    return view_.opened.contains(container) || root_of(truth_, entity) == view_.controller;
  }

  bool may_see(Index entity, ComponentId component) const {
    const Audience audience = truth_.schema()[component].audience;
    return audience == Audience::kEveryone ||
           (audience == Audience::kOwner && root_of(truth_, entity) == view_.controller) ||
           server_.cache().is_granted(truth_.id_of(entity), component, &view_);
  }

  void check_held(Index held) {
    const EntityId id = copy_.id_of(held);
    const Index entity = truth_.find(id);
    if (entity == kNone) return fail(id, "the client holds it, and the server does not");
    if (!may_see(entity)) return fail(id, "the client holds it, and should not see it");
    const Schema& schema = truth_.schema();
    for (ComponentId component : copy_.archetype_of(held).components)
      if (!truth_.has(entity, component) || !may_see(entity, component))
        return fail(id, "the client holds " + schema[component].name + ", and should not");
    for (ComponentId component : truth_.archetype_of(entity).components) {
      if (!may_see(entity, component)) continue;
      const Values theirs = copy_.values(held, component);
      if (!theirs) return fail(id, "the client lacks " + schema[component].name);
      check_values(id, component, truth_.values(entity, component), theirs);
    }
    if (!std::ranges::equal(equipment_of(truth_, id), client_.equipment(id)))
      fail(id, "its equipment differs");
  }

  void check_values(EntityId id, ComponentId component, const Values& ours, const Values& theirs) {
    const ComponentType& type = truth_.schema()[component];
    if (component == kRotation) {
      if (!same_rotation(ours, theirs)) fail(id, "Rotation differs");
      return;
    }
    for (uint32_t number = 0; number < type.fields.size(); ++number) {
      const Field& field = type.fields[number];
      bool same;
      if (component <= kVelocity) {
        const double expected = within_reach(ours.get<double>(number));
        same = std::abs(expected - theirs.get<double>(number)) <= kHalfCentimetre;
      } else if (field.type == FieldType::kQuantized) {
        const double expected =
            std::fmin(std::fmax(ours.get<double>(number), field.low), field.high);
        same = std::abs(expected - theirs.get<double>(number)) <= field.step * 0.5001;
      } else if (field.type == FieldType::kBlob) {
        same = truth_.blob(ours, number) == copy_.blob(theirs, number);
      } else {
        same = std::memcmp(ours.at(number), theirs.at(number), width_of(field.type)) == 0;
      }
      if (!same) return fail(id, type.name + "." + field.name + " differs");
    }
  }

  const Replicator& server_;
  const View& view_;
  const Replica& client_;
  const World &truth_, &copy_;
  double x_, y_;
  Fault fault_;
};

}  // namespace

Fault audit(const Replicator& server, uint32_t key, const Replica& client) {
  const Schema &ours = server.world().schema(), &theirs = client.world().schema();
  bool alike = ours.size() == theirs.size();
  for (ComponentId id = 0; alike && id < ours.size(); ++id)
    alike = std::ranges::equal(ours[id].fields, theirs[id].fields, {}, &Field::type, &Field::type);
  if (!alike) return "the client has other components than the server";
  if (server.world().rows_are_frozen()) return "a system is running";
  return Audit(server, key, client).run();
}

}  // namespace wk
