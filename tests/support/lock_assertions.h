#pragma once

#include <gmock/gmock.h>

#include "repair/targets/target.h"
#include "tests/support/temporary_store.h"

namespace statefsck::test {

inline void ExpectConcurrentRunRefused(const TemporaryStore& store) {
  const DirectorySnapshot before = store.TakeSnapshot();
  const std::unique_ptr<Target> other = LockTarget(store.Open());
  const Result result = store.Run("prune", store.GetApplyOptions() + ArgumentList{"--keep", "0"});
  EXPECT_EQ(result.exit_code, 4);
  EXPECT_THAT(result.err, testing::HasSubstr("another statefsck"));
  EXPECT_EQ(store.TakeSnapshot(), before);
}

}  // namespace statefsck::test
