// libFuzzer entry point. $STATEFSCK_FUZZ selects the target.
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  static const auto target = statefsck::test::ListFuzzTargets().at(std::getenv("STATEFSCK_FUZZ"));
  target({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
