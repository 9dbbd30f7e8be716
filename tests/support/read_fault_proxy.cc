#include "tests/support/read_fault_proxy.h"

#include <fmt/format.h>

#include "formats/zookeeper/protocol.h"

namespace statefsck::test {
namespace {

// exists, getData, getACL, getChildren, getChildren2 and multiRead.
constexpr std::array kReadOpCodes = {3, 4, 6, 8, 12, 22};

std::string EncodeInt32(int32_t value) {
  std::string bytes;
  AppendBigEndian(bytes, value);
  return bytes;
}

std::string FormatForbiddenResponse() {
  constexpr std::string_view kBody =
      R"({"RemoteException":{"exception":"AccessControlException","message":"Permission denied"}})";
  return fmt::format("HTTP/1.1 403 Forbidden\r\nContent-Length: {}\r\n\r\n{}", kBody.size(), kBody);
}

}  // namespace

ReadFaultProxy::ReadFaultProxy(std::string hosts, DisconnectingProxy::Protocol protocol)
    : server_(std::move(hosts)), listener_([this, protocol](int client) {
        protocol == DisconnectingProxy::Protocol::kJute ? RelayZooKeeper(client)
                                                        : RelayHttp(client);
      }) {}

void ReadFaultProxy::ArmFault(int read_number, ReadFault fault) {
  const std::scoped_lock lock(mutex_);
  fault_ = fault;
  remaining_read_count_ = read_number;
  failed_request_line_.clear();
}

bool ReadFaultProxy::DisarmFault() {
  const std::scoped_lock lock(mutex_);
  fault_.reset();
  return remaining_read_count_ <= 0;
}

std::optional<ReadFault> ReadFaultProxy::CountRead(const std::string& request_line) {
  const std::scoped_lock lock(mutex_);
  if (!fault_) return std::nullopt;
  if (--remaining_read_count_ == 0) {
    failed_request_line_ = request_line;
    return fault_;
  }
  return !request_line.empty() && request_line == failed_request_line_ ? fault_ : std::nullopt;
}

bool ReadFaultProxy::IsTimeoutArmed() {
  const std::scoped_lock lock(mutex_);
  return fault_ == ReadFault::kTimeout;
}

// After the handshake, a request begins with an xid and an opcode, and a response with that xid, a
// zxid and a status.
void ReadFaultProxy::RelayZooKeeper(int client) {
  std::string requests;
  std::string responses;
  size_t request_count = 0;
  size_t response_count = 0;
  std::optional<std::pair<int32_t, ReadFault>> failing;
  bool is_stalled = false;
  const auto filter_request = [&](std::string bytes) {
    requests += bytes;
    while (const std::optional<std::string> message = ConsumeJuteMessage(requests)) {
      ByteReader in(*message);
      const auto xid = in.Read<int32_t>();
      if (request_count++ == 0 || !std::ranges::contains(kReadOpCodes, in.Read<int32_t>()))
        continue;
      if (const std::optional<ReadFault> fault = CountRead()) failing = {xid, *fault};
    }
    return bytes;
  };
  const auto filter_response = [&](std::string bytes) -> std::optional<std::string> {
    if (request_count == 0) return bytes;  // The response to a four-letter command.
    responses += bytes;
    std::string forwarded;
    while (std::optional<std::string> message = ConsumeJuteMessage(responses)) {
      if (response_count++ == 0) {
        if (IsTimeoutArmed()) message->replace(4, 4, EncodeInt32(kShortTimeoutMs));
      } else if (failing && zookeeper::GetXid(*message) == failing->first) {
        if (failing->second == ReadFault::kDisconnect) {
          SendAll(client, forwarded);
          return std::nullopt;
        }
        is_stalled = failing->second == ReadFault::kTimeout;
        *message =
            message->substr(0, 12) + EncodeInt32(std::to_underlying(zookeeper::Status::kDenied));
      }
      if (!is_stalled) zookeeper::AppendBuffer(forwarded, *message);
    }
    return forwarded;
  };
  RelayConnection(client, server_, filter_request, filter_response);
}

void ReadFaultProxy::RelayHttp(int client) {
  const auto filter_request = [&](std::string bytes) -> std::optional<std::string> {
    const std::optional<ReadFault> fault =
        bytes.starts_with("GET ") ? CountRead(bytes.substr(0, bytes.find('\r'))) : std::nullopt;
    if (!fault) return bytes;
    if (fault == ReadFault::kDisconnect) return std::nullopt;
    if (fault == ReadFault::kDenied) SendAll(client, FormatForbiddenResponse());
    return "";
  };
  RelayConnection(client, server_, filter_request, [](std::string bytes) { return bytes; });
}

}  // namespace statefsck::test
