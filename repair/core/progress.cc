#include "repair/core/progress.h"

#include <spdlog/spdlog.h>

#include <atomic>

#include "formats/text.h"
#include "scanners/core/error.h"
#include "scanners/core/parallel.h"

namespace statefsck {
namespace {

std::atomic<int> caught_signal = 0;

// An ignored signal, as in a background job, stays ignored.
void InstallSignalHandler(int signal, struct sigaction& previous_action) {
  struct sigaction action{};
  action.sa_handler = [](int number) { caught_signal = number; };
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  sigaction(signal, nullptr, &previous_action);
  if (previous_action.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
}

}  // namespace

ProgressReporter::ProgressReporter(std::string description, size_t total)
    : description_(std::move(description)), total_(total) {
  InstallSignalHandler(SIGINT, on_interrupt_);
  InstallSignalHandler(SIGTERM, on_terminate_);
}

ProgressReporter::~ProgressReporter() {
  sigaction(SIGINT, &on_interrupt_, nullptr);
  sigaction(SIGTERM, &on_terminate_, nullptr);
}

void ProgressReporter::Advance(size_t count) {
  if (caught_signal != 0)
    throw Error("interrupted after {} of {} {}", FormatInteger(completed_count_),
                FormatInteger(total_), description_);
  if (const auto now = std::chrono::steady_clock::now();
      now - last_report_time_ >= std::chrono::seconds(1)) {
    last_report_time_ = now;
    spdlog::info("{} of {} {}", FormatInteger(completed_count_), FormatInteger(total_),
                 description_);
  }
  completed_count_ += count;
}

int ProgressReporter::GetCaughtSignal() { return caught_signal; }

void ParallelForWithProgress(std::string description, size_t count,
                             const std::function<void(int, size_t)>& work) {
  constexpr size_t kStride = 4096;
  ProgressReporter progress_reporter(std::move(description), count);
  for (size_t first = 0; first < count; first += kStride) {
    const size_t size = std::min(kStride, count - first);
    progress_reporter.Advance(size);
    ParallelFor(
        size, 64, [&](int worker, size_t i) { work(worker, first + i); }, WorkloadKind::kIoBound);
  }
}

}  // namespace statefsck
