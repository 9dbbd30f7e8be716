#include "repair/spark/write_guard.h"

#include "repair/targets/liveness.h"
#include "scanners/spark/layout.h"

namespace statefsck::spark {
namespace {

class MasterWriteGuard : public WriteGuard {
 public:
  void RequireDaemonStopped(const Store& store) const override {
    if (store.server) RequireNoElectionMember(store, JoinPath(store.address.root(), kElectionNode));
  }
};

}  // namespace

std::unique_ptr<WriteGuard> CreateWriteGuard(const LivenessEndpoints& /*endpoints*/) {
  return std::make_unique<MasterWriteGuard>();
}

}  // namespace statefsck::spark
