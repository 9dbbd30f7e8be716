#include "scanners/core/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace statefsck {

namespace {

int GetWorkerCount(WorkloadKind workload) {
  static const int cores = [] {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  }();
  constexpr int kMinIoWorkerCount = 8;
  return std::clamp(cores, workload == WorkloadKind::kIoBound ? kMinIoWorkerCount : 1,
                    kMaxWorkerCount);
}

}  // namespace

void ParallelFor(size_t count, size_t batch_size, const std::function<void(int, size_t)>& work,
                 WorkloadKind workload) {
  std::atomic<size_t> next = 0;
  const auto run = [&](int worker) {
    for (size_t first = next.fetch_add(batch_size); first < count;
         first = next.fetch_add(batch_size)) {
      for (size_t i = first; i < std::min(first + batch_size, count); ++i) work(worker, i);
    }
  };
  std::vector<std::future<void>> tasks;
  for (int worker = 1; worker < GetWorkerCount(workload) && worker * batch_size < count; ++worker) {
    // If no thread can be created, as under a memory limit, the task is deferred and finds no work.
    tasks.push_back(std::async(std::launch::async | std::launch::deferred, run, worker));
  }
  run(0);
  for (std::future<void>& task : tasks) task.get();
}

}  // namespace statefsck
