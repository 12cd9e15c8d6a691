// OpenMP's routines and the runtime's services on a GPU, under the rules of `device.c`. Every task runs where
// it is created, and nothing is ever cancelled.

int omp_get_thread_num(void), omp_get_team_num(void);
// Both wait for the whole team. The second gives the one address that is not null.
void team_barrier(void), *team_broadcast(void *);

// Only the outermost level of threads is active, and threads are bound to no place.
int __device_omp_get_nested(void) { return 0; }
int __device_omp_get_proc_bind(void) { return 0; }
int __device_omp_get_num_places(void) { return 0; }
int __device_omp_get_place_num(void) { return -1; }
int __device_omp_get_partition_num_places(void) { return 0; }
int __device_omp_get_max_task_priority(void) { return 0; }
int __device_omp_is_free_agent(void) { return 0; }
int __device_omp_ancestor_is_free_agent(int) { return 0; }
void __device_omp_set_dynamic(int) {}
void __device_omp_set_nested(int) {}

// Only a reduction's combiner and initializer run without a task that has this number.
int *wanted_threads(void);
void __device_omp_set_num_threads(int threads) {
  if (threads > 0 && wanted_threads())
    *wanted_threads() = threads;
}

// `schedule(runtime)` is `omp_sched_auto`.
void __device_omp_get_schedule(int *kind, int *chunk) { *kind = 4, *chunk = 0; }

// The clock counts from 1970, so a `double` holds its quarter microseconds.
long nanoseconds(void);
double __device_omp_get_wtime(void) { return nanoseconds() * 1e-9; }
double __device_omp_get_wtick(void) { return 1e-6; }

// A thread knows only its innermost team.
int omp_get_level(void), omp_get_num_threads(void);
static int at_level(int level, int initial, int own) {
  if (level > 0 && level < omp_get_level())
    __builtin_trap();
  return level == 0 ? initial : level == omp_get_level() ? own : -1;
}
int __device_omp_get_ancestor_thread_num(int level) { return at_level(level, 0, omp_get_thread_num()); }
int __device_omp_get_team_size(int level) { return at_level(level, 1, omp_get_num_threads()); }

// A lock's first `int` is 1 while it is held.
void __device_omp_init_lock(int *lock) { *lock = 0; }
void __device_omp_init_lock_with_hint(int *lock, int) { *lock = 0; }
void __device_omp_destroy_lock(int *) {}
int __device_omp_test_lock(int *lock) { return !__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE); }
void __device_omp_unset_lock(int *lock) { __atomic_exchange_n(lock, 0, __ATOMIC_RELEASE); }
void __device_omp_set_lock(int *lock) {
  while (!__device_omp_test_lock(lock))
    continue;
}

struct nest_lock {
  int state, depth;
  long owner;
};

void __device_omp_init_nest_lock(struct nest_lock *lock) { lock->owner = lock->depth = lock->state = 0; }
void __device_omp_init_nest_lock_with_hint(struct nest_lock *lock, int) { __device_omp_init_nest_lock(lock); }
void __device_omp_destroy_nest_lock(struct nest_lock *) {}
int __device_omp_test_nest_lock(struct nest_lock *lock) {
  long caller = (omp_get_team_num() + 1L) << 32 | omp_get_thread_num();
  if (__atomic_load_n(&lock->owner, __ATOMIC_RELAXED) != caller && !__device_omp_test_lock(&lock->state))
    return 0;
  __atomic_store_n(&lock->owner, caller, __ATOMIC_RELAXED);
  return ++lock->depth;
}
void __device_omp_set_nest_lock(struct nest_lock *lock) {
  while (!__device_omp_test_nest_lock(lock))
    continue;
}
void __device_omp_unset_nest_lock(struct nest_lock *lock) {
  if (--lock->depth == 0) {
    __atomic_store_n(&lock->owner, 0, __ATOMIC_RELAXED);
    __device_omp_unset_lock(&lock->state);
  }
}

// The numbers of `omp.h`. A handle above the predefined ones is the address of an `allocator`.
enum { DEFAULT_ALLOCATOR = 1, LAST_PREDEFINED = 8, HEAP_ALIGN = 16 };
enum { ALIGNMENT = 2, POOL_SIZE = 4, FALLBACK = 5, FALLBACK_DATA = 6, TRAITS = 7 };
enum { TO_NULL = 12, TO_ABORT = 13, TO_ALLOCATOR = 14 };

struct trait {
  int key;
  size_t value;
};

// A trait that has its default is 0.
struct allocator {
  size_t traits[TRAITS], used;
};

// It comes right before the storage.
struct header {
  void *start;
  size_t size, handle;
};

static void *present(void *storage) {
  if (!storage)
    __builtin_trap();
  return storage;
}

