#include "scanners/config/namenodes.h"

#include <fmt/ranges.h>

#include <boost/algorithm/string/predicate.hpp>

#include "formats/text.h"

namespace statefsck {

std::string ResolveNameNodes(const std::string& location, const Properties& site) {
  std::string_view path = location;
  const std::string scheme(ConsumeUntil(path, ':'));
  if (!scheme.ends_with("hdfs") || !Consume(path, "//")) return location;
  std::string authority(ConsumeUntil(path, '/'));
  const std::string default_fs = site.Get({"fs.defaultFS", "fs.default.name"}).value_or("");
  if (std::string_view rest = default_fs; authority.empty() && Consume(rest, "hdfs://"))
    authority = ConsumeUntil(rest, '/');
  std::vector<std::string> suffixes;
  for (const std::string& id : site.GetList("dfs.ha.namenodes." + authority))
    suffixes.push_back(fmt::format(".{}.{}", authority, id));
  if (suffixes.empty() && scheme != "hdfs") return location;
  if (suffixes.empty()) suffixes = {"." + authority};

  const bool secure =
      scheme == "swebhdfs" ||
      (scheme == "hdfs" && boost::iequals(site.Get("dfs.http.policy").value_or(""), "HTTPS_ONLY"));
  const std::string key = secure ? "dfs.namenode.https-address" : "dfs.namenode.http-address";
  std::vector<std::string> hosts;
  for (const std::string& suffix : suffixes) {
    const std::string rpc_address =
        site.Get("dfs.namenode.rpc-address" + suffix).value_or(authority);
    std::string http_address = site.Get({key + suffix, key}).value_or("0.0.0.0");
    // The key without a suffix applies to the default cluster, which `location` may not refer to.
    const std::string host = rpc_address.substr(0, rpc_address.find(':'));
    if (http_address.starts_with("0.0.0.0") ||
        (!site.Get(key + suffix) && default_fs.find("//" + host) == std::string::npos)) {
      http_address.replace(0, http_address.find(':'), host);
    }
    hosts.push_back(http_address);
  }
  return fmt::format("{}://{}/{}", secure ? "swebhdfs" : "webhdfs", fmt::join(hosts, ","), path);
}

}  // namespace statefsck
