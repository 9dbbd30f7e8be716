#pragma once

#include <string>

namespace statefsck {

struct ReportArguments {
  std::string format = "text";
  bool all = false;  // Do not fold repeated findings and steps.
};

}  // namespace statefsck
