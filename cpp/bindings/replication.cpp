#include <pybind11/numpy.h>

#include "bindings/space.hpp"
#include "replication/audit.hpp"
#include "wire_generated.h"

namespace wk::bindings {
namespace {

using namespace py::literals;

using BoundReplicator = Attached<Replicator>;
using BoundReplica = Attached<Replica>;

// Keys and payloads come as two lists: a tuple for each would keep the garbage collector busy.
py::tuple packets_of(std::span<const Outbox> outboxes, std::vector<Outbox::Packet> Outbox::* kind) {
  size_t count = 0;
  for (const Outbox& outbox : outboxes) count += (outbox.*kind).size();
  py::list keys(count), payloads(count);
  py::ssize_t at = 0;
  for (const Outbox& outbox : outboxes)
    for (const Outbox::Packet& packet : outbox.*kind) {
      PyList_SET_ITEM(keys.ptr(), at, py::int_(packet.key).release().ptr());
      PyList_SET_ITEM(payloads.ptr(), at++, to_python(outbox.bytes(packet)).release().ptr());
    }
  return py::make_tuple(keys, payloads);
}

void receive(BoundReplicator& self, const py::list& keys, const py::list& payloads) {
  if (keys.size() != payloads.size()) throw py::value_error("each report needs a key");
  // A few at a time, so that it takes no memory. Nothing here runs Python that could alter a list.
  std::array<std::pair<uint32_t, Bytes>, 256> reports;
  for (size_t first = 0; first < keys.size(); first += reports.size()) {
    const size_t count = std::min(reports.size(), keys.size() - first);
    for (size_t at = 0; at < count; ++at) {
      PyObject* key = PyList_GET_ITEM(keys.ptr(), first + at);
      PyObject* payload = PyList_GET_ITEM(payloads.ptr(), first + at);
      if (!PyLong_Check(key) || !PyBytes_Check(payload))
        throw py::type_error("a report is a number and bytes");
      reports[at] = {uint32_t(PyLong_AsUnsignedLongMask(key)),
                     bytes_of({PyBytes_AS_STRING(payload), size_t(PyBytes_GET_SIZE(payload))})};
    }
    self->receive(std::span(reports).first(count));
  }
}

std::vector<py::bytes> reports_of(Reporter& reporter) {
  const std::vector<std::string> reports = reporter.take_reports();
  return {reports.begin(), reports.end()};
}

Controls with_controls(BoundReplica& self, Controls controls, const py::list& components) {
  for (py::handle component : components) {
    const RawComponent raw(*self.world, component);
    const std::vector<Field>& fields = self->world().schema()[raw.id].fields;
    for (uint32_t field = 0; field < fields.size(); ++field)
      std::memcpy(self->reporter.layout.place_of(controls, raw.id, field), &raw.fields[field].bits,
                  width_of(fields[field].type));
  }
  return controls;
}

// Ids and revisions in two rows, and x, y, z and yaw in four.
py::tuple display_of(BoundReplica& self, const std::array<double, 4>& area) {
  constexpr ComponentId placed[] = {kPosition};
  const World& world = self->world();
  const Box box{{area[0], area[1]}, {area[2], area[3]}};
  std::vector<std::tuple<EntityId, uint64_t, Spot, double, bool>> rows;
  world.for_each(placed, [&](Index entity) {
    const Spot spot = self.part.presenter.spot_of(entity);
    if (box.contains(spot.at))
      rows.emplace_back(world.id_of(entity), self.part.revision(entity), spot,
                        yaw_of(world, entity), self.part.was_sent(entity));
  });
  const size_t count = rows.size();
  py::array_t<uint64_t> whole({size_t(3), count});
  py::array_t<double> real({size_t(4), count});
  uint64_t* numbers = whole.mutable_data();
  double* places = real.mutable_data();
  for (size_t at = 0; at < count; ++at) {
    const auto& [id, revision, spot, yaw, was_sent] = rows[at];
    numbers[at] = id, numbers[count + at] = revision, numbers[2 * count + at] = was_sent;
    places[at] = spot.at.x, places[count + at] = spot.at.y;
    places[2 * count + at] = spot.z, places[3 * count + at] = yaw;
  }
  return py::make_tuple(whole, real);
}

void bind_replicator(py::module_& module) {
  using Self = BoundReplicator;
  py::class_<Self> bound(module, "Replicator");
  bind_space(bound);
  bound
      .def(py::init([](std::shared_ptr<BoundWorld> world, double view_radius, int32_t cell_size,
                       bool streams, uint32_t tick_rate, double bytes_per_tick,
                       uint64_t timeout_ticks, size_t queue, Tick tick, uint16_t history_ticks,
                       const py::iterable& controls, std::shared_ptr<Crew> crew) {
             const ComponentSet inputs = world->components_of(controls);
             if (tick_rate == 0 || tick >> 62) throw py::value_error("the clock is out of range");
             return new Self(std::move(world), view_radius, checked_cell_size(cell_size), streams,
                             Pacing{tick_rate, bytes_per_tick, timeout_ticks, queue}, tick,
                             history_ticks, inputs, std::move(crew));
           }),
           "world"_a.none(false), "view_radius"_a, "cell_size"_a, "streams"_a, "tick_rate"_a,
           "bytes_per_tick"_a, "timeout_ticks"_a, "most_queued_bytes"_a, "tick"_a,
           "history_ticks"_a, "controls"_a, "crew"_a.none(false))
      .def("tick", [](Self& self) { return self->tick(); })
      .def("open", [](Self& self, uint32_t key, EntityId controller,
                      uint16_t visit) { self->open(key, controller, visit); })
      .def("suspend", [](Self& self, uint32_t key) { self->suspend(key); })
      .def("reopen", [](Self& self, uint32_t key, uint16_t visit) { self->reopen(key, visit); })
      .def("close",
           [](Self& self, uint32_t key) {
             const std::vector<std::string> unsent = self->close(key);
             return std::vector<py::bytes>(unsent.begin(), unsent.end());
           })
      .def("set_eye",
           [](Self& self, uint32_t key, double x, double y) { self->set_eye(key, x, y); })
      .def("eye",
           [](Self& self, uint32_t key) {
             const Point eye = self->peer(key).view.eye();
             return std::pair(eye.x / 100.0, eye.y / 100.0);
           })
      .def("avatar", [](Self& self, uint32_t key) { return self->peer(key).view.avatar; })
      .def("set_avatar", [](Self& self, uint32_t key, EntityId id) { self->set_avatar(key, id); })
      .def("set_watched",
           [](Self& self, uint32_t key, EntityId id, bool on) { self->set_watched(key, id, on); })
      .def("set_opened",
           [](Self& self, uint32_t key, EntityId id, bool on) { self->set_opened(key, id, on); })
      .def("set_shown",
           [](Self& self, uint32_t key, EntityId id, py::handle type, bool on) {
             const ComponentId component = self.world->component_of(type);
             self->set_shown(key, self.world->index_of(id), component, on);
           })
      .def("tell_event",
           [](Self& self, EntityId id, const py::bytes& payload) {
             self->tell_event(self.world->index_of(id), payload);
           })
      .def("tell_equipment",
           [](Self& self, EntityId holder, uint32_t slot, uint32_t kind, EntityId item) {
             return self->tell_equipment(self.world->index_of(holder), {slot, kind, item});
           })
      .def("retract", [](Self& self, uint32_t notice) { self->retract(notice); })
      .def("tell_note", [](Self& self, const std::vector<uint32_t>& keys, const py::bytes& payload,
                           bool is_reply) { self->tell_note(keys, payload, is_reply); })
      .def("receive", &receive)
      .def("move",
           [](Self& self, bool playing, double loading_for) {
             self.world->without_gil([&] { self.part.move(playing, loading_for); });
           })
      .def("apply_controls", [](Self& self) { self->apply_controls(); })
      .def("set_seen", [](Self& self, uint32_t key, uint32_t seen) { self->set_seen(key, seen); })
      .def("place_seen",
           [](Self& self, uint32_t key, EntityId id) {
             return to_python(
                 self->history.spot_of(placed_entity(*self.world, id), self->peer(key).lag));
           })
      .def("raycast_seen",
           [](Self& self, Pair from, Pair to, EntityId caster, bool solid_only,
              const Ignoring& ignoring, uint32_t key) {
             const Ray ray(self->space, from, to, caster, solid_only, ignoring);
             return ray.result(self->history.sweep(self->space, ray.mover, ray.from, ray.by,
                                                   self->peer(key).lag, ray));
           })
      .def("take_touches", [](Self& self) { return self->touches.take_begun(); })
      .def("forget_touch", [](Self& self, EntityId sensor,
                              EntityId other) { self->touches.forget({sensor, other}); })
      .def("take_ended_touches", [](Self& self) { return self->touches.take_ended(); })
      .def("take_ended_walks",
           [](Self& self) {
             std::vector<std::tuple<EntityId, EntityId, Pair, bool>> rows;
             for (const auto& [walker, target, point, arrived] :
                  std::exchange(self->walkers.endings, {}))
               rows.emplace_back(walker, target, Pair(point.x, point.y), arrived);
             return rows;
           })
      .def("replicate",
           [](Self& self) {
             const auto outboxes = self.world->without_gil([&] { return self.part.replicate(); });
             return std::pair(packets_of(outboxes, &Outbox::frames),
                              packets_of(outboxes, &Outbox::datagrams));
           })
      .def("encoding_seconds", [](Self& self) { return self->encoding_time.count(); })
      .def("take_faults", [](Self& self) { return std::exchange(self->faults, {}); })
      .def("has_sent",
           [](Self& self, uint32_t key, Tick tick) { return self->peer(key).view.has_sent(tick); })
      .def("has_confirmed", [](Self& self, uint32_t key,
                               Tick tick) { return self->peer(key).delivery.has_confirmed(tick); })
      .def("holds", [](Self& self, uint32_t key, EntityId id) { return self->holds(key, id); })
      .def(
          "add_showing",
          [](Self& self, uint64_t origin, std::shared_ptr<Design> design, const Corners& extent) {
            self->add_showing(origin, std::move(design), extent_of(extent));
          },
          "origin"_a, "design"_a.none(false), "extent"_a)
      .def("remove_showing", [](Self& self, uint64_t origin) { self->remove_showing(origin); })
      .def("hide_showing",
           [](Self& self, uint64_t origin, bool on) { self->hide_showing(origin, on); })
      .def("subscribe",
           [](Self& self, uint32_t key, uint64_t origin, uint64_t ticket,
              std::optional<std::pair<int32_t, int32_t>> at) {
             self->view(key).subscribe(
                 origin, ticket, at ? std::optional(Cell{at->first, at->second}) : std::nullopt);
           })
      .def("unsubscribe",
           [](Self& self, uint32_t key, uint64_t origin) { self->view(key).unsubscribe(origin); })
      .def("set_aside", [](Self& self, uint32_t key,
                           uint32_t bytes) { return self->delivery(key).set_aside(bytes); })
      .def("is_shown", [](Self& self, uint32_t key,
                          uint64_t origin) { return self->view(key).is_shown(origin); })
      .def("take_bearings",
           [](Self& self, double step) {
             if (!(step >= 1)) throw py::value_error("a step is a metre or more");
             std::vector<std::tuple<uint32_t, double, double, double, double>> rows;
             for (const auto& [key, x, y, vx, vy] : self->take_bearings(step))
               rows.emplace_back(key, x, y, vx, vy);
             return rows;
           })
      .def("near_count", [](Self& self, uint32_t key) { return self->peer(key).view.near_count(); })
      .def("audit", [](Self& self, uint32_t key, BoundReplica& client) {
        return audit(*self.operator->(), key, *client.operator->());
      });
}

void bind_replica(py::module_& module) {
  using Self = BoundReplica;
  using Codes = std::unordered_set<uint32_t>;
  py::class_<Self> bound(module, "Replica");
  bind_space(bound);
  bound
      .def(py::init([](std::shared_ptr<BoundWorld> world, uint16_t visit, Tick tick, Codes slots,
                       Codes kinds, uint32_t tick_rate, int32_t cell_size, bool streams,
                       const py::list& controls) {
             if (tick_rate == 0) throw py::value_error("the clock is out of range");
             auto self =
                 std::make_unique<Self>(world, visit, tick, std::move(slots), std::move(kinds),
                                        tick_rate, checked_cell_size(cell_size), streams);
             py::list types;
             for (py::handle component : controls) types.append(py::type::of(component));
             (*self)->reporter.layout =
                 ControlLayout(world->read().schema(), world->components_of(types));
             if (!controls.empty()) (*self)->reporter.inputs.forget_controls();
             (*self)->presenter.set_controls(with_controls(*self, {}, controls));
             return self;
           }),
           "world"_a.none(false), "visit"_a, "tick"_a, "slots"_a, "kinds"_a, "tick_rate"_a,
           "cell_size"_a, "streams"_a, "controls"_a)
      .def("apply_frame",
           [](Self& self, Tick tick, const py::bytes& operations) {
             py::list rows;
             for (const News& news : self->apply_frame(tick, view_of(operations)))
               rows.append(py::make_tuple(int(news.kind), news.entity, py::bytes(news.payload),
                                          news.worn.slot, news.worn.kind, news.worn.item));
             return rows;
           })
      .def(
          "offer",
          [](Self& self, uint64_t ticket, std::shared_ptr<Design> design) {
            self->offer(ticket, std::move(design));
          },
          "ticket"_a, "design"_a.none(false))
      .def("withdraw", [](Self& self, uint64_t ticket) { self->withdraw(ticket); })
      .def("weight", [](Self& self) { return self->weight(); })
      .def("allow", [](Self& self, size_t bytes, uint32_t seconds) { self->allow(bytes, seconds); })
      .def("finish_frame", [](Self& self) { self->finish_frame(); })
      .def("apply_datagram",
           [](Self& self, const py::bytes& datagram) {
             return self->apply_datagram(view_of(datagram));
           })
      .def("equipment",
           [](Self& self, EntityId holder) {
             std::vector<std::tuple<uint32_t, uint32_t, EntityId>> rows;
             for (const auto& [slot, kind, item] : self->equipment(holder))
               rows.emplace_back(slot, kind, item);
             return rows;
           })
      .def("set_controls",
           [](Self& self, const py::list& components) {
             const Controls controls = with_controls(self, self->presenter.controls(), components);
             self->presenter.set_controls(controls);
           })
      .def("advance",
           [](Self& self, double seconds, double x, double y, EntityId avatar, bool may_move) {
             if (!(seconds >= 0 && seconds <= 1))
               throw py::value_error("a step is a second at most");
             self->presenter.advance(seconds, {x, y}, avatar, may_move);
           })
      .def("place_shown",
           [](Self& self, EntityId id) {
             return to_python(self->presenter.spot_of(placed_entity(*self.world, id)));
           })
      .def("display", &display_of)
      .def("pin", [](Self& self, EntityId avatar, double x,
                     double y) { self->presenter.pin(avatar, {x, y}); })
      .def("checkpoint",
           [](Self& self) {
             return py::make_tuple(self->reporter.frame(), py::bytes(self->checkpoint()));
           })
      .def("resume", [](Self& self, const py::bytes& state) { self->resume(view_of(state)); })
      .def("seen", [](Self& self) { return self->reporter.seen; })
      .def("delay", [](Self& self) { return self->presenter.delay_seconds(); })
      .def("correction", [](Self& self) { return self->presenter.correction(); })
      .def("last_input", [](Self& self) { return self->reporter.inputs.last(); })
      .def("last_echoed_input",
           [](Self& self) { return self->reporter.inputs.first_waiting() - 1; })
      .def("take_reports", [](Self& self) { return reports_of(self->reporter); });

  // A client that acknowledges everything and decodes nothing, for measuring a server.
  py::class_<Reporter>(module, "Acknowledger")
      .def(py::init<uint16_t, Tick>())
      .def("saw_frame", &Reporter::applied_frame)
      .def("saw_datagram",
           [](Reporter& self, const py::bytes& datagram) {
             self.applied_update(Reader(view_of(datagram)).get<wire::UpdateHeader>().sequence());
           })
      .def("take_reports", &reports_of);
}

}  // namespace

void bind_replication(py::module_& module) {
  module.attr("LARGEST_CONTROLS") = kLargestControls;
  module.attr("MOST_SLOTS") = kMostSlots;
  module.attr("LONGEST_SEARCH") = kLongestSearch;
  module.attr("WIDEST_BODY") = kWidestBody;
  module.attr("VECTOR_INSTRUCTIONS") = vector_instructions();
  py::class_<Crew, std::shared_ptr<Crew>>(module, "Crew").def(py::init<uint8_t>());
  bind_replica(module);
  bind_replicator(module);
}

}  // namespace wk::bindings
