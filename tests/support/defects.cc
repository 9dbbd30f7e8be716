#include "tests/support/defects.h"

namespace statefsck::test {

ArgumentList Defect::InjectInto(const TemporaryStore& store) const {
  inject(store);
  if (settings.empty()) return {};
  auto site = settings;
  site.try_emplace("yarn.resourcemanager.recovery.enabled", "true");
  site["yarn.resourcemanager.webapp.address"] = "127.0.0.1:" + std::to_string(FindFreePort());
  WriteSiteXml(store.GetTemporaryDirectory() / "conf/yarn-site.xml", site);
  return {"--conf", store.GetTemporaryDirectory() / "conf"};
}

std::vector<Defect> ListAllDefects() {
  std::vector<Defect> all;
  for (const auto& group :
       {ListStoreDefects(), ListAppDefects(), ListSecretDefects(), ListStorageDefects()}) {
    all.insert(all.end(), group.begin(), group.end());
  }
  return all;
}

}  // namespace statefsck::test
