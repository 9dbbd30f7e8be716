#pragma once

#include "src/drivers/driver.h"

namespace statefsck {

// The arguments must outlive the result.
std::unique_ptr<Driver> CreateYarnDriver(const CommandContext& context, const Store& store);

}  // namespace statefsck
