#include "bindings/pump.hpp"

#include <cmath>
#include <limits>

#include "util/simd.hpp"

namespace wk::bindings {
namespace {

constexpr int kStreamId = 0;
// A packet's header and tag, an ACK, and the headers of two frames.
constexpr size_t kOverheadBytes = 80;
// qh3 leaves an ACK out of what it sends for a millisecond after a packet has arrived.
constexpr double kAckDelay = 0.0011;
// The longest that sending pauses while a client's new address is checked.
constexpr double kLongestPause = 1.0;
// Enough to share the cost of a system call, and the first need not wait for the last.
constexpr size_t kPacketsPerSend = 64;

py::object checked(PyObject* result) {
  if (!result) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

// An attribute's name, made once and never freed. pybind11's attr() makes one for each use.
class Name {
 public:
  explicit Name(const char* text) : name_(checked(PyUnicode_InternFromString(text)).release()) {}

  py::object of(py::handle self) const {
    return checked(PyObject_GetAttr(self.ptr(), name_.ptr()));
  }

  template <class... Arguments>
  py::object operator()(py::handle self, const Arguments&... arguments) const {
    PyObject* all[] = {self.ptr(), arguments.ptr()...};
    return checked(PyObject_VectorcallMethod(name_.ptr(), all, std::size(all), nullptr));
  }

 private:
  py::handle name_;
};

struct Names {
  Name receive_datagram{"receive_datagram"}, next_event{"next_event"}, send_stream{"send_stream"},
      send_datagram{"send_datagram"}, poll_transmit{"poll_transmit"}, get_timer{"get_timer"},
      handle_timer{"handle_timer"}, congestion_window{"congestion_window"},
      bytes_in_flight{"bytes_in_flight"}, get_send_buffer_size{"get_send_buffer_size"},
      take_event{"_take_core_event"};
};

const Names& names() {
  static const Names names;
  return names;
}

bool is_datagram(const py::object& event) {
  if (!PyTuple_Check(event.ptr()) || PyTuple_GET_SIZE(event.ptr()) != 2) return false;
  PyObject* kind = PyTuple_GET_ITEM(event.ptr(), 0);
  return PyUnicode_Check(kind) && PyUnicode_CompareWithASCIIString(kind, "datagram") == 0;
}

// The host and port that qh3 sends to.
py::object active_address(py::handle core) {
  return core.attr("active_path")[py::int_(2)][py::slice(0, 2, 1)];
}

size_t size_of(const py::bytes& data) { return size_t(PyBytes_GET_SIZE(data.ptr())); }

}  // namespace

Pump::Pump(py::list queue, py::list arrived, py::tuple peer, bool is_client,
           const PumpLimits& limits)
    : stream_is_open(is_client),
      queue_(std::move(queue)),
      arrived_(std::move(arrived)),
      first_peer_(py::hash(peer)),
      heard_from_(peer[py::slice(0, 2, 1)]),
      limits_(limits),
      is_client_(is_client) {}

void Pump::send_stream(py::handle link, const py::bytes& data) {
  if (open_core.is_none()) return;
  stream_ += std::string_view(data);
  unsent += size_of(data);
  due = 0;
  if (unsent > limits_.stream_backlog)
    link.attr("_fault")("The stream is sent faster than the connection can carry it.");
}

void Pump::send_datagram(const py::bytes& data) {
  if (size_of(data) > limits_.datagram)
    throw py::value_error("A datagram holds " + std::to_string(limits_.datagram) + " bytes, not " +
                          std::to_string(size_of(data)) + ". Split it, or use the stream.");
  if (open_core.is_none()) return;
  datagrams_.push_back(data);
  if (datagrams_.size() > limits_.queued_datagrams) datagrams_.erase(datagrams_.begin());
  due = 0;
}

void Pump::feed(py::handle link, py::handle packet, py::handle sender, double now) try {
  peer_has_moved_ |= py::hash(sender) != first_peer_;
  // It has waited in the socket anyway, and saying so lets our very next packet carry its ACK.
  // But qh3 refuses an ACK that is older than what it acknowledges.
  const py::float_ arrival(std::max(now - kAckDelay, flushed_at_));
  const bool is_first = !std::exchange(was_fed_, true);
  const double was_due = std::exchange(due, 0);
  const py::object core = open_core;
  if (core.is_none()) {
    link.attr("_feed_unless_open")(packet, sender, arrival);
    return;
  }
  names().receive_datagram(core, packet, sender, arrival);
  if (!take_events(link, core)) return;
  // Only a packet that could be decrypted says where the peer is.
  if (peer_has_moved_) note_address(sender, now);
  // A client answers an update with a report soon. A second packet is acknowledged at once.
  if (is_client_ && is_first && !unsent && !open_core.is_none())
    due = std::min(was_due, now + limits_.ack_hold);
} catch (py::error_already_set& error) {
  link.attr("_crashed")(error.value());
}

void Pump::note_address(py::handle sender, double now) {
  py::object address = sender[py::slice(0, 2, 1)];
  if (address.equal(heard_from_)) {
    has_settled_ = now >= pause_until_;
    return;
  }
  heard_from_ = std::move(address);
  pause_until_ = now + kLongestPause;
  has_settled_ = false;
  if (open_core.is_none()) return;
  // qh3 never goes back to an address that it has left, as RFC 9000, 9.3 demands.
  const py::object active = active_address(open_core);
  validated_.add(active);
  const bool is_back = validated_.contains(heard_from_) && !heard_from_.equal(active);
  back_at_ = is_back ? py::reinterpret_borrow<py::object>(sender) : py::none();
}

// qh3 sends to the old address until the new one has answered its challenge. It repeats a lost
// challenge only after a silence, which a packet in every tick would never allow.
bool Pump::must_pause(double now) const {
  if (now >= pause_until_ || open_core.is_none() || !back_at_.is_none()) return false;
  return !heard_from_.equal(active_address(open_core));
}

// Returns whether there was a datagram.
bool Pump::take_events(py::handle link, py::handle core) {
  bool had_datagram = false;
  for (py::object event; !(event = names().next_event(core)).is_none();) {
    if (!is_datagram(event)) {
      names().take_event(link, event);
    } else if (!open_core.is_none()) {
      had_datagram = true;
      arrived_.append(py::handle(PyTuple_GET_ITEM(event.ptr(), 1)));
      if (arrived_.size() > limits_.queued_datagrams) arrived_.attr("pop")(0);
    }
  }
  return had_datagram;
}

void Pump::flush(py::handle link, double now) try {
  flushed_at_ = now;
  const bool pauses = must_pause(now);
  if (pauses) datagrams_.clear();
  // While datagrams go out and packets come back, those reveal a loss as soon as a timer would.
  const bool is_lively = std::exchange(was_fed_, false) && !datagrams_.empty() && !is_client_;
  if (const py::object core = open_core; !core.is_none() && !is_lively && timer_ <= now) {
    names().handle_timer(core, py::float_(now));
    take_events(link, core);
  }
  const py::object core = open_core;
  if (core.is_none()) {
    due = link.attr("_flush_unless_open")(now).cast<double>();
    return;
  }
  if (pauses) {
    transmit(core, py::float_(now));
  } else {
    hand_over(core, now);
  }
  timer_ = 0;
  if (!is_lively) {
    const py::object timer = names().get_timer(core);
    timer_ = timer.is_none() ? std::numeric_limits<double>::infinity()
                             : timer[py::int_(1)].cast<double>();
  }
  due = pauses ? std::min(timer_, pause_until_) : timer_;
} catch (py::error_already_set& error) {
  link.attr("_crashed")(error.value());
}

// A crowd's connections do not stay in the cache from one tick to the next.
void Pump::prefetch_core() const {
  prefetch(open_core.ptr(), size_t(Py_TYPE(open_core.ptr())->tp_basicsize));
}

// Gives qh3 what is waiting, and queues its packets.
void Pump::hand_over(py::handle core, double now) {
  const py::float_ time(now);
  // qh3 sends its challenge to the old address if other frames are queued ahead of it.
  if (peer_has_moved_) transmit(core, time);
  const size_t streaming = stream_is_open ? unsent : 0;
  if (streaming && !stream_.empty()) {
    names().send_stream(core, py::int_(kStreamId), py::bytes(stream_), py::bool_(false));
    stream_.clear();
    if (stream_.capacity() > limits_.packet) stream_.shrink_to_fit();
  }
  const auto packet = int64_t(limits_.packet);
  const int64_t room = names().congestion_window.of(core).cast<int64_t>() -
                       names().bytes_in_flight.of(core).cast<int64_t>();
  if (room >= packet) {
    full_since_.reset();
  } else if (!full_since_) {
    full_since_ = now;
  }
  if (!datagrams_.empty()) {
    // One packet takes the stream, the datagram and our ACK. If it cannot, the stream goes first.
    const bool all_fits = datagrams_.size() == 1 &&
                          streaming + size_of(datagrams_[0]) + kOverheadBytes <= limits_.packet;
    if (room < int64_t(datagrams_.size() + 1) * packet || (streaming && !all_fits))
      transmit(core, time);
    release_datagrams(core, now);
  }
  transmit(core, time);
  if (streaming) unsent = names().get_send_buffer_size(core, py::int_(kStreamId)).cast<size_t>();
}

// qh3 counts datagrams against the window but holds back only the stream. Unchecked, they starve
// the stream on a lossy path, and queue up behind a blocked stream frame.
void Pump::release_datagrams(py::handle core, double now) {
  if (!full_since_ || now - *full_since_ < limits_.full_window) {
    for (size_t at = 0; at < datagrams_.size(); ++at) names().send_datagram(core, datagrams_[at]);
  } else if (now >= next_ping_) {
    // Its ACK reopens the window sooner than QUIC's probes, which back off.
    core.attr("send_ping")(0);
    next_ping_ = now + limits_.full_window;
  }
  datagrams_.clear();
}

void Pump::transmit(py::handle core, py::handle now) try {
  for (py::object packet; !(packet = names().poll_transmit(core, now)).is_none();) {
    // Both addresses get it until it is clear that no late packet from the old one misled us.
    if (back_at_.is_none() || !has_settled_) queue_.append(packet);
    if (!back_at_.is_none()) queue_.append(py::make_tuple(packet[py::int_(0)], back_at_));
  }
} catch (py::error_already_set& error) {
  // Until an address is validated, QUIC allows it three times the bytes that it sent. qh3 raises
  // if the next frame exceeds that, but the frame only has to wait.
  if (!error.matches(PyExc_RuntimeError) || !py::str(error.value()).contains("capacity exhausted"))
    throw;
}

namespace {

// RFC 8999: a long header gives the id's length; a short one has an id of ours.
std::string_view connection_id_of(std::string_view packet, size_t our_size) {
  return packet[0] & 0x80 ? packet.substr(6, uint8_t(packet[5])) : packet.substr(1, our_size);
}

// Feeds each packet to the link that `routes` has for its id, and adds that to `fed`. Returns
// (id, sender, packet) for those that belong to none.
py::list feed_links(const py::list& packets, const py::dict& routes, size_t id_size,
                    const py::dict& fed, double now) {
  struct Arrival {
    py::object link, packet, sender;
    Pump* pump;
  };
  std::vector<Arrival> arrivals;
  arrivals.reserve(packets.size());
  py::list strays;
  for (const py::handle entry : py::tuple(packets)) {
    const auto [packet, sender] = entry.cast<std::pair<py::bytes, py::object>>();
    if (size_of(packet) <= std::max<size_t>(id_size, 6)) continue;
    const py::bytes id(connection_id_of(std::string_view(packet), id_size));
    const auto link = py::reinterpret_borrow<py::object>(PyDict_GetItem(routes.ptr(), id.ptr()));
    if (link) {
      arrivals.push_back({link, packet, sender, &link.cast<Pump&>()});
      fed[link] = py::none();
    } else {
      strays.append(py::make_tuple(id, sender, packet));
    }
  }
  for (size_t at = 0; at < arrivals.size(); ++at) {
    if (at + 2 < arrivals.size()) prefetch(arrivals[at + 2].pump, sizeof(Pump));
    if (at + 1 < arrivals.size()) arrivals[at + 1].pump->prefetch_core();
    const auto& [link, packet, sender, pump] = arrivals[at];
    pump->feed(link, packet, sender, now);
  }
  return strays;
}

// Flushes the links that are due, and calls `send` now and then. Returns those that are not open.
py::list flush_links(const py::dict& links, const py::list& queue, const py::function& send,
                     double now) {
  const py::tuple all(links);
  std::vector<std::pair<py::handle, Pump*>> due;
  for (const py::handle link : all)
    if (Pump& pump = link.cast<Pump&>(); pump.due <= now) due.emplace_back(link, &pump);
  py::list unopen;
  for (size_t at = 0; at < due.size(); ++at) {
    if (at + 1 < due.size()) due[at + 1].second->prefetch_core();
    const auto [link, pump] = due[at];
    pump->flush(link, now);
    if (pump->open_core.is_none()) unopen.append(link);
    if (queue.size() >= kPacketsPerSend) send();
  }
  return unopen;
}

}  // namespace

void bind_pump(py::module_& module) {
  py::class_<Pump>(module, "Pump")
      .def(py::init([](py::list queue, py::list arrived, py::tuple peer, bool is_client,
                       size_t packet, size_t datagram, size_t queued, size_t backlog,
                       double full_window, double ack_hold) {
        return std::make_unique<Pump>(
            queue, arrived, peer, is_client,
            PumpLimits{packet, datagram, queued, backlog, full_window, ack_hold});
      }))
      .def_readwrite("due", &Pump::due)
      .def_readwrite("_open_core", &Pump::open_core)
      .def_readwrite("_stream_is_open", &Pump::stream_is_open)
      .def_readonly("_unsent", &Pump::unsent)
      .def("send_datagram", &Pump::send_datagram)
      .def("send_stream", [](py::handle self,
                             const py::bytes& data) { self.cast<Pump&>().send_stream(self, data); })
      .def("feed", [](py::handle self, const py::bytes& packet, const py::tuple& sender,
                      double now) { self.cast<Pump&>().feed(self, packet, sender, now); })
      .def("flush", [](py::handle self, double now) { self.cast<Pump&>().flush(self, now); })
      .def("_hand_over", &Pump::hand_over)
      .def("_transmit", &Pump::transmit);
  module.def("feed_links", &feed_links);
  module.def("flush_links", &flush_links);
}

}  // namespace wk::bindings
