#include "scanners/io/connection.h"

#include <curl/curl.h>
#include <fmt/format.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <utility>

#include "formats/text.h"

namespace statefsck {

Connection::Connection(const std::string& address, Duration timeout)
    : handle_(curl_easy_init(), curl_easy_cleanup), timeout_(timeout) {
  CURL* handle = handle_.get();
  curl_easy_setopt(handle, CURLOPT_URL, ("http://" + address).c_str());
  curl_easy_setopt(handle, CURLOPT_CONNECT_ONLY, 1L);
  curl_easy_setopt(handle, CURLOPT_NOPROXY, "*");
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(timeout.count()));
  const CURLcode result = curl_easy_perform(handle);
  if (result == CURLE_OK && curl_easy_getinfo(handle, CURLINFO_ACTIVESOCKET, &socket_) == CURLE_OK)
    return;
  long error = 0;
  curl_easy_getinfo(handle, CURLINFO_OS_ERRNO, &error);
  connect_error_ = error != 0 ? static_cast<int>(error) : ETIMEDOUT;
  Close();
}

bool Connection::TransferBytes() {
  if (!unsent_.empty()) {
    const ssize_t sent = send(socket_, unsent_.data(), unsent_.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    // After the peer closes the connection, responses may still be unread.
    if (sent >= 0 || errno != EAGAIN) unsent_.erase(0, sent);
  }
  pollfd wait{socket_, static_cast<short>(POLLIN | (unsent_.empty() ? 0 : POLLOUT))};
  const int ready = poll(&wait, 1, static_cast<int>(timeout_.count()));
  if (ready <= 0) return ready < 0 && errno == EINTR;
  char bytes[64 << 10];
  const ssize_t count = recv(socket_, bytes, sizeof bytes, MSG_DONTWAIT);
  if (count > 0) received_.append(bytes, count);
  return count > 0 || (count < 0 && errno == EAGAIN);
}

std::string_view Connection::Receive(size_t count) {
  if (received_.size() - consumed_size_ < count)
    received_.erase(0, std::exchange(consumed_size_, 0));
  while (*this && received_.size() - consumed_size_ < count) {
    if (!TransferBytes()) Close();
  }
  if (!*this) return {};
  consumed_size_ += count;
  return std::string_view(received_).substr(consumed_size_ - count, count);
}

std::vector<std::string> ResolveAddresses(std::string_view host_and_port) {
  const size_t colon = host_and_port.rfind(':');
  const auto port = ParseInteger<uint16_t>(host_and_port.substr(colon + 1));
  std::string_view host = host_and_port.substr(0, colon);
  if (Consume(host, "[")) ConsumeSuffix(host, "]");
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (colon == std::string_view::npos || !port ||
      getaddrinfo(std::string(host).c_str(), nullptr, &hints, &found) != 0)
    return {};
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  std::vector<std::string> addresses;
  for (; found != nullptr; found = found->ai_next) {
    char text[NI_MAXHOST];
    if (getnameinfo(found->ai_addr, found->ai_addrlen, text, sizeof text, nullptr, 0,
                    NI_NUMERICHOST) != 0)
      continue;
    addresses.push_back(
        fmt::format(fmt::runtime(found->ai_family == AF_INET6 ? "[{}]:{}" : "{}:{}"), text, *port));
  }
  return addresses;
}

}  // namespace statefsck
