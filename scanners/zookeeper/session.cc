#include "scanners/zookeeper/session.h"

#include <condition_variable>

#include "formats/text.h"
#include "scanners/core/error.h"
#include "scanners/core/source.h"

namespace statefsck::zookeeper {
namespace {

constexpr Connection::Duration kConnectTimeout = std::chrono::seconds(10);
constexpr Connection::Duration kSessionTimeout = std::chrono::seconds(30);
constexpr Connection::Duration kMinTimeout = std::chrono::milliseconds(300);
constexpr Connection::Duration kCloseTimeout = std::chrono::seconds(2);

}  // namespace

Session::Session(std::vector<std::string> members, std::string login, bool retry)
    : members_(std::move(members)),
      login_(std::move(login)),
      credentials_{.timeout_ms = kSessionTimeout.count()} {
  Connect(retry);
  if (!connection_) return;
  const auto timeout = std::max(Connection::Duration(credentials_.timeout_ms), kMinTimeout);
  keepalive_thread_ =
      std::jthread([this, timeout](const std::stop_token& stop) { KeepAlive(stop, timeout / 3); });
}

Session::~Session() {
  keepalive_thread_ = {};
  connection_.SetTimeout(kCloseTimeout);
  Call(EncodeCloseRequest());
}

std::string Session::GetAddress() {
  const std::scoped_lock lock(mutex_);
  return members_.front();
}

bool Session::PerformHandshake() {
  const auto member_timeout = kConnectTimeout / std::min(members_.size(), size_t{5});
  connection_ = Connection(members_.front(), member_timeout);
  connection_.Send(EncodeHandshake(credentials_));
  const SessionCredentials negotiated = DecodeHandshake(ReceiveMessage());
  if (negotiated.timeout_ms <= 0) {
    is_terminated_ = connection_ && credentials_.session != 0;
    connection_.Close();
    return false;
  }
  const bool is_new = std::exchange(credentials_, negotiated).session == 0;
  if (!login_.empty() && DecodeStatus(Call(EncodeAuthRequest(login_))) == Status::kAuthFailed) {
    connection_.Close();
    if (is_new) throw Error("the ZooKeeper at {} does not accept a digest login", members_.front());
  }
  // This member may lag behind the state that the session has already observed.
  Call(EncodeSyncRequest());
  connection_.SetTimeout(std::max(Connection::Duration(credentials_.timeout_ms), kMinTimeout));
  return static_cast<bool>(connection_);
}

void Session::Connect(bool retry) {
  const auto deadline = std::chrono::steady_clock::now() + kConnectTimeout;
  for (size_t attempt = 1; !connection_ && !is_terminated_ && !PerformHandshake(); ++attempt) {
    std::ranges::rotate(members_, members_.begin() + 1);
    is_terminated_ = is_terminated_ || std::chrono::steady_clock::now() >= deadline;
    if (attempt % members_.size() != 0) continue;
    if (!retry) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

int32_t Session::Send(std::string& request) {
  last_xid_ = last_xid_ % INT32_MAX + 1;
  const int32_t xid = AssignXid(request, last_xid_);
  connection_.Send(request);
  return xid;
}

std::string_view Session::ReceiveMessage() {
  const auto size = ByteReader(connection_.Receive(sizeof(uint32_t))).Read<uint32_t>();
  if (size == 0 || size > kMaxRecordSize + kReplyOverhead) connection_.Close();
  return connection_.Receive(size);
}

std::string_view Session::ReceiveReply(int32_t xid) {
  const std::string_view reply = ReceiveMessage();
  if (GetXid(reply) == xid) return reply;
  connection_.Close();
  return {};
}

void Session::KeepAlive(const std::stop_token& stop, Connection::Duration interval) {
  std::mutex wait_mutex;
  std::unique_lock lock(wait_mutex);
  std::condition_variable_any stop_condition;
  while (!stop_condition.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); }))
    Ping();
}

bool Session::Ping() {
  const std::scoped_lock lock(mutex_);
  if (DecodeStatus(Call(EncodePingRequest())) != Status::kOk) Connect(false);
  return static_cast<bool>(connection_);
}

void Session::ExchangeMessages(std::span<std::string> requests, const ReplyCallback& on_reply) {
  const std::scoped_lock lock(mutex_);
  std::vector<int32_t> xids;
  for (std::string& request : requests) xids.push_back(Send(request));
  for (size_t i = 0; i < xids.size(); ++i) on_reply(i, ReceiveReply(xids[i]));
}

std::pair<Status, size_t> Session::Write(std::span<const Operation> operations) {
  const std::scoped_lock lock(mutex_);
  Connect(true);
  return DecodeWriteResponse(Call(EncodeWriteRequest(operations)), operations.size());
}

// "srvr" is the only four-letter command that is enabled by default.
bool SupportsMultiRead(const std::string& address) {
  constexpr std::string_view kVersionPrefix = "Zookeeper version: ";
  Connection connection(address, kCloseTimeout);
  connection.Send("srvr");
  std::string_view text =
      connection.Receive(kVersionPrefix.size() + std::string_view("10.10.").size());
  if (!Consume(text, kVersionPrefix)) return false;
  const int major = ParseInteger<int>(ConsumeUntil(text, '.')).value_or(0);
  return std::pair(major, ParseInteger<int>(ConsumeUntil(text, '.')).value_or(0)) >=
         std::pair(3, 6);
}

}  // namespace statefsck::zookeeper
