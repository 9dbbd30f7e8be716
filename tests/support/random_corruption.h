#pragma once

#include <set>

#include "tests/support/corruption_kinds.h"

namespace statefsck::test {

template <typename Element>
Element AnyOf(const std::vector<Element>& elements, std::mt19937& random) {
  return elements.at(random() % elements.size());
}

// The injected corruptions, and so the apps and record kinds that may differ from the fixture.
struct InjectedCorruptions {
  std::string description;
  std::set<std::string> apps;
  std::set<yarn::Kind> kinds;
  // Without a checksum, a missing record or a corrupt value that still parses is undetectable.
  std::set<std::string> undetectable_apps;
  std::set<yarn::Kind> undetectable_kinds;
};

// Injects one to five random defects.
InjectedCorruptions InjectRandomCorruptions(const StoreConfiguration& store_configuration,
                                            const TemporaryStore& store, std::mt19937& random);

}  // namespace statefsck::test
