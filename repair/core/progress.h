#pragma once

#include <chrono>
#include <csignal>
#include <functional>
#include <string>

namespace statefsck {

// Logs the progress of a long write on a terminal. While an instance exists, SIGINT and SIGTERM
// make the next Advance() throw an Error. A second signal terminates the process.
class ProgressReporter {
 public:
  ProgressReporter(std::string description, size_t total);
  ProgressReporter(const ProgressReporter&) = delete;
  ProgressReporter& operator=(const ProgressReporter&) = delete;
  ~ProgressReporter();

  // Call before each batch of `count` items.
  void Advance(size_t count);

  // The signal that stopped the work, or 0.
  static int GetCaughtSignal();

 private:
  std::string description_;
  size_t total_;
  size_t completed_count_ = 0;
  std::chrono::steady_clock::time_point last_report_time_ = std::chrono::steady_clock::now();
  struct sigaction on_interrupt_{};
  struct sigaction on_terminate_{};
};

// An I/O-bound ParallelFor with a ProgressReporter.
void ParallelForWithProgress(std::string description, size_t count,
                             const std::function<void(int, size_t)>& work);

}  // namespace statefsck
