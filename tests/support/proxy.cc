#include "tests/support/proxy.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

#include "formats/byte_reader.h"
#include "scanners/core/error.h"
#include "tests/support/files.h"

namespace statefsck::test {
namespace {

sockaddr_in MakeLoopbackAddress(int port) {
  return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
}

}  // namespace

Listener::Listener(std::function<void(int)> serve)
    : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)), port_(FindFreePort()) {
  const sockaddr_in address = MakeLoopbackAddress(port_);
  if (bind(*socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(*socket_, 128) != 0)
    throw Error("cannot listen: {}", GetErrnoMessage());
  acceptor_ = std::thread([this, serve = std::move(serve)] {
    std::vector<std::jthread> threads;
    while (Descriptor connection{accept4(*socket_, nullptr, nullptr, SOCK_CLOEXEC)})
      threads.emplace_back([&serve, accepted = std::move(connection)] {
        serve(*accepted);
        shutdown(*accepted, SHUT_RDWR);
      });
  });
}

Listener::~Listener() {
  shutdown(*socket_, SHUT_RDWR);
  acceptor_.join();
}

std::string ReceiveSome(int connection) {
  std::string bytes(size_t{64} << 10, '\0');
  bytes.resize(std::max<ssize_t>(recv(connection, bytes.data(), bytes.size(), 0), 0));
  return bytes;
}

void SendAll(int connection, std::string_view bytes) {
  send(connection, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

void RelayConnection(int client, const std::string& hosts, const RelayFilter& filter_request,
                     const RelayFilter& filter_response) {
  const Descriptor server(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address = MakeLoopbackAddress(std::stoi(hosts.substr(hosts.rfind(':') + 1)));
  if (connect(*server, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return;
  const int enabled = 1;
  for (const int endpoint : {client, *server})
    setsockopt(endpoint, IPPROTO_TCP, TCP_NODELAY, &enabled, sizeof enabled);
  for (std::array<pollfd, 2> endpoints = {{{client, POLLIN}, {*server, POLLIN}}};
       poll(endpoints.data(), 2, -1) > 0;) {
    const bool is_request = endpoints[0].revents != 0;
    std::string bytes = ReceiveSome(is_request ? client : *server);
    if (bytes.empty()) return;
    const auto forwarded = (is_request ? filter_request : filter_response)(std::move(bytes));
    if (!forwarded) return;
    SendAll(is_request ? *server : client, *forwarded);
  }
}

std::optional<std::string> ConsumeJuteMessage(std::string& buffer) {
  ByteReader in(buffer);
  std::string message(in.Take(in.Read<uint32_t>()));
  if (!in.IsOk()) return std::nullopt;
  buffer.erase(0, in.GetOffset());
  return message;
}

DisconnectingProxy::DisconnectingProxy(std::string hosts, Protocol protocol)
    : server_(std::move(hosts)),
      protocol_(protocol),
      listener_([this](int client) { Relay(client); }) {}

// After the handshake, a ZooKeeper request begins with a length, an xid and an opcode.
int DisconnectingProxy::CountWrites(std::string& pending, bool& has_handshake) const {
  if (protocol_ == Protocol::kHttp) {
    const std::string request = std::exchange(pending, "");
    return request.starts_with("PUT ") || request.starts_with("DELETE ") ? 1 : 0;
  }
  constexpr std::array kWriteOpCodes = {1, 2, 5, 7, 14, 15};
  int write_count = 0;
  while (const std::optional<std::string> message = ConsumeJuteMessage(pending)) {
    ByteReader request(*message);
    request.Read<int32_t>();
    if (std::exchange(has_handshake, true) &&
        std::ranges::contains(kWriteOpCodes, request.Read<int32_t>()))
      ++write_count;
  }
  return write_count;
}

void DisconnectingProxy::Relay(int client) {
  std::string pending;
  bool has_handshake = false;
  bool should_disconnect = false;
  RelayConnection(
      client, server_,
      [&](std::string bytes) {
        if (bytes.contains("op=OPEN")) ++open_count_;
        for (int write_count = CountWrites(pending += bytes, has_handshake); write_count > 0;
             --write_count)
          should_disconnect = --remaining_write_count_ == 0 || should_disconnect;
        return bytes;
      },
      [&](std::string bytes) {
        return should_disconnect ? std::nullopt : std::optional(std::move(bytes));
      });
}

}  // namespace statefsck::test
