// Debian's mimalloc is compiled as C, so its operator new aborts when memory runs out. These
// replacements throw std::bad_alloc. The sanitizers supply their own.
#ifndef STATEFSCK_SANITIZED
#include <mimalloc.h>

#include <new>

void* operator new(size_t size) {
  if (void* memory = mi_malloc(size)) return memory;
  throw std::bad_alloc();
}

void* operator new(size_t size, std::align_val_t alignment) {
  if (void* memory = mi_malloc_aligned(size, static_cast<size_t>(alignment))) return memory;
  throw std::bad_alloc();
}

void* operator new[](size_t size) { return operator new(size); }
void* operator new[](size_t size, std::align_val_t alignment) {
  return operator new(size, alignment);
}

void operator delete(void* memory) noexcept { mi_free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { mi_free(memory); }
void operator delete[](void* memory) noexcept { mi_free(memory); }
void operator delete[](void* memory, size_t /*size*/) noexcept { mi_free(memory); }
#endif
