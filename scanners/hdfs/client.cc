#include "scanners/hdfs/client.h"

#include <curl/curl.h>

#include <list>
#include <nlohmann/json.hpp>
#include <numeric>
#include <thread>

#include "formats/text.h"
#include "scanners/config/hadoop_properties.h"
#include "scanners/core/error.h"
#include "scanners/core/source.h"

namespace statefsck::hdfs {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kTargetInFlight = 16;
// A DataNode takes up to 45 s to fail on a missing block. A transfer older than this no longer
// counts towards kTargetInFlight.
constexpr auto kStalledAfter = std::chrono::seconds(1);
constexpr size_t kMaxInFlight = 128;
constexpr long kConnectTimeoutSeconds = 10;
constexpr long kFirstRequestTimeoutMs = 10'000;
constexpr int kRoundsPerNameNode = 4;

struct Transfer {
  size_t index;
  Clock::time_point start_time = Clock::now();
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle{curl_easy_init(), curl_easy_cleanup};
};

size_t AppendBody(char* bytes, size_t /*one*/, size_t size, void* body) {
  auto& text = *static_cast<std::string*>(body);
  if (text.size() + size > kMaxRecordSize) return 0;
  text.append(bytes, size);
  return size;
}

const curl_slist* GetHeaders() {
  static const curl_slist* headers = [] {
    curl_slist* list = nullptr;
    for (const char* header :
         {"X-XSRF-HEADER: statefsck", "Content-Type: application/octet-stream", "Expect:"}) {
      list = curl_slist_append(list, header);
    }
    return list;
  }();
  return headers;
}

void FinalizeReply(CURL* handle, CURLcode result, Reply& reply) {
  long redirects = 0;
  const char* url = nullptr;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &reply.status);
  curl_easy_getinfo(handle, CURLINFO_REDIRECT_COUNT, &redirects);
  if (curl_easy_getinfo(handle, CURLINFO_EFFECTIVE_URL, &url) == CURLE_OK && redirects > 0) {
    std::string_view rest = url;
    rest.remove_prefix(rest.find("//") + 2);
    reply.datanode = ConsumeUntil(rest, '/');
  }
  if (curl_easy_getinfo(handle, CURLINFO_REDIRECT_URL, &url) == CURLE_OK && url != nullptr)
    reply.redirect = url;
  reply.has_response =
      reply.status != 0 && reply.status != 307 && result != CURLE_OPERATION_TIMEDOUT;
  if (result != CURLE_OK) {
    reply.status = 0;
    reply.timed_out = result == CURLE_OPERATION_TIMEDOUT;
    reply.cause = curl_easy_strerror(result);
  } else if (reply.status >= 400) {
    const auto error = nlohmann::json::parse(reply.body, nullptr, false);
    const auto get_field = [&](const char* name) {
      const nlohmann::json::json_pointer pointer(std::string("/RemoteException/") + name);
      return error.contains(pointer) && error[pointer].is_string()
                 ? error[pointer].get<std::string>()
                 : "";
    };
    reply.exception = get_field("exception");
    const std::string message = get_field("message");
    reply.cause = TruncateUtf8(
        message.substr(0, std::min(message.find('\n'), message.find("delegation="))), 200);
    if (reply.cause.empty()) reply.cause = fmt::format("HTTP {}", reply.status);
  }
}

bool NeedsFailover(const Reply& reply) {
  return (reply.status == 0 && reply.datanode.empty()) || reply.exception == "StandbyException" ||
         reply.exception == "RetriableException" ||
         reply.exception == "ObserverRetryOnActiveException" ||
         reply.cause.find("in state standby") != std::string::npos;
}

}  // namespace

std::string EscapeUrl(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const bool has_slash = text.find('/') != std::string_view::npos;
    const std::string part(ConsumeUntil(text, '/'));
    const std::unique_ptr<char, decltype(&curl_free)> encoded(
        curl_easy_escape(nullptr, part.c_str(), 0), curl_free);
    escaped += std::string(encoded.get()) + (has_slash ? "/" : "");
  }
  return escaped;
}

