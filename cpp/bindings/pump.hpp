// What a QUIC link does for every packet: it drives qh3's Rust core, which only has a Python API,
// without running any Python. QuicLink derives from it, and is called back for all that is rare.
#pragma once

#include <optional>
#include <vector>

#include "bindings/bindings.hpp"

namespace wk::bindings {

// limits.py explains them.
struct PumpLimits {
  size_t packet, datagram, queued_datagrams, stream_backlog;
  double full_window, ack_hold;
};

class Pump {
 public:
  // Packets go to `queue`, and datagrams to `arrived`. `link` is always the Python object of this.
  Pump(py::list queue, py::list arrived, py::tuple peer, bool is_client, const PumpLimits& limits);

  void send_stream(py::handle link, const py::bytes& data);
  void send_datagram(const py::bytes& data);
  void feed(py::handle link, py::handle packet, py::handle sender, double now);
  void flush(py::handle link, double now);

  void prefetch_core() const;
  void hand_over(py::handle core, double now);
  void transmit(py::handle core, py::handle now);

  py::object open_core = py::none();  // while the link is open
  double due = 0;                     // when it next needs a flush
  size_t unsent = 0;                  // stream bytes, here or in qh3, that have not been sent once
  bool stream_is_open;                // only the client can open it, so the server's bytes wait

 private:
  bool take_events(py::handle link, py::handle core);
  void note_address(py::handle sender, double now);
  bool must_pause(double now) const;
  void release_datagrams(py::handle core, double now);

  py::list queue_, arrived_;
  py::ssize_t first_peer_;           // its address's hash, which takes no trip to memory to compare
  py::object heard_from_;            // host and port
  py::object back_at_ = py::none();  // an earlier address, to which the peer has returned
  py::set validated_;                // the hosts and ports that qh3 has sent to
  PumpLimits limits_;
  std::string stream_;
  std::vector<py::bytes> datagrams_;
  std::optional<double> full_since_;
  double timer_ = 0, flushed_at_ = 0, next_ping_ = 0, pause_until_ = 0;
  bool is_client_, was_fed_ = false, peer_has_moved_ = false, has_settled_ = false;
};

}  // namespace wk::bindings
