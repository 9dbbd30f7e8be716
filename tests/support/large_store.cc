#include "tests/support/large_store.h"

#include <random>

#include "formats/hadoop/checksum_file.h"
#include "formats/spark/record.h"
#include "formats/time.h"
#include "formats/zookeeper/acl.h"
#include "formats/zookeeper/snapshot.h"
#include "repair/targets/leveldb_target.h"
#include "scanners/sources/memory.h"
#include "tests/support/defects.h"
#include "tests/support/spark_store.h"

namespace statefsck::test {
namespace {

using yarn::Kind;
namespace pb = yarn::pb;
using PutRecordCallback = std::function<void(const std::string& path, std::string bytes)>;

struct AppTemplate {
  pb::App app;
  std::vector<pb::Attempt> attempts;
};

AppTemplate LoadAppTemplate(const TemporaryStore& fixture, const char* scenario) {
  AppTemplate app_template{fixture.DecodeMessage<pb::App>(fixture.App(scenario))};
  for (int number = 1; fixture.Has(fixture.Attempt(scenario, number)); ++number) {
    app_template.attempts.push_back(
        fixture.DecodeMessage<pb::Attempt>(fixture.Attempt(scenario, number)));
  }
  return app_template;
}

// Pads `app_template` to `count` attempts with copies of its first, failed attempt.
AppTemplate PadAttempts(AppTemplate app_template, int count) {
  app_template.attempts.insert(app_template.attempts.begin(), count - app_template.attempts.size(),
                               app_template.attempts.front());
  for (int i = 0; i < count; ++i) app_template.attempts[i].mutable_id()->set_number(i + 1);
  return app_template;
}

std::string GenerateStackTrace(std::mt19937& random, size_t size) {
  std::string text;
  while (text.size() < size)
    text += fmt::format("\tat org.example.Stage{}.run(Stage.java:{})\n", random() % 900,
                        random() % 4000);
  return text;
}

std::string MaybeTruncate(std::string bytes, const StoreGeneratorOptions& options,
                          std::mt19937& random) {
  if (static_cast<int>(random() % 100) < options.damaged_percent)
    bytes.resize(random() % bytes.size());
  return bytes;
}

std::vector<GeneratedApp> PutApps(const StoreGeneratorOptions& options,
                                  const TemporaryStore& fixture,
                                  const PutRecordCallback& put_record) {
  std::vector<GeneratedApp> generated_apps;
  const std::vector<AppTemplate> templates = {
      LoadAppTemplate(fixture, "succeeded"), LoadAppTemplate(fixture, "killed"),
      LoadAppTemplate(fixture, "failed"), LoadAppTemplate(fixture, "succeeded-third-attempt"),
      LoadAppTemplate(fixture, "running")};
  std::discrete_distribution<size_t> choose_template({85, 6, 6, 2, 1});
  std::mt19937 random(options.seed);
  const yarn::Layout& layout = yarn::GetLayout(options.backend);
  // Above 20,000 apps, use a split tree: a flat child list would exceed jute.maxbuffer.
  const size_t canonical_path_index =
      options.backend == Backend::kZooKeeper && options.apps > 20'000
          ? 2
          : layout.GetCanonicalPaths({Kind::kApp}).size() - 1;
  for (int i = 0; i < options.apps; ++i) {
    const yarn::AppId id{1'790'000'000'000 + i / 30'000 * kDayMs, 1 + i % 30'000};
    AppTemplate app_template = templates[choose_template(random)];
    if (i == 0 && options.first_app_attempts > 0)
      app_template = PadAttempts(templates[3], options.first_app_attempts);
    pb::App& app = app_template.app;
    pb::Submission& submission = *app.mutable_submission();
    AssignId(id, *submission.mutable_id());
    submission.set_name(fmt::format("job-{:x}-{}", random(), submission.name()));
    app.set_user(fmt::format("user{}", random() % 200));
    app.set_submitted(id.cluster_time + id.number * int64_t{2000});
    app.set_started(app.submitted() + 3);
    if (app.has_state())
      app.set_finished(app.started() + static_cast<int64_t>(random() % 3'600'000));
    if (app.state() == pb::App::FAILED)
      app.set_diagnostics(GenerateStackTrace(random, random() % 4000));
    if (options.launch_bytes > 0 || i < options.apps / 10)
      *submission.mutable_launch() = templates.back().app.submission().launch();
    while (static_cast<int>(submission.launch().ByteSizeLong()) < options.launch_bytes) {
      pb::Launch::NamedFile& file = *submission.mutable_launch()->add_files() =
          submission.launch().files(0);
      file.set_name(fmt::format("library-{:x}.jar", random()));
    }
    put_record(layout.GetCanonicalPaths({Kind::kApp, id}).at(canonical_path_index),
               MaybeTruncate(app.SerializeAsString(), options, random));
    generated_apps.push_back({ToString(id), app.finished()});
    for (pb::Attempt& attempt : app_template.attempts) {
      const yarn::AttemptId attempt_id{id, attempt.id().number()};
      AssignId(attempt_id, *attempt.mutable_id());
      AssignId(attempt_id, *attempt.mutable_am_container()->mutable_id()->mutable_attempt());
      for (char& byte : *attempt.mutable_am_container()->mutable_token()->mutable_password())
        byte = static_cast<char>(random());
      attempt.set_started(app.started() + attempt_id.number);
      if (attempt.has_state()) attempt.set_finished(std::max(app.finished(), attempt.started()));
      put_record(layout.GetCanonicalPaths({Kind::kAttempt, id, attempt_id.number})
                     .at(canonical_path_index),
                 MaybeTruncate(attempt.SerializeAsString(), options, random));
    }
  }
  auto token = fixture.DecodeMessage<pb::Token>(fixture.GetCanonicalPath(Kind::kToken, 1));
  for (int sequence = 100; sequence < 100 + options.apps / 100; ++sequence) {
    token.mutable_identifier()->set_sequence(sequence);
    put_record(layout.GetCanonicalPaths({.kind = Kind::kToken, .number = sequence}).back(),
               token.SerializeAsString());
  }
  return generated_apps;
}

// Visits each entry of `fixture` that is not below RMAppRoot.
void ForEachNonAppEntry(const TemporaryStore& fixture,
                        const std::function<void(const Entry&)>& visit) {
  fixture.Open().source->Walk("", [&](int /*worker*/, const Entry& entry) {
    if (entry.path == yarn::kAppRoot || !IsWithin(entry.path, yarn::kAppRoot)) visit(entry);
  });
}

std::vector<GeneratedApp> WriteFiles(const StoreGeneratorOptions& options,
                                     const std::string& directory) {
  const TemporaryStore fixture(kFiles);
  const PutRecordCallback put_record = [root = JoinPath(directory, yarn::kFileSystemRoot)](
                                           const std::string& path, const std::string& bytes) {
    WriteFile(JoinPath(root, path), bytes);
    WriteFile(JoinPath(root, GetSidecarPath(path)), MakeSidecar(bytes));
  };
  ForEachNonAppEntry(fixture, [&](const Entry& entry) {
    if (entry.data) put_record(std::string(entry.path), std::string(*entry.data));
  });
  return PutApps(options, fixture, put_record);
}

std::vector<GeneratedApp> WriteLevelDb(const StoreGeneratorOptions& options,
                                       const std::string& directory) {
  const TemporaryStore fixture(kLevelDb);
  MemorySource keys(Backend::kLevelDb);
  const PutRecordCallback put_record = [&](const std::string& path, const std::string& bytes) {
    keys.Add({.path = path, .type = NODE_FILE, .data = bytes});
  };
  ForEachNonAppEntry(fixture, [&](const Entry& entry) {
    put_record(std::string(entry.path), std::string(entry.data.value_or("")));
  });
  std::vector<GeneratedApp> generated_apps = PutApps(options, fixture, put_record);
  keys.Finalize();
  for (const auto& [name, bytes] : EncodeDatabase(keys, 1))
    WriteFile(JoinPath(JoinPath(directory, yarn::kLevelDbRoot), name), *bytes);
  return generated_apps;
}

std::vector<GeneratedApp> WriteSnapshot(const StoreGeneratorOptions& options,
                                        const std::string& directory) {
  const TemporaryStore fixture(kZooKeeper);
  zookeeper::Tree tree;
  tree.AddBuiltInZnodes();
  const auto add_znode = [&](std::string_view path, std::optional<std::string_view> data) {
    tree.AddWithParents(JoinPath("rmstore/ZKRMStateRoot", path), {data, zookeeper::GetOpenAcl()});
  };
  ForEachNonAppEntry(fixture, [&](const Entry& entry) {
    add_znode(entry.path,
              entry.data ? std::optional(tree.Keep(std::string(*entry.data))) : std::nullopt);
  });
  std::vector<GeneratedApp> generated_apps =
      PutApps(options, fixture, [&](const std::string& path, std::string bytes) {
        add_znode(path, tree.Keep(std::move(bytes)));
      });
  WriteFile(directory + "/version-2/snapshot.1", zookeeper::EncodeSnapshot(tree));
  return generated_apps;
}

}  // namespace

std::vector<GeneratedApp> WriteLargeStore(const StoreGeneratorOptions& options,
                                          const std::string& directory) {
  return std::array{WriteFiles, WriteSnapshot, WriteLevelDb}.at(
      static_cast<size_t>(options.backend))(options, directory);
}

void WriteLargeSparkStore(const StoreGeneratorOptions& options, const std::string& directory) {
  const SparkStore fixture;
  std::mt19937 random(options.seed);
  const std::array<std::string, 3> paths = {fixture.Record("app"), fixture.Record("driver"),
                                            fixture.Record("worker")};
  const std::array<std::string, 3> templates = {fixture.Read(paths[0]), fixture.Read(paths[1]),
                                                fixture.Read(paths[2])};
  std::discrete_distribution<size_t> choose_kind({90, 8, 2});
  for (int i = 0; i < options.apps; ++i) {
    const size_t kind = choose_kind(random);
    const std::string time = paths.at(kind).substr(paths.at(kind).find('-'), 15);
    const std::string generated_time = fmt::format("-2026{:010}", i);
    const std::string name(ToString(static_cast<spark::Kind>(kind)));
    WriteFile(JoinPath(directory, ReplaceFirst(paths.at(kind), time, generated_time)),
              MaybeTruncate(ReplaceFirst(templates.at(kind), name + time, name + generated_time),
                            options, random));
  }
}

}  // namespace statefsck::test