Client::Client(std::string_view url, HdfsAccess access)
    : access_(std::move(access)),
      multi_(curl_multi_init(), [](void* multi) { curl_multi_cleanup(multi); }) {
  is_secured_ = ConsumeUntil(url, ':') == "swebhdfs";
  Consume(url, "//");
  for (const std::string& host : SplitList(url)) {
    const char* default_port = is_secured_ ? ":9871" : ":9870";
    namenodes_.push_back((is_secured_ ? "https://" : "http://") + host +
                         (host.find(':') == std::string::npos ? default_port : ""));
  }
  if (namenodes_.empty()) throw Error("a WebHDFS location needs HOST:PORT");
  const Request probe{"", "op=GETFILESTATUS"};
  const Reply reply = SendRequest(probe);
  if (reply.status == 401) LogInWithKerberos();
  if (reply.status == 0 || NeedsFailover(reply))
    throw Error("no active NameNode answers at {}: {}", url, reply.cause);
  has_responded_ = true;
}

Client::~Client() {
  if (token_.empty()) return;
  try {
    const Request cancel{"", "op=CANCELDELEGATIONTOKEN&token=" + std::exchange(token_, ""), "PUT"};
    Perform(std::array{Call{BuildUrl(cancel), &cancel, true}});
  } catch (...) {  // NOLINT(bugprone-empty-catch)
    // If cancellation fails, the token remains valid until it expires.
  }
}

// All requests share one delegation token. Otherwise the NameNode would issue one for each read.
void Client::LogInWithKerberos() {
  is_secured_ = true;
  access_.clear_user();
  const Request request{"", "op=GETDELEGATIONTOKEN"};
  Reply reply;
  for (size_t attempt = 0; attempt < namenodes_.size(); ++attempt) {
    reply = std::move(Perform(std::array{Call{BuildUrl(request), &request, true}}).front());
    const auto response = nlohmann::json::parse(reply.body, nullptr, false);
    if (const nlohmann::json::json_pointer pointer("/Token/urlString");
        response.contains(pointer)) {
      token_ = EscapeUrl(response[pointer].get<std::string>());
      return;
    }
    std::ranges::rotate(namenodes_, namenodes_.begin() + 1);
  }
  throw Error("{} wants a Kerberos login, and gave no token ({}); run kinit", namenodes_.front(),
              reply.cause);
}

std::string Client::BuildUrl(const Request& request) const {
  std::string url = fmt::format("{}/webhdfs/v1/{}?{}", namenodes_.front(), EscapeUrl(request.path),
                                request.query);
  if (!token_.empty()) return url + "&delegation=" + token_;
  return access_.has_user() ? url + "&user.name=" + EscapeUrl(access_.user()) : url;
}

