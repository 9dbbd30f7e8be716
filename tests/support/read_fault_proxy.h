#pragma once

#include <mutex>

#include "tests/support/proxy.h"

namespace statefsck::test {

enum class ReadFault : uint8_t { kDenied, kTimeout, kDisconnect };

// A proxy for a ZooKeeper or a NameNode on loopback that makes one read request fail.
class ReadFaultProxy {
 public:
  // The timeout that the proxy grants to a ZooKeeper session while kTimeout is armed.
  static constexpr int32_t kShortTimeoutMs = 300;

  ReadFaultProxy(std::string hosts, DisconnectingProxy::Protocol protocol);

  // Makes the `read_number`th read from now fail. On HTTP, each retry of that request fails too.
  void ArmFault(int read_number, ReadFault fault);
  // Returns whether the fault was injected.
  bool DisarmFault();

  std::string GetHosts() const { return listener_.GetHosts(); }

 private:
  // Counts a read, and returns the fault if it is to fail. `request_line` identifies HTTP retries.
  std::optional<ReadFault> CountRead(const std::string& request_line = "");
  bool IsTimeoutArmed();
  void RelayZooKeeper(int client);
  void RelayHttp(int client);

  std::string server_;
  std::mutex mutex_;
  std::optional<ReadFault> fault_;
  int remaining_read_count_ = 0;
  std::string failed_request_line_;
  Listener listener_;
};

}  // namespace statefsck::test
