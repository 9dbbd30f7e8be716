#pragma once

#include <gmock/gmock.h>

#include "formats/plan/envelope.h"
#include "repair/core/change.h"
#include "repair/journal/plan_file.h"
#include "scanners/io/file.h"
#include "tests/support/temporary_store.h"

namespace statefsck::test {

// Makes `journal` refer to the store at `address`, with files that belong to the current user.
inline void RelocateJournal(Journal& journal, const StoreAddress& address) {
  const auto set_owner = [](Changes& changes) {
    for (Change& change : changes) {
      for (Node* node : {change.mutable_before(), change.mutable_after()}) {
        if (!node->metadata().has_uid()) continue;
        for (Metadata* metadata : {node->mutable_metadata(), node->has_sidecar_metadata()
                                                                 ? node->mutable_sidecar_metadata()
                                                                 : node->mutable_metadata()}) {
          metadata->set_uid(geteuid());
          metadata->set_gid(getegid());
        }
      }
    }
  };
  *journal.mutable_store() = address;
  set_owner(*journal.mutable_changes());
  for (DirectoryChanges& directory : *journal.mutable_directories()) {
    directory.set_directory(address.location());
    set_owner(*directory.mutable_changes());
  }
}

// Resumes and undoes the journal in fixtures/formats/`sample`, then applies and undoes its plan.
// `store` must be an unchanged copy of the fixture that the sample was made from.
inline void ExpectReleasedSampleWorks(const TemporaryStore& store, const std::string& sample) {
  SCOPED_TRACE(sample);
  const std::string directory = GetProjectPath("fixtures/formats/" + sample);
  const uint64_t original_fingerprint = ComputeFingerprint(*store.Open().source);
  const std::string plan_file = store.GetTemporaryDirectory() / "plan.json";
  const std::string journal_directory = store.GetTemporaryDirectory() / "journal";

  Plan plan = LoadPlan(directory + "/plan.json");
  *plan.mutable_store() = store.Open().address;
  SavePlan(plan, plan_file);
  Journal journal;
  ASSERT_EQ(DecodeEnvelope(ReadFile(directory + "/0001-applied.journal"), "journal", journal),
            EnvelopeStatus::kIntact);
  RelocateJournal(journal, plan.store());
  WriteFile(journal_directory + "/0001-applying.journal", EncodeEnvelope("journal", journal));

  for (const char* expected_file : {"/0001-applied.journal", "/0002-applied.journal"}) {
    const Result applied =
        RunStatefsck({"apply", plan_file, "--yes", "--journal", journal_directory});
    ASSERT_EQ(applied.exit_code, 0) << applied.err;
    EXPECT_TRUE(PathExists(journal_directory + expected_file));
    EXPECT_TRUE(IsApplied(plan, *store.Open().source));
    EXPECT_EQ(store.RunCheck()["verdict"], "healthy");
    const Result undone = store.Undo();
    ASSERT_EQ(undone.exit_code, 0) << undone.err;
    EXPECT_EQ(ComputeFingerprint(*store.Open().source), original_fingerprint);
  }
}

}  // namespace statefsck::test