std::vector<Reply> Client::Perform(std::span<const Call> calls) {
  std::vector<Reply> replies(calls.size());
  std::list<Transfer> running;
  const auto start_transfer = [&](size_t index) {
    const Call& call = calls[index];
    CURL* handle = running.emplace_back(index).handle.get();
    const std::string_view method = call.request->method;
    curl_easy_setopt(handle, CURLOPT_URL, call.url.c_str());
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR,
                     call.url.starts_with("https") ? "https" : "http,https");
    curl_easy_setopt(handle, CURLOPT_NOPROXY, "*");
    curl_easy_setopt(handle, CURLOPT_FOLLOWLOCATION, long{method == "GET"});
    curl_easy_setopt(handle, CURLOPT_MAXREDIRS, 3L);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, kConnectTimeoutSeconds);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS,
                     has_responded_ ? access_.timeout_ms()
                                    : std::min(access_.timeout_ms(), kFirstRequestTimeoutMs));
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, AppendBody);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, &replies[index].body);
    if (const char* ca_path =
            access_.has_ca_file() ? access_.ca_file().c_str() : getenv("CURL_CA_BUNDLE"))
      curl_easy_setopt(handle, CURLOPT_CAINFO, ca_path);
    if (call.negotiate) {
      curl_easy_setopt(handle, CURLOPT_HTTPAUTH, CURLAUTH_NEGOTIATE);
      curl_easy_setopt(handle, CURLOPT_USERPWD, ":");
    }
    if (method != "GET") {
      const std::string_view body = call.send_body ? *call.request->body : "";
      curl_easy_setopt(handle, CURLOPT_HTTPHEADER, GetHeaders());
      curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE, static_cast<long>(body.size()));
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is set above.
      curl_easy_setopt(handle, CURLOPT_POSTFIELDS, body.data());
      curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, call.request->method);
    }
    curl_multi_add_handle(multi_.get(), handle);
  };
  const auto has_capacity = [&] {
    const auto active_count =
        std::ranges::count_if(running, [now = Clock::now()](const Transfer& candidate) {
          return now - candidate.start_time < kStalledAfter;
        });
    return active_count < static_cast<ptrdiff_t>(kTargetInFlight) && running.size() < kMaxInFlight;
  };
  for (size_t next = 0; next < calls.size() || !running.empty();) {
    while (next < calls.size() && has_capacity()) start_transfer(next++);
    int count = 0;
    curl_multi_perform(multi_.get(), &count);
    bool progressed = false;
    while (const CURLMsg* completed = curl_multi_info_read(multi_.get(), &count)) {
      const auto transfer =
          std::ranges::find(running, completed->easy_handle,
                            [](const Transfer& candidate) { return candidate.handle.get(); });
      FinalizeReply(completed->easy_handle, completed->data.result, replies[transfer->index]);
      // After a NameNode timeout, fail the unsent requests too, to avoid one timeout per request.
      if (completed->data.result == CURLE_OPERATION_TIMEDOUT &&
          replies[transfer->index].datanode.empty()) {
        for (; next < calls.size(); ++next) replies[next] = replies[transfer->index];
      }
      curl_multi_remove_handle(multi_.get(), transfer->handle.get());
      running.erase(transfer);
      progressed = true;
    }
    if (!progressed) curl_multi_poll(multi_.get(), nullptr, 0, 200, nullptr);
  }
  return replies;
}

std::vector<Reply> Client::SendRequest(std::span<const Request> requests) {
  const std::scoped_lock lock(mutex_);
  std::vector<Reply> replies(requests.size());
  std::vector<size_t> pending(requests.size());
  std::iota(pending.begin(), pending.end(), 0);
  const size_t rounds = kRoundsPerNameNode * namenodes_.size();
  for (size_t round = 0; round < rounds && !pending.empty(); ++round) {
    if (round > 0) std::ranges::rotate(namenodes_, namenodes_.begin() + 1);
    std::this_thread::sleep_for(std::chrono::milliseconds(500) * (round / namenodes_.size()));
    std::vector<Call> calls;
    calls.reserve(pending.size());
    for (const size_t i : pending) calls.push_back({BuildUrl(requests[i]), &requests[i]});
    std::vector<Reply> responses = Perform(calls);
    std::vector<Call> uploads;
    for (size_t i = 0; i < pending.size(); ++i) {
      if (calls[i].request->body && !responses[i].redirect.empty())
        uploads.push_back({responses[i].redirect, calls[i].request, false, true});
      replies[pending[i]] = std::move(responses[i]);
    }
    responses = Perform(uploads);
    for (size_t i = 0; i < uploads.size(); ++i)
      replies[uploads[i].request - requests.data()] = std::move(responses[i]);
    // Each NameNode may time out once.
    std::erase_if(pending, [&](size_t i) {
      return !NeedsFailover(replies[i]) || (replies[i].timed_out && round + 1 >= namenodes_.size());
    });
  }
  return replies;
}

Reply Client::Require(const Request& request, std::string_view action) {
  Reply reply = SendRequest(request);
  if (!reply.IsOk()) throw Error("cannot {} /{}: {}", action, request.path, reply.cause);
  return reply;
}

std::string Client::ReadJmxBean(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  const Request request;
  std::string url =
      fmt::format("{}/jmx?qry=Hadoop:service=NameNode,name={}", namenodes_.front(), name);
  if (access_.has_user()) url += "&user.name=" + EscapeUrl(access_.user());
  Reply reply = std::move(Perform(std::array{Call{url, &request, !token_.empty()}}).front());
  return reply.IsOk() ? std::move(reply.body) : "";
}

}  // namespace statefsck::hdfs
