// Defects in app records, attempt records and queue configuration.
#include "tests/support/defects.h"

namespace statefsck::test {

std::vector<Defect> ListAppDefects() {
  using StoreRef = const TemporaryStore&;
  namespace pb = yarn::pb;
  const auto edit_app = [](const char* scenario, void (*edit)(pb::App&)) {
    return [=](StoreRef store) { store.Change<pb::App>(store.App(scenario), edit); };
  };
  const auto edit_attempt = [](const char* scenario, int number, void (*edit)(pb::Attempt&)) {
    return
        [=](StoreRef store) { store.Change<pb::Attempt>(store.Attempt(scenario, number), edit); };
  };
  const auto truncate_app = [](const char* scenario, int field) {
    return [=](StoreRef store) {
      store.ReplaceEntry(store.App(scenario),
                         store.ReadTruncatedAfterField(store.App(scenario), field));
    };
  };
  const auto truncate_attempt = [](const char* scenario, int field) {
    return [=](StoreRef store) {
      store.ReplaceEntry(store.Attempt(scenario, 1),
                         store.ReadTruncatedAfterField(store.Attempt(scenario, 1), field));
    };
  };
  const auto delete_attempt = [](const char* scenario, int number) {
    return [=](StoreRef store) { store.DeleteEntry(store.Attempt(scenario, number)); };
  };
  const auto write_foreign_attempt = [](StoreRef store) {
    store.ReplaceEntry(store.Attempt("running", 1), store.Read(store.Attempt("succeeded", 1)));
  };
  const auto no_change = [](StoreRef) {};
  const std::string capacity_prefix = "yarn.scheduler.capacity.";
  const std::map<std::string, std::string> only_etl = {
      {capacity_prefix + "root.queues", "etl"}, {capacity_prefix + "root.etl.capacity", "100"}};
  const std::map<std::string, std::string> default_is_parent = {
      {capacity_prefix + "root.queues", "default"},
      {capacity_prefix + "root.default.capacity", "100"},
      {capacity_prefix + "root.default.queues", "a"},
      {capacity_prefix + "root.default.a.capacity", "100"}};
  const auto enable_setting = [](std::map<std::string, std::string> settings,
                                 const std::string& key) {
    settings[key] = "true";
    return settings;
  };
  return {
      {"AppGarbage", kFiles, "blocker app-corrupt", "history",
       [](StoreRef store) { store.ReplaceEntry(store.App("succeeded"), "\x0f garbage"); }},
      {"AppEmpty", kFiles, "blocker app-truncated", "history",
       [](StoreRef store) { store.ReplaceEntry(store.App("succeeded"), ""); }},
      {"AppNull", kZooKeeper, "blocker app-corrupt", "live",
       [](StoreRef store) { store.Write(store.App("accepted"), std::nullopt); }},
      {"AppCutBeforeUser", kFiles, "blocker app-incomplete", "history", truncate_app("running", 2)},
      {"EndedAppWithoutUserIn27", kOldFiles, "loss app-incomplete", "history",
       edit_app("killed", [](pb::App& record) { record.clear_user(); })},
      {"RunningAppCutAfterStartIn27", kOldFiles, "loss app-details-lost", "history",
       truncate_app("running", 4)},
      {"RejectedAppCutBeforeUserIn27",
       kOldFiles,
       "loss app-incomplete",
       "live",
       truncate_app("rejected", 2),
       {{capacity_prefix + "root.queues", "default"}}},
      {"UserWithTwoRealms", kFiles, "blocker app-incomplete", "history",
       edit_app("killed", [](pb::App& record) { record.set_user("a@b@c"); })},
      {"RealUserEmpty", kFiles, "blocker app-incomplete", "history",
       edit_app("killed", [](pb::App& record) { record.set_real_user(""); })},
      {"RunningAppWithoutQueue", kFiles, "blocker app-incomplete", "live",
       edit_app("running", [](pb::App& record) { record.mutable_submission()->clear_queue(); })},
      {"EndedAppWithoutQueue", kFiles, "loss app-incomplete", "history",
       edit_app("killed", [](pb::App& record) { record.mutable_submission()->clear_queue(); })},
      {"EndedAppWithoutQueueIn27", kOldFiles, "blocker app-incomplete", "history",
       edit_app("killed", [](pb::App& record) { record.mutable_submission()->clear_queue(); })},
      {"QueueEmpty", kFiles, "blocker app-incomplete", "live",
       edit_app("running", [](pb::App& record) { record.mutable_submission()->set_queue(""); })},
      {"NoLaunchContext", kFiles, "blocker app-incomplete", "history",
       edit_app("running", [](pb::App& record) { record.mutable_submission()->clear_launch(); })},
      {"NoAmSize", kFiles, "blocker app-incomplete", "history",
       edit_app("killed",
                [](pb::App& record) {
                  record.mutable_submission()->clear_am_size();
                  record.mutable_submission()->clear_am_requests();
                })},
      {"NoRequestForAnyHost", kFiles, "blocker app-incomplete", "history",
       edit_app("killed",
                [](pb::App& record) {
                  record.mutable_submission()->clear_am_requests();
                  record.mutable_submission()->add_am_requests()->set_place("host");
                })},
      {"UnknownUnit", kFiles, "blocker app-incomplete", "history",
       edit_app("killed",
                [](pb::App& record) {
                  record.mutable_submission()->clear_am_requests();
                  pb::Resource::Amount& amount =
                      *record.mutable_submission()->mutable_am_size()->add_amounts();
                  amount.set_name("memory-mb");
                  amount.set_unit("Mh");
                })},
      {"AppDeleted", kFiles, "blocker app-missing", "history",
       [](StoreRef store) { store.DeleteEntry(store.App("succeeded")); }},
      {"AppKeyDeleted", kLevelDb, "loss app-missing", "history",
       [](StoreRef store) { store.DeleteEntry(store.App("succeeded")); }},
      {"AppDirectoryEmptied", kFiles, "loss app-folder-empty", "live",
       [](StoreRef store) { store.DeleteEntry(store.App("rejected")); }},
      {"AppWithAnotherId", kFiles, "loss app-misplaced", "history",
       edit_app(
           "rejected",
           [](pb::App& record) { record.mutable_submission()->mutable_id()->set_number(99); })},
      {"AppNodeWithAnotherId", kZooKeeper, "blocker app-misplaced", "history",
       edit_app(
           "rejected",
           [](pb::App& record) { record.mutable_submission()->mutable_id()->set_number(99); })},
      {"AppCopiedToBak", kFiles, "loss app-duplicate", "none",
       [](StoreRef store) {
         store.Write(store.App("running") + ".bak", store.Read(store.App("running")));
       }},
      {"AppInTwoTrees", kSplitZooKeeper, "loss app-duplicate", "none",
       [](StoreRef store) {
         store.Write("RMAppRoot/" + store.GetAppId("running"), store.Read(store.App("running")));
       }},
      {"EndedAppCutBeforeState", kFiles, "loss app-outcome-lost", "history",
       truncate_app("rejected", 4)},
      {"EndedAppCutBeforeStateIn27", kOldFiles, "loss app-outcome-lost", "live",
       truncate_app("rejected", 4)},
      {"AppStoredAsRunning", kFiles, "loss app-state-invalid", "history",
       edit_app("running", [](pb::App& record) { record.set_state(pb::App::RUNNING); })},
      {"AppCutAfterState", kFiles, "loss app-details-lost", "history", truncate_app("failed", 5)},
      {"RunningAppCutAfterStart", kFiles, "notice app-details-lost", "",
       truncate_app("running", 4)},
      {"AttemptEndedBeforeItsApp", kFiles, "notice app-ending", "",
       edit_attempt("running", 1,
                    [](pb::Attempt& record) { record.set_state(pb::Attempt::KILLED); })},
      {"MoreAppsThanAreKept",
       kFiles,
       "notice apps-past-limit",
       "",
       no_change,
       {{"yarn.resourcemanager.max-completed-applications", "3"}}},
      {"AttemptGarbage", kFiles, "blocker attempt-corrupt", "history",
       [](StoreRef store) { store.ReplaceEntry(store.Attempt("running", 1), "\x0f garbage"); }},
      {"AttemptEmpty", kZooKeeper, "blocker attempt-truncated", "history",
       [](StoreRef store) { store.ReplaceEntry(store.Attempt("running", 1), ""); }},
      {"CredentialsOfNegativeLength", kFiles, "blocker attempt-corrupt", "history",
       edit_attempt("running", 1,
                    [](pb::Attempt& record) {
                      record.set_credentials(std::string("HDTS\0\0\1\1a\xfe", 10));
                    })},
      {"OnlyAttemptDeleted", kFiles, "loss attempt-missing", "history",
       delete_attempt("running", 1)},
      {"AttemptGap", kFiles, "loss attempt-missing", "history",
       delete_attempt("running-third-attempt", 2)},
      {"AttemptGapIn27", kOldFiles, "blocker attempt-missing", "history",
       delete_attempt("succeeded-third-attempt", 1)},
      {"ForeignAttempt", kFiles, "loss attempt-misplaced", "history", write_foreign_attempt},
      {"ForeignAttemptNode", kZooKeeper, "loss attempt-misplaced", "history",
       write_foreign_attempt},
      {"ForeignAttemptKey", kLevelDb, "blocker attempt-misplaced", "history",
       write_foreign_attempt},
      {"AttemptNodeOfNoApp", kZooKeeper, "blocker attempt-misplaced", "history",
       edit_attempt(
           "running", 1,
           [](pb::Attempt& record) { record.mutable_id()->mutable_app()->set_number(99); })},
      {"LastAttemptStoredAsRunning", kFiles, "blocker attempt-state-invalid", "history",
       edit_attempt("running", 1,
                    [](pb::Attempt& record) { record.set_state(pb::Attempt::RUNNING); })},
      {"EarlierAttemptStoredAsRunning", kFiles, "loss attempt-state-invalid", "history",
       edit_attempt("running-third-attempt", 1,
                    [](pb::Attempt& record) { record.set_state(pb::Attempt::RUNNING); })},
      {"AttemptStoredAsRecovered", kFiles, "blocker attempt-state-invalid", "history",
       edit_attempt("killed", 1,
                    [](pb::Attempt& record) { record.set_state(pb::Attempt::RECOVERED); })},
      {"SucceededAttemptDeleted", kFiles, "loss attempt-outcome-lost", "history",
       delete_attempt("succeeded-third-attempt", 3)},
      {"AttemptCutBeforeStart", kFiles, "loss attempt-details-lost", "history",
       truncate_attempt("killed", 3)},
      {"QueueRemoved", kFiles, "loss app-queue-gone", "live", no_change, only_etl},
      {"QueueRemovedUnderFailFast", kFiles, "blocker app-queue-gone", "live", no_change,
       enable_setting(only_etl, capacity_prefix + "application.fail-fast")},
      {"QueueRemovedUnderOtherFailFast", kFiles, "loss app-queue-gone", "live", no_change,
       enable_setting(only_etl, "yarn.fail-fast")},
      {"QueueRemovedUnderFailFastIn27", kOldFiles, "blocker app-queue-gone", "live", no_change,
       enable_setting(only_etl, "yarn.fail-fast")},
      {"QueueNowAParent", kFiles, "blocker app-queue-gone", "live", no_change,
       enable_setting(default_is_parent, capacity_prefix + "application.fail-fast")},
  };
}

}  // namespace statefsck::test
