#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/plan/plan.pb.h"

namespace statefsck::hdfs {

struct Request {
  std::string path;   // Without the leading slash.
  std::string query;  // "op=OPEN", with its values escaped.
  const char* method = "GET";
  std::optional<std::string_view> body;  // Sent to the DataNode that the NameNode redirects to.
};

struct Reply {
  long status = 0;  // The HTTP status; 0 if no complete response was received.
  std::string body;
  bool has_response = false;  // The last server in the redirect chain started a response.
  bool timed_out = false;
  std::string datanode;   // The "host:port" that the request was redirected to.
  std::string exception;  // The exception name in Hadoop's RemoteException.
  std::string cause;      // A one-line message. Never contains a URL, which may include a token.
  std::string redirect;

  bool IsOk() const { return status >= 200 && status < 300; }
};

// A WebHDFS client with concurrent requests. Finds the active NameNode, also after a failover, and
// authenticates with Kerberos if the server requires it.
class Client {
 public:
  // `url` is "webhdfs://HOST:PORT,HOST:PORT", or the same with "swebhdfs".
  Client(std::string_view url, HdfsAccess access);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  std::vector<Reply> SendRequest(std::span<const Request> requests);
  Reply SendRequest(const Request& request) {
    return std::move(SendRequest({&request, 1}).front());
  }
  // Sends `request`. On failure, throws an Error with the message "cannot <action> ...".
  Reply Require(const Request& request, std::string_view action);

  // Returns the JSON of the active NameNode's JMX bean `name`; empty on failure.
  std::string ReadJmxBean(std::string_view name);

  const HdfsAccess& GetConnectionOptions() const { return access_; }
  // Returns whether Kerberos or TLS is in use. If so, callers must not bypass this client.
  bool IsSecured() const { return is_secured_; }

 private:
  struct Call {
    std::string url;
    const Request* request;
    bool negotiate = false;
    bool send_body = false;
  };

  std::string BuildUrl(const Request& request) const;
  std::vector<Reply> Perform(std::span<const Call> calls);
  void LogInWithKerberos();

  std::vector<std::string> namenodes_;  // "http://host:port". The first is assumed active.
  HdfsAccess access_;
  std::string token_;
  bool is_secured_ = false;
  bool has_responded_ = false;
  std::mutex mutex_;  // Serializes calls from different threads.
  std::unique_ptr<void, void (*)(void*)> multi_;
};

// Percent-encodes a URL path or query value. Slashes are not encoded.
std::string EscapeUrl(std::string_view text);

}  // namespace statefsck::hdfs
