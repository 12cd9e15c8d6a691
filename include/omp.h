/* The OpenMP routines that Pragmacc's runtime implements. */
#ifndef _OMP_H
#define _OMP_H 1

typedef struct { int __state; } omp_lock_t;
typedef struct { int __state, __depth; void *__owner; } omp_nest_lock_t;

__extension__ typedef enum omp_sched_t {
  omp_sched_static = 1,
  omp_sched_dynamic = 2,
  omp_sched_guided = 3,
  omp_sched_auto = 4,
  omp_sched_monotonic = 0x80000000u
} omp_sched_t;

typedef enum omp_proc_bind_t {
  omp_proc_bind_false = 0,
  omp_proc_bind_true = 1,
  omp_proc_bind_primary = 2,
  omp_proc_bind_master = 2,
  omp_proc_bind_close = 3,
  omp_proc_bind_spread = 4
} omp_proc_bind_t;

typedef enum omp_sync_hint_t {
  omp_sync_hint_none = 0,
  omp_sync_hint_uncontended = 1,
  omp_sync_hint_contended = 2,
  omp_sync_hint_nonspeculative = 4,
  omp_sync_hint_speculative = 8,
  omp_lock_hint_none = 0,
  omp_lock_hint_uncontended = 1,
  omp_lock_hint_contended = 2,
  omp_lock_hint_nonspeculative = 4,
  omp_lock_hint_speculative = 8
} omp_sync_hint_t, omp_lock_hint_t;

enum { omp_initial_device = -1, omp_invalid_device = -4 };

/* Where the calling thread is. */
int omp_get_thread_num(void);
int omp_get_num_threads(void);
int omp_get_num_procs(void);
int omp_in_parallel(void);
int omp_get_level(void);
int omp_get_active_level(void);
int omp_get_ancestor_thread_num(int __level);
int omp_get_team_size(int __level);
int omp_get_team_num(void);
int omp_get_num_teams(void);
int omp_in_final(void);
int omp_in_explicit_task(void);

/* How later constructs run. */
void omp_set_num_threads(int __threads);
int omp_get_max_threads(void);
int omp_get_thread_limit(void);
void omp_set_dynamic(int __allowed);
int omp_get_dynamic(void);
void omp_set_nested(int __allowed);
int omp_get_nested(void);
void omp_set_max_active_levels(int __levels);
int omp_get_max_active_levels(void);
int omp_get_supported_active_levels(void);
void omp_set_schedule(omp_sched_t __kind, int __chunk);
void omp_get_schedule(omp_sched_t *__kind, int *__chunk);
void omp_set_teams_thread_limit(int __limit);
int omp_get_teams_thread_limit(void);
omp_proc_bind_t omp_get_proc_bind(void);
int omp_get_max_task_priority(void);

/* Locks. */
void omp_init_lock(omp_lock_t *__lock);
void omp_init_lock_with_hint(omp_lock_t *__lock, omp_sync_hint_t __hint);
void omp_destroy_lock(omp_lock_t *__lock);
void omp_set_lock(omp_lock_t *__lock);
void omp_unset_lock(omp_lock_t *__lock);
int omp_test_lock(omp_lock_t *__lock);
void omp_init_nest_lock(omp_nest_lock_t *__lock);
void omp_init_nest_lock_with_hint(omp_nest_lock_t *__lock, omp_sync_hint_t __hint);
void omp_destroy_nest_lock(omp_nest_lock_t *__lock);
void omp_set_nest_lock(omp_nest_lock_t *__lock);
void omp_unset_nest_lock(omp_nest_lock_t *__lock);
int omp_test_nest_lock(omp_nest_lock_t *__lock);

/* Seconds on a clock that never goes back, and that clock's resolution. */
double omp_get_wtime(void);
double omp_get_wtick(void);

/* Devices and their memory. */
int omp_get_num_devices(void);
int omp_get_initial_device(void);
int omp_get_device_num(void);
int omp_is_initial_device(void);
void omp_set_default_device(int __device);
int omp_get_default_device(void);
void *omp_target_alloc(__SIZE_TYPE__ __size, int __device);
void omp_target_free(void *__address, int __device);
int omp_target_is_present(const void *__host, int __device);
void *omp_get_mapped_ptr(const void *__host, int __device);
int omp_target_memcpy(void *__to, const void *__from, __SIZE_TYPE__ __size, __SIZE_TYPE__ __to_offset,
                      __SIZE_TYPE__ __from_offset, int __to_device, int __from_device);
int omp_target_associate_ptr(const void *__host, const void *__address, __SIZE_TYPE__ __size,
                             __SIZE_TYPE__ __offset, int __device);
int omp_target_disassociate_ptr(const void *__host, int __device);

#endif
