// Memory for what every tick reads. Spread over the general heap, each piece would cost a miss in
// the address translation cache; here it lies together, on huge pages once there is enough of it.
#pragma once

#include <memory>
#include <memory_resource>
#include <mutex>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace wk {

class HugePages final : public std::pmr::memory_resource {
 public:
  // What it really takes for so many bytes. Small maps are not worth a huge page.
  static size_t taken_for(size_t bytes) {
    return bytes < kWorthAPage ? bytes : (bytes + kPage - 1) / kPage * kPage;
  }

 private:
  static constexpr size_t kPage = 2 << 20, kWorthAPage = 512 << 10;

  static std::align_val_t alignment_for(size_t bytes, size_t asked) {
    return std::align_val_t(bytes < kWorthAPage ? asked : kPage);
  }
  void* do_allocate(size_t bytes, size_t asked) override {
    void* memory = ::operator new(taken_for(bytes), alignment_for(bytes, asked));
#if defined(MADV_HUGEPAGE)
    if (bytes >= kWorthAPage) madvise(memory, taken_for(bytes), MADV_HUGEPAGE);  // only a hint
#endif
    return memory;
  }
  void do_deallocate(void* memory, size_t bytes, size_t asked) override {
    ::operator delete(memory, alignment_for(bytes, asked));
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

// Views grow on several threads, but so seldom that one lock will do.
class Locked final : public std::pmr::memory_resource {
 public:
  explicit Locked(memory_resource& inner) : inner_(inner) {}

 private:
  void* do_allocate(size_t bytes, size_t alignment) override {
    const std::lock_guard lock(mutex_);
    return inner_.allocate(bytes, alignment);
  }
  void do_deallocate(void* memory, size_t bytes, size_t alignment) override {
    const std::lock_guard lock(mutex_);
    inner_.deallocate(memory, bytes, alignment);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  memory_resource& inner_;
  std::mutex mutex_;
};

class Arena {
 public:
  // For a few large arrays.
  std::pmr::memory_resource* large() { return &pages_; }
  // For many small pieces, which are reused but not given back.
  std::pmr::memory_resource* small() { return &locked_; }
  // The same, for those that every tick reads.
  std::pmr::memory_resource* hot() { return &locked_hot_; }

 private:
  HugePages pages_;
  std::pmr::monotonic_buffer_resource blocks_{&pages_}, hot_blocks_{&pages_};
  std::pmr::unsynchronized_pool_resource pool_{{4096, 1 << 22}, &blocks_};
  std::pmr::unsynchronized_pool_resource hot_pool_{{4096, 1 << 22}, &hot_blocks_};
#ifdef WK_UNPOOLED  // AddressSanitizer cannot see where a piece of a pool ends, or that it is free
  Locked locked_{*std::pmr::new_delete_resource()}, locked_hot_{*std::pmr::new_delete_resource()};
#else
  Locked locked_{pool_}, locked_hot_{hot_pool_};
#endif
};

// Destroys what was made with std::pmr::polymorphic_allocator::new_object.
struct ArenaDeleter {
  template <class T>
  void operator()(T* object) const {
    std::pmr::polymorphic_allocator<>(resource).delete_object(object);
  }
  std::pmr::memory_resource* resource;
};

}  // namespace wk
