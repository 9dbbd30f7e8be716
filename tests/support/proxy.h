#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "scanners/io/file.h"

namespace statefsck::test {

// Serves each loopback connection on a separate thread until it is destroyed.
class Listener {
 public:
  // `serve` should return promptly after `connection` closes.
  explicit Listener(std::function<void(int connection)> serve);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  std::string GetHosts() const { return "127.0.0.1:" + std::to_string(port_); }

 private:
  Descriptor socket_;
  int port_ = 0;
  std::thread acceptor_;
};

// Returns the next bytes received, or "" once `connection` is closed.
std::string ReceiveSome(int connection);
void SendAll(int connection, std::string_view bytes);

// Takes the received bytes. Returns the bytes to forward, or nullopt to close the connection.
using RelayFilter = std::function<std::optional<std::string>(std::string bytes)>;

// Relays between `client` and the loopback server at `hosts` until either end closes.
void RelayConnection(int client, const std::string& hosts, const RelayFilter& filter_request,
                     const RelayFilter& filter_response);

// Removes and returns the first length-prefixed ZooKeeper message, if `buffer` holds all of it.
std::optional<std::string> ConsumeJuteMessage(std::string& buffer);

// A proxy for a ZooKeeper or a NameNode on loopback that drops the response to one write.
class DisconnectingProxy {
 public:
  enum class Protocol { kJute, kHttp };
  DisconnectingProxy(std::string hosts, Protocol protocol);

  // Forwards the `write_number`th write from now, then disconnects instead of relaying its
  // response. 0 disables this.
  void DisconnectAtWrite(int write_number) { remaining_write_count_ = write_number; }
  bool HasDisconnected() const { return remaining_write_count_ <= 0; }
  // Returns the number of WebHDFS OPEN requests.
  int GetOpenCount() const { return open_count_; }
  std::string GetHosts() const { return listener_.GetHosts(); }

 private:
  void Relay(int client);
  int CountWrites(std::string& pending, bool& has_handshake) const;

  std::string server_;
  Protocol protocol_;
  std::atomic<int> remaining_write_count_ = 0;
  std::atomic<int> open_count_ = 0;
  Listener listener_;
};

}  // namespace statefsck::test
