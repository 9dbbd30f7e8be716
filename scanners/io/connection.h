#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace statefsck {

// A TCP connection for pipelined requests. Any failure closes it permanently, so a caller may check
// it once, after its last call.
class Connection {
 public:
  using Duration = std::chrono::milliseconds;

  Connection() = default;
  // `address` is "HOST:PORT". `timeout` bounds the connect call and each subsequent poll().
  Connection(const std::string& address, Duration timeout);

  explicit operator bool() const { return handle_ != nullptr; }
  // The errno of a failed connect, or 0.
  int GetConnectError() const { return connect_error_; }
  void SetTimeout(Duration timeout) { timeout_ = timeout; }
  void Close() { handle_.reset(); }

  // Buffers `bytes`; they are sent during Receive().
  void Send(std::string_view bytes) { unsent_ += *this ? bytes : ""; }
  // Returns exactly `count` bytes, valid until the next call, or an empty view on failure. Memory
  // is allocated only for bytes that arrive.
  std::string_view Receive(size_t count);

 private:
  bool TransferBytes();

  std::unique_ptr<void, void (*)(void*)> handle_{nullptr, nullptr};
  int socket_ = -1;
  int connect_error_ = 0;
  Duration timeout_{};
  std::string unsent_;
  std::string received_;
  size_t consumed_size_ = 0;  // Consumed prefix of `received_`.
};

// Resolves `host_and_port` to each "ADDRESS:PORT". Empty if it is malformed or does not resolve.
std::vector<std::string> ResolveAddresses(std::string_view host_and_port);

}  // namespace statefsck
