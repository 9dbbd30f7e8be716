#include "repair/targets/liveness.h"

#include <curl/curl.h>
#include <spdlog/spdlog.h>

#include <system_error>

#include "formats/path.h"
#include "formats/text.h"
#include "repair/core/error.h"

namespace statefsck {
namespace {

constexpr auto kProbeTimeout = std::chrono::milliseconds(5000);

// Whether a process accepts connections at `host_and_port`, or why that cannot be determined. Only
// a refused connection shows that none does. An address without a route, such as IPv6 on an IPv4
// network, does not contradict that; a timeout does.
std::expected<bool, std::string> IsListening(std::string_view host_and_port) {
  std::expected<bool, std::string> result = std::unexpected("its host name does not resolve");
  for (const std::string& address : ResolveAddresses(host_and_port)) {
    const Connection connection(address, kProbeTimeout);
    if (connection) return true;
    const int error = connection.GetConnectError();
    const auto failure = std::unexpected(std::generic_category().message(error));
    if (error == ETIMEDOUT) return failure;
    // Nothing is reachable through a loopback interface that is down.
    const bool is_loopback = address.starts_with("127.") || address.starts_with("[::1]");
    if (error == ECONNREFUSED ||
        (is_loopback && (error == ENETUNREACH || error == EADDRNOTAVAIL))) {
      result = false;
    } else if (!result) {
      result = failure;
    }
  }
  return result;
}

// A daemon may require Kerberos, present an untrusted certificate, or be too busy to respond. So
// only HTTP 404 for `url` shows that the listener is another program.
bool IsOtherWebServer(const std::string& url) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> request(curl_easy_init(),
                                                                    curl_easy_cleanup);
  CURL* handle = request.get();
  curl_easy_setopt(handle, CURLOPT_URL, url.c_str());
  curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle, CURLOPT_NOPROXY, "*");
  curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, static_cast<long>(kProbeTimeout.count()));
  curl_easy_setopt(
      handle, CURLOPT_WRITEFUNCTION, +[](char*, size_t, size_t, void*) -> size_t { return 0; });
  curl_easy_perform(handle);
  long status = 0;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
  return status == 404;
}

// Without a connection nothing can be written either, so only a denial may be overridden.
void HandleElectionReadError(const Store& store, const std::string& path, const ReadError& error) {
  if (error.fault == FAULT_UNREACHABLE) throw Error("cannot read /{}: {}", path, error.detail);
  RefuseInconclusiveCheck(store.access, store.GetDaemonName(),
                          fmt::format("cannot read /{}: {}", path, error.detail));
}

}  // namespace

std::expected<bool, std::string> ProbeWebServer(const std::string& url, std::string_view resource) {
  return IsListening(url.substr(url.rfind('/') + 1)).transform([&](bool is_listening) {
    return is_listening && !IsOtherWebServer(url + std::string(resource));
  });
}

std::vector<std::string> ListElectionNodes(const Store& store, const std::string& parent) {
  const ChildList children = store.server->ListChildren(parent);
  std::vector<std::string> paths;
  if (!children) {
    HandleElectionReadError(store, parent, children.error());
    return paths;
  }
  for (const Child& child : *children) paths.push_back(JoinPath(parent, child.name));
  return paths;
}

void RequireNoElectionMember(const Store& store, const std::string& election) {
  const std::vector<std::string> paths = ListElectionNodes(store, election);
  const std::vector<Node> nodes = store.server->ReadNodes(paths);
  for (size_t i = 0; i < paths.size(); ++i) {
    if (nodes[i].metadata().ephemeral() || paths[i].ends_with("/ActiveStandbyElectorLock")) {
      throw WriteRefusedError("a {} holds /{}; stop every one, and wait for its session to end",
                              store.GetDaemonName(), paths[i]);
    }
    // Only its stat distinguishes a Curator latch from a persistent stray.
    if (nodes[i].fault() != FAULT_NONE && !paths[i].ends_with("/ActiveBreadCrumb"))
      HandleElectionReadError(store, paths[i], {nodes[i].fault(), nodes[i].fault_detail()});
  }
}

void RefuseInconclusiveCheck(const ConnectionOptions& access, std::string_view daemon,
                             std::string_view cause) {
  if (access.assume_stopped)
    return spdlog::warn("assuming that every {} is stopped: {}", daemon,
                        EscapeControlCharacters(cause));
  throw WriteRefusedError(
      "a {} may be running: {}. If you know that it is stopped, add --assume-stopped", daemon,
      cause);
}

}  // namespace statefsck