size_t __device_omp_init_allocator(size_t, int count, const struct trait *traits) {
  struct allocator *allocator = __device_calloc(1, sizeof *allocator);
  for (int i = 0; allocator && i < count; i++)
    if (traits[i].key < TRAITS && traits[i].value != (size_t)-1)
      allocator->traits[traits[i].key] = traits[i].value;
  return (size_t)allocator;
}

void __device_omp_destroy_allocator(size_t handle) {
  if (handle > LAST_PREDEFINED)
    __builtin_free((void *)handle);
}

// Adds to what an allocator has handed out, and says whether its pool holds that much.
static int charge(size_t handle, size_t size) {
  struct allocator *allocator = (void *)handle;
  if (handle <= LAST_PREDEFINED || !allocator->traits[POOL_SIZE])
    return 1;
  return __atomic_add_fetch(&allocator->used, size, __ATOMIC_RELAXED) <= allocator->traits[POOL_SIZE];
}

void *__device_omp_aligned_alloc(size_t align, size_t size, size_t handle) {
  while (size) {
    const size_t *traits = handle > LAST_PREDEFINED ? ((struct allocator *)handle)->traits : 0;
    align = traits && traits[ALIGNMENT] > align ? traits[ALIGNMENT] : align;
    align = align < HEAP_ALIGN ? HEAP_ALIGN : align;
    size_t padding = sizeof(struct header) + align - 1;
    char *start = charge(handle, size) && size + padding > size ? __builtin_malloc(size + padding) : 0;
    if (start) {
      struct header *after = (void *)(start + padding - ((size_t)start + padding) % align);
      after[-1].start = start, after[-1].size = size, after[-1].handle = handle;
      return after;
    }
    charge(handle, -size);
    if (!traits || traits[FALLBACK] == TO_NULL)
      break;
    if (traits[FALLBACK] == TO_ABORT)
      __builtin_trap();
    handle = traits[FALLBACK] == TO_ALLOCATOR ? traits[FALLBACK_DATA] : DEFAULT_ALLOCATOR;
  }
  return 0;
}

void __device_omp_free(struct header *after, size_t) {
  if (after) {
    charge(after[-1].handle, -after[-1].size);
    __builtin_free(after[-1].start);
  }
}

void *__device_omp_aligned_calloc(size_t align, size_t count, size_t each, size_t handle) {
  void *storage = __device_omp_aligned_alloc(align, each && count > -1ul / each ? -1ul : count * each, handle);
  return storage ? __builtin_memset(storage, 0, count * each) : storage;
}

void *__device_omp_realloc(struct header *after, size_t size, size_t handle, size_t) {
  void *storage = __device_omp_aligned_alloc(1, size, !handle && after ? after[-1].handle : handle);
  if (storage && after)
    __builtin_memcpy(storage, after, size < after[-1].size ? size : after[-1].size);
  if (storage || !size)
    __device_omp_free(after, 0);
  return storage;
}

void *__device_omp_alloc(size_t size, size_t handle) { return __device_omp_aligned_alloc(1, size, handle); }
void *__device_omp_calloc(size_t count, size_t each, size_t handle) { return __device_omp_aligned_calloc(1, count, each, handle); }
size_t __device_omp_get_default_allocator(void) { return DEFAULT_ALLOCATOR; }

void *__device_allocate(size_t size) { return present(__builtin_malloc(size + !size)); }
void __device_release(void *storage) { __builtin_free(storage); }
void *__device_allocate_with(size_t size, size_t align, size_t handle) {
  return present(__device_omp_aligned_alloc(align, size + !size, handle));
}
void __device_release_with(void *storage) { __device_omp_free(storage, 0); }

void *__device_workspace_enter(size_t size) {
  if (!size)
    return 0;
  void *workspace = team_broadcast(omp_get_thread_num() == 0 ? present(__device_calloc(1, size)) : 0);
  team_barrier();
  return workspace;
}

void __device_workspace_leave(void *workspace) {
  if (!workspace)
    return;
  team_barrier();
  if (omp_get_thread_num() == 0)
    __builtin_free(workspace);
}

void __device_doacross_post(long *word, long count) { __atomic_store_n(word, count, __ATOMIC_RELEASE); }
void __device_doacross_wait(long *word, long count) {
  while (__atomic_load_n(word, __ATOMIC_ACQUIRE) < count)
    continue;
}

int __device_default_teams(void) { return 0; }
int __device_thread_counts(int, int) { return 0; }
void __device_use_thread_counts(int) {}
void *__device_cancel_flag(void) { return 0; }
int __device_cancel(int, void *, int) { return 0; }
void *__device_dependence_append(void *list, void *, int) { return list; }
void __device_reduction_offer(void *, void *, size_t, size_t, size_t, void *, void *) {}
void *__device_reduction_join(void *address) { return address; }

void __device_message(const char *origin, const char *text, int is_fatal) {
  __device_puts(origin), __device_puts(text);
  if (is_fatal)
    __builtin_trap();
}
