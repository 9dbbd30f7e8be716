#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace statefsck {

// Workers are numbered from 0.
inline constexpr int kMaxWorkerCount = 16;

enum class WorkloadKind : uint8_t {
  kCpuBound,  // One worker per core.
  kIoBound,   // More workers than cores, since a disk serves requests concurrently.
};

// Calls work(worker, index) for every index below `count`, and rethrows a worker's exception. A
// worker takes `batch_size` consecutive indexes at a time, so a smaller `count` starts no thread.
void ParallelFor(size_t count, size_t batch_size, const std::function<void(int, size_t)>& work,
                 WorkloadKind workload = WorkloadKind::kCpuBound);

}  // namespace statefsck
