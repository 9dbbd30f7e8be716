#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "formats/zookeeper/protocol.h"
#include "scanners/io/connection.h"

namespace statefsck::zookeeper {

// A ZooKeeper session, kept alive until destruction. Thread-safe.
class Session {
 public:
  // Tries `members` in order. With `retry`, repeats for 10 s, because no member serves clients
  // during an election. `login` is "user:password", or empty. Throws if it is rejected.
  Session(std::vector<std::string> members, std::string login, bool retry);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  bool WasOpened() const { return keepalive_thread_.joinable(); }
  // Returns the address of the connected member.
  std::string GetAddress();

  // Sends all `requests` before reading the first reply. After a connection loss each reply is
  // empty, so an unresponsive server causes only one timeout.
  using ReplyCallback = std::function<void(size_t index, std::string_view reply)>;
  void ExchangeMessages(std::span<std::string> requests, const ReplyCallback& on_reply);

  // After a connection loss, Ping() and Write() resume the session on any member, so that a failed
  // run can clean up. No request is sent twice.
  bool Ping();
  std::pair<Status, size_t> Write(std::span<const Operation> operations);

 private:
  void Connect(bool retry);
  bool PerformHandshake();
  int32_t Send(std::string& request);
  std::string_view ReceiveMessage();
  std::string_view ReceiveReply(int32_t xid);
  std::string_view Call(std::string request) { return ReceiveReply(Send(request)); }
  void KeepAlive(const std::stop_token& stop, Connection::Duration interval);

  std::vector<std::string> members_;  // The connected member is first.
  std::string login_;
  SessionCredentials credentials_;
  bool is_terminated_ = false;  // The session expired, or no member responded for 10 s.
  int32_t last_xid_ = 0;
  Connection connection_;
  std::mutex mutex_;
  std::jthread keepalive_thread_;
};

// Returns whether the server supports multiRead. An older server closes the connection on one.
bool SupportsMultiRead(const std::string& address);

}  // namespace statefsck::zookeeper
