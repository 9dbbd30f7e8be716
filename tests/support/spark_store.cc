#include "tests/support/spark_store.h"

#include <filesystem>
#include <random>

namespace statefsck::test {

std::string SparkStore::GetRecordPathByName(std::string_view name) const {
  return JoinPath(GetBackend() == Backend::kZooKeeper ? "master_status" : "", name);
}

std::string SparkStore::Record(std::string_view kind) const {
  for (const Json& record : GetManifest().at("records")) {
    if (record["kind"] == kind)
      return GetRecordPathByName(fmt::format("{}_{}", kind, record["id"].get<std::string>()));
  }
  throw Error("no {} in {}", kind, GetFixture());
}

std::string ReplaceFirst(std::string bytes, std::string_view from, std::string_view to) {
  return bytes.replace(bytes.find(from), from.size(), to);
}

const std::vector<SparkCorruptionKind>& ListSparkCorruptionKinds() {
  using StoreRef = const SparkStore&;
  using StringRef = const std::string&;
  using namespace std::string_literals;
  const auto edit = [](const std::function<std::string(std::string)>& change) {
    return [=](StoreRef store, StringRef path) { store.Write(path, change(store.Read(path))); };
  };
  static const std::vector<SparkCorruptionKind> corruptions = {
      {"Empty", edit([](StringRef) { return ""; })},
      {"Halved", edit([](StringRef bytes) { return bytes.substr(0, bytes.size() / 2); })},
      {"LastByteCut", edit([](StringRef bytes) { return bytes.substr(0, bytes.size() - 1); })},
      {"Zeroed", edit([](StringRef bytes) { return std::string(bytes.size(), '\0'); })},
      {"Random", edit([](std::string bytes) {
         std::ranges::generate(bytes, std::minstd_rand(7));
         return bytes;
       })},
      {"Null", edit([](StringRef) { return "\xac\xed\x00\x05\x70"s; })},
      {"ClassMisspelt",
       edit([](StringRef bytes) { return ReplaceFirst(bytes, "deploy.master", "deploy.masteR"); })},
      {"VersionFlipped",
       edit([](StringRef bytes) { return FlipBit(bytes, bytes.find("Info") + 8); })},
      {"FieldMisspelt", edit([](StringRef bytes) {
         return bytes.find("WorkerInfo") != std::string::npos
                    ? ReplaceFirst(bytes, "endpointt", "endpoinTt")
                    : ReplaceFirst(bytes, "desct", "desCt");
       })},
      {"OtherKind",
       [](StoreRef s, StringRef path) {
         s.Write(path, s.Read(s.Record(path == s.Record("app") ? "worker" : "app")));
       }},
      {"Padded", edit([](StringRef bytes) { return bytes + "trailing text"; }), false},
      {"Copied", [](StoreRef s, StringRef path) { s.Write(path + ".bak", s.Read(path)); }, false},
      {"CopiedThenEmptied",
       [](StoreRef s, StringRef path) {
         s.Write(path + ".bak", s.Read(path));
         s.Write(path, "");
       },
       false},
      {"Renamed",
       [](StoreRef s, StringRef path) {
         s.Write(std::string(path).insert(path.rfind('-') + 1, "77"), s.Read(path));
         s.DeleteEntry(path);
       },
       false},
      {"NoteBeside",
       [](StoreRef s, StringRef path) {
         s.Write(path.substr(0, path.find('-')) + "-notes.txt", "text\n");
       },
       false},
      {"WithAChild",
       [](StoreRef s, StringRef path) {
         if (s.GetBackend() == Backend::kZooKeeper) return s.Write(path + "/child", "x");
         std::filesystem::create_directory(s.GetFilePath(path + ".d"));
       },
       false},
  };
  return corruptions;
}

}  // namespace statefsck::test
