// Many UDP packets in one system call, on Linux. Elsewhere net/quic/udp.py makes a call for each.
#include "bindings/bindings.hpp"

#ifdef __linux__
#include <arpa/inet.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>

#include "bindings/return_paths.hpp"

namespace wk::bindings {
namespace {

constexpr size_t kBatch = 64;
// Larger than any packet that our peers send; a longer one is cut and fails to decrypt.
constexpr size_t kReadBytes = 2048;

struct Batch {
  void describe(size_t at, char* data, size_t size, socklen_t address_size) {
    buffers[at] = {data, size};
    headers[at] = {};
    headers[at].msg_hdr.msg_name = address_size ? &addresses[at] : nullptr;
    headers[at].msg_hdr.msg_namelen = address_size;
    headers[at].msg_hdr.msg_iov = &buffers[at];
    headers[at].msg_hdr.msg_iovlen = 1;
  }

  void make_room_for_info(size_t at) {
    headers[at].msg_hdr.msg_control = infos[at].bytes;
    headers[at].msg_hdr.msg_controllen = sizeof infos[at].bytes;
  }

  std::array<mmsghdr, kBatch> headers;
  std::array<iovec, kBatch> buffers;
  std::array<SocketAddress, kBatch> addresses;
  std::array<PacketInfo, kBatch> infos;
};

// As Python's socket module gives it.
py::tuple tuple_of(const SocketAddress& address) {
  char text[INET6_ADDRSTRLEN];
  if (address.v4.sin_family == AF_INET6) {
    const sockaddr_in6& v6 = address.v6;
    inet_ntop(AF_INET6, &v6.sin6_addr, text, sizeof text);
    return py::make_tuple(py::str(text), ntohs(v6.sin6_port), ntohl(v6.sin6_flowinfo),
                          v6.sin6_scope_id);
  }
  // inet_ntop would call sprintf, which costs as much as receiving the packet.
  const uint32_t host = ntohl(address.v4.sin_addr.s_addr);
  char* end = text;
  for (const int shift : {24, 16, 8, 0}) {
    end = std::to_chars(end, end + 3, uint8_t(host >> shift)).ptr;
    *end++ = '.';
  }
  return py::make_tuple(py::str(text, size_t(end - 1 - text)), ntohs(address.v4.sin_port));
}

socklen_t parse(py::handle tuple, SocketAddress& address) {
  const Py_ssize_t size = PyTuple_Check(tuple.ptr()) ? PyTuple_GET_SIZE(tuple.ptr()) : 0;
  if (size != 2 && size != 4) throw py::type_error("an address is a tuple of 2 or 4");
  const auto number = [&](Py_ssize_t at, unsigned long most) {
    const unsigned long value = PyLong_AsUnsignedLong(PyTuple_GET_ITEM(tuple.ptr(), at));
    if (PyErr_Occurred()) throw py::error_already_set();
    if (value > most) throw py::value_error("a number in an address is too large");
    return uint32_t(value);
  };
  const char* host = PyUnicode_AsUTF8(PyTuple_GET_ITEM(tuple.ptr(), 0));
  if (!host) throw py::error_already_set();
  const uint16_t port = htons(uint16_t(number(1, UINT16_MAX)));
  std::memset(&address, 0, sizeof address);
  if (size == 2 && inet_pton(AF_INET, host, &address.v4.sin_addr) == 1) {
    address.v4.sin_family = AF_INET;
    address.v4.sin_port = port;
    return sizeof address.v4;
  }
  if (size == 2 || inet_pton(AF_INET6, host, &address.v6.sin6_addr) != 1)
    throw py::value_error("an address needs a numeric host");
  address.v6.sin6_family = AF_INET6;
  address.v6.sin6_port = port;
  address.v6.sin6_flowinfo = htonl(number(2, UINT32_MAX));
  address.v6.sin6_scope_id = number(3, UINT32_MAX);
  return sizeof address.v6;
}

// Appends up to `most` (packet, sender). Returns the errors, which are about earlier sends.
py::list receive_packets(int socket, size_t most, py::list& packets, ReturnPaths* paths) {
  thread_local std::vector<char> room(kBatch * kReadBytes);
  py::list errors;
  Batch batch;
  while (most) {
    const size_t wanted = std::min(most, kBatch);
    for (size_t at = 0; at < wanted; ++at) {
      batch.describe(at, &room[at * kReadBytes], kReadBytes, sizeof(SocketAddress));
      if (paths) batch.make_room_for_info(at);
    }
    const int count = recvmmsg(socket, batch.headers.data(), wanted, MSG_DONTWAIT, nullptr);
    if (count < 0) {
      const int error = errno;
      if (error == EAGAIN) break;
      errors.append(error);
      --most;
      continue;
    }
    for (int at = 0; at < count; ++at) {
      if (paths) paths->note(batch.addresses[at], batch.headers[at].msg_hdr);
      const py::bytes packet(&room[at * kReadBytes], batch.headers[at].msg_len);
      packets.append(py::make_tuple(packet, tuple_of(batch.addresses[at])));
    }
    if (size_t(count) < wanted) break;
    most -= wanted;
  }
  return errors;
}

// Each is a tuple that starts with the packet and its destination. Returns an error for each lost.
py::list send_packets(int socket, const py::list& queue, bool connected, ReturnPaths* paths) {
  const py::tuple packets(queue);  // keeps them alive, whatever becomes of the list
  py::list errors;
  Batch batch;
  for (size_t first = 0; first < packets.size(); first += kBatch) {
    const size_t count = std::min(packets.size() - first, kBatch);
    for (size_t at = 0; at < count; ++at) {
      PyObject* entry = PyTuple_GET_ITEM(packets.ptr(), first + at);
      if (!PyTuple_Check(entry) || PyTuple_GET_SIZE(entry) < 2 ||
          !PyBytes_Check(PyTuple_GET_ITEM(entry, 0)))
        throw py::type_error("a packet is a tuple of bytes and an address");
      PyObject* packet = PyTuple_GET_ITEM(entry, 0);
      batch.describe(at, PyBytes_AS_STRING(packet), size_t(PyBytes_GET_SIZE(packet)),
                     connected ? 0 : parse(PyTuple_GET_ITEM(entry, 1), batch.addresses[at]));
      if (paths && !connected) paths->route(batch.addresses[at], batch.headers[at].msg_hdr);
    }
    for (size_t at = 0; at < count;) {
      const int sent = sendmmsg(socket, &batch.headers[at], count - at, MSG_DONTWAIT);
      const int error = errno;
      if (sent < 0) errors.append(error);
      at += size_t(std::max(sent, 1));
    }
  }
  return errors;
}

}  // namespace
}  // namespace wk::bindings
#endif

void wk::bindings::bind_udp([[maybe_unused]] py::module_& module) {
#ifdef __linux__
  py::class_<ReturnPaths>(module, "ReturnPaths").def(py::init<size_t>());
  module.def("receive_packets", &receive_packets);
  module.def("send_packets", &send_packets);
#endif
}
