// Defects in the version, epoch, directories, sidecars, temporary files, strays and znode limits.
#include <filesystem>

#include "formats/zookeeper/acl.h"
#include "tests/support/defects.h"

namespace statefsck::test {

std::vector<Defect> ListStoreDefects() {
  using StoreRef = const TemporaryStore&;
  using yarn::Kind;
  namespace pb = yarn::pb;
  const auto set_epoch = [](int64_t value) {
    return [=](StoreRef store) {
      store.Change<pb::Epoch>("EpochNode", [&](auto& record) { record.set_next(value); });
    };
  };
  const auto get_sibling_path = [](StoreRef store, const std::string& name) {
    return JoinPath(GetParentPath(store.Attempt("running", 1)), name);
  };
  const auto encode_acl = [](int32_t permissions, const char* scheme, const char* id) {
    return zookeeper::EncodeAcl({{permissions, scheme, id}});
  };
  return {
      {"VersionEmpty", kFiles, "blocker version-corrupt", "none",
       [](StoreRef store) { store.ReplaceEntry("RMVersionNode", ""); }},
      {"VersionOfAnotherMajor", kFiles, "blocker version-mismatch", "",
       [](StoreRef store) {
         store.Change<pb::Version>("RMVersionNode",
                                   [](auto& record) { record.set_major_number(2); });
       }},
      {"VersionDeleted", kFiles, "notice version-missing", "",
       [](StoreRef store) { store.DeleteEntry("RMVersionNode"); }},
      {"EpochZeroed", kFiles, "blocker epoch-corrupt", "none",
       [](StoreRef store) { store.ReplaceEntry("EpochNode", {0, 0}); }},
      {"EpochDeleted", kFiles, "loss epoch-missing", "none",
       [](StoreRef store) { store.DeleteEntry("EpochNode"); }},
      {"EpochEmpty", kLevelDb, "loss epoch-missing", "none",
       [](StoreRef store) { store.ReplaceEntry("EpochNode", ""); }},
      {"EpochNull", kZooKeeper, "blocker epoch-corrupt", "none",
       [](StoreRef store) { store.Write("EpochNode", std::nullopt); }},
      {"EpochRepeated", kFiles, "loss epoch-too-low", "none", set_epoch(3)},
      {"EpochNegative", kFiles, "loss epoch-out-of-range", "none", set_epoch(-1)},
      {"EpochTooHigh", kFiles, "loss epoch-out-of-range", "none", set_epoch(1 << 23)},
      {"AppRootDeleted", kFiles, "loss folder-missing", "live",
       [](StoreRef store) { store.DeleteEntry("RMAppRoot"); }},
      {"AppInADirectoryOfItsOwn", kFiles, "blocker stray-fatal", "live",
       [](StoreRef store) {
         std::filesystem::create_directory(store.GetFilePath("RMAppRoot/quarantine"));
         std::filesystem::rename(
             store.GetFilePath("RMAppRoot/" + store.GetAppId("running")),
             store.GetFilePath("RMAppRoot/quarantine/" + store.GetAppId("running")));
       }},
      {"TokenRootEmptied", kFiles, "loss keys-gone", "live",
       [](StoreRef store) {
         std::filesystem::remove_all(store.GetFilePath("RMDTSecretManagerRoot"));
         std::filesystem::create_directory(store.GetFilePath("RMDTSecretManagerRoot"));
       }},
      {"StaleUpdateOfAnEndedApp", kFiles, "loss leftover", "none",
       [](StoreRef store) {
         auto app = store.DecodeMessage<yarn::pb::App>(store.App("killed"));
         app.clear_state();
         app.set_finished(0);
         store.ReplaceEntry(store.App("killed") + ".new", app.SerializeAsString());
       }},
      {"TokenRootDeleted", kZooKeeper, "loss folder-missing", "live",
       [](StoreRef store) { store.DeleteEntry("RMDTSecretManagerRoot"); }},
      {"RootIsAFile", kFiles, "blocker stray-fatal", "history",
       [](StoreRef store) {
         store.DeleteEntry("ReservationSystemRoot");
         store.Write("ReservationSystemRoot", "text");
       }},
      {"BitFlippedUnderSidecar", kFiles, "blocker checksum-mismatch", "none",
       [](StoreRef store) {
         store.Write(store.App("running"), FlipBit(store.Read(store.App("running")), 1000));
       }},
      {"SidecarCutInASum", kFiles, "blocker checksum-mismatch", "history",
       [](StoreRef store) {
         std::filesystem::resize_file(
             store.GetFilePath("RMDTSecretManagerRoot/.DelegationKey_2.crc"), 10);
       }},
      {"CutAtAChunkBoundary", kFiles, "loss record-shortened", "history",
       [](StoreRef store) {
         // Appends an unknown field at a 512-byte chunk boundary, then truncates it away.
         auto app = store.DecodeMessage<pb::App>(store.App("succeeded"));
         while (app.ByteSizeLong() % 512 != 0) app.mutable_diagnostics()->push_back('.');
         store.ReplaceEntry(store.App("succeeded"), app.SerializeAsString() + "\xa0\x06\x01");
         store.Write(store.App("succeeded"), app.SerializeAsString());
       }},
      {"TokenRemovedWithoutSidecar", kFiles, "loss record-vanished", "none",
       [](StoreRef store) { store.Remove(store.GetCanonicalPath(Kind::kToken, 2)); }},
      {"TokenOnlyAsTmp", kFiles, "loss record-uncommitted", "none",
       [](StoreRef store) {
         store.Write(store.GetCanonicalPath(Kind::kToken, 2) + ".tmp",
                     store.Read(store.GetCanonicalPath(Kind::kToken, 2)));
         store.DeleteEntry(store.GetCanonicalPath(Kind::kToken, 2));
       }},
      {"PartialTmp", kFiles, "notice leftover", "",
       [](StoreRef store) { store.Write(store.App("running") + ".new.tmp", "\x08"); }},
      {"DamagedNewBesideGoodRecord", kFiles, "blocker app-truncated", "none",
       [](StoreRef store) { store.Write(store.App("running") + ".new", ""); }},
      {"GoodNewBesideDamagedRecord", kFiles, "notice leftover", "",
       [](StoreRef store) {
         store.Write(store.App("running") + ".new", store.Read(store.App("running")));
         store.Write(store.App("running"), "garbage");
       }},
      {"NotesInAnAppDirectory", kFiles, "notice stray", "",
       [=](StoreRef store) { store.Write(get_sibling_path(store, "notes.txt"), "text"); }},
      {"ColonInAName", kFiles, "blocker stray-fatal", "none",
       [=](StoreRef store) { store.Write(get_sibling_path(store, "notes 12:30"), "text"); }},
      {"DirectoryInAnAppDirectory", kFiles, "blocker stray-fatal", "none",
       [=](StoreRef store) { store.Write(get_sibling_path(store, "old/deep/notes"), "text"); }},
      {"FullTmpDirectory", kFiles, "blocker stray-fatal", "none",
       [=](StoreRef store) { store.Write(get_sibling_path(store, "old.tmp/notes"), "text"); }},
      {"NewFileInAppRoot", kFiles, "blocker stray-fatal", "none",
       [](StoreRef store) { store.Write("RMAppRoot/notes.new", "text"); }},
      {"MarkerWithoutANumber", kFiles, "blocker stray-fatal", "none",
       [](StoreRef store) { store.Write("RMDTSecretManagerRoot/RMDTSequenceNumber_8.bak", ""); }},
      {"NotesAmongReservations", kFiles, "blocker stray-fatal", "none",
       [](StoreRef store) { store.Write("ReservationSystemRoot/notes", ""); }},
      {"AppKeyWithoutAnId", kLevelDb, "blocker stray-fatal", "none",
       [](StoreRef store) { store.Write("RMAppRoot/application_old", "x"); }},
      {"AppNodeWithoutAnId", kZooKeeper, "blocker stray-fatal", "none",
       [](StoreRef store) { store.Write("RMAppRoot/application_old", "x"); }},
      {"NodeUnderAnApp", kZooKeeper, "loss stray-undeletable", "none",
       [](StoreRef store) { store.Write(store.App("killed") + "/note", "x"); }},
      {"HugeDiagnostics", kZooKeeper, "blocker znode-too-large", "history",
       [](StoreRef store) {
         store.Change<pb::App>(store.App("failed"), [](auto& record) {
           record.set_diagnostics(std::string(1100000, 'x'));
         });
       }},
      {"LargeDiagnostics", kZooKeeper, "notice znode-too-large", "",
       [](StoreRef store) {
         store.Change<pb::App>(store.App("failed"), [](auto& record) {
           record.set_diagnostics(std::string(1000000, 'x'));
         });
       }},
      // Only world:anyone would admit an RM without credentials, so these have no repair.
      {"AppOnlyForAnotherLogin", kZooKeeper, "blocker acl-excludes-daemon", "",
       [=](StoreRef store) {
         store.SetAcl(store.App("killed"), encode_acl(zookeeper::kAll, "digest", "ops:c2VjcmV0"));
       }},
      {"EpochReadOnly", kZooKeeper, "blocker acl-excludes-daemon", "",
       [=](StoreRef store) {
         store.SetAcl("EpochNode", encode_acl(zookeeper::kRead, "world", "anyone"));
       }},
      {"RootWithoutAdmin", kZooKeeper, "blocker acl-excludes-daemon", "",
       [=](StoreRef store) {
         store.SetAcl("", encode_acl(zookeeper::kAll & ~zookeeper::kAdmin, "world", "anyone"));
       }},
      {"AttemptReadOnly", kZooKeeper, "loss acl-excludes-daemon", "",
       [=](StoreRef store) {
         store.SetAcl(store.Attempt("running", 1), encode_acl(zookeeper::kRead, "world", "anyone"));
       }},
  };
}

}  // namespace statefsck::test
