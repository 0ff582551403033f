// Which of this machine's addresses each peer has dialled, for a socket that listens on them all.
// Linux would answer from the one that suits the route, and the peer would not hear that.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <utility>

namespace wk::bindings {

union SocketAddress {
  sockaddr_in v4;
  sockaddr_in6 v6;
};

// Room for the control message that holds a packet's local address.
struct alignas(cmsghdr) PacketInfo {
  char bytes[CMSG_SPACE(sizeof(in6_pktinfo))];
};

class ReturnPaths {
 public:
  // It forgets a peer only after `most` others have been heard since.
  explicit ReturnPaths(size_t most) : most_(most) {}

  void note(const SocketAddress& peer, const msghdr& received) {
    const cmsghdr* info = CMSG_FIRSTHDR(&received);
    if (!info || received.msg_flags & MSG_CTRUNC) return;
    if (recent_.size() >= most_) older_ = std::exchange(recent_, {});
    PacketInfo& reply = recent_[key_of(peer)];
    std::memcpy(reply.bytes, info, std::min(size_t(info->cmsg_len), sizeof reply.bytes));
    // The answer may have to leave by another interface, so routing chooses that.
    const size_t interface = peer.v4.sin_family == AF_INET6 ? offsetof(in6_pktinfo, ipi6_ifindex)
                                                            : offsetof(in_pktinfo, ipi_ifindex);
    std::memset(reply.bytes + CMSG_LEN(0) + interface, 0, sizeof(int));
  }

  // The header is good until the next note().
  void route(const SocketAddress& peer, msghdr& header) {
    const Key key = key_of(peer);
    for (auto* paths : {&recent_, &older_}) {
      const auto found = paths->find(key);
      if (found == paths->end()) continue;
      header.msg_control = found->second.bytes;
      header.msg_controllen = peer.v4.sin_family == AF_INET6 ? CMSG_SPACE(sizeof(in6_pktinfo))
                                                             : CMSG_SPACE(sizeof(in_pktinfo));
      return;
    }
  }

 private:
  using Key = std::array<uint64_t, 3>;

  static Key key_of(const SocketAddress& peer) {
    if (peer.v4.sin_family != AF_INET6) return {peer.v4.sin_port, peer.v4.sin_addr.s_addr, 0};
    Key key{peer.v6.sin6_port};
    std::memcpy(&key[1], &peer.v6.sin6_addr, sizeof peer.v6.sin6_addr);
    return key;
  }

  size_t most_;
  // Trees, as strangers choose the keys.
  std::map<Key, PacketInfo> recent_, older_;
};

}  // namespace wk::bindings
