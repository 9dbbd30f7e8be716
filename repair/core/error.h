#pragma once

#include "scanners/core/error.h"

namespace statefsck {

// A write was refused as unsafe. Nothing has been written.
class WriteRefusedError : public Error {
 public:
  using Error::Error;
};

}  // namespace statefsck
