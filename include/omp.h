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

enum { omp_initial_device = -1, omp_invalid_device = -4, omp_unassigned_thread = -2 };

typedef struct omp_depend_t { void *__address; unsigned __kind; } omp_depend_t;

/* A handle is as wide as a pointer. */
__extension__ typedef enum omp_event_handle_t { __omp_event_handle_max = __UINTPTR_MAX__ } omp_event_handle_t;

typedef enum omp_impex_t { omp_not_impex, omp_import, omp_export, omp_impex } omp_impex_t;
typedef enum omp_pause_resource_t { omp_pause_soft = 1, omp_pause_hard, omp_pause_stop_tool } omp_pause_resource_t;

typedef enum omp_control_tool_t {
  omp_control_tool_start = 1, omp_control_tool_pause, omp_control_tool_flush, omp_control_tool_end
} omp_control_tool_t;

typedef enum omp_control_tool_result_t {
  omp_control_tool_notool = -2, omp_control_tool_nocallback, omp_control_tool_success, omp_control_tool_ignored
} omp_control_tool_result_t;

__extension__ typedef enum omp_memspace_handle_t {
  omp_default_mem_space, omp_large_cap_mem_space, omp_const_mem_space, omp_high_bw_mem_space,
  omp_low_lat_mem_space, omp_null_mem_space = __UINTPTR_MAX__
} omp_memspace_handle_t;

__extension__ typedef enum omp_allocator_handle_t {
  omp_null_allocator, omp_default_mem_alloc, omp_large_cap_mem_alloc, omp_const_mem_alloc,
  omp_high_bw_mem_alloc, omp_low_lat_mem_alloc, omp_cgroup_mem_alloc, omp_pteam_mem_alloc,
  omp_thread_mem_alloc, __omp_allocator_handle_max = __UINTPTR_MAX__
} omp_allocator_handle_t;

typedef enum omp_alloctrait_key_t {
  omp_atk_sync_hint = 1, omp_atk_alignment, omp_atk_access, omp_atk_pool_size, omp_atk_fallback,
  omp_atk_fb_data, omp_atk_pinned, omp_atk_partition, omp_atk_pin_device, omp_atk_preferred_device,
  omp_atk_device_access, omp_atk_target_access, omp_atk_atomic_scope, omp_atk_part_size, omp_atk_partitioner,
  omp_atk_partitioner_arg
} omp_alloctrait_key_t;

__extension__ typedef enum omp_alloctrait_value_t {
  omp_atv_false, omp_atv_true, omp_atv_contended = 3, omp_atv_uncontended, omp_atv_serialized,
  omp_atv_sequential = omp_atv_serialized, omp_atv_private, omp_atv_device, omp_atv_thread, omp_atv_pteam,
  omp_atv_cgroup, omp_atv_default_mem_fb, omp_atv_null_fb, omp_atv_abort_fb, omp_atv_allocator_fb,
  omp_atv_environment, omp_atv_nearest, omp_atv_blocked, omp_atv_interleaved, omp_atv_all, omp_atv_single,
  omp_atv_multiple, omp_atv_memspace, omp_atv_partitioner, omp_atv_default = __UINTPTR_MAX__
} omp_alloctrait_value_t;

typedef __INTPTR_TYPE__ omp_intptr_t;
typedef __UINTPTR_TYPE__ omp_uintptr_t, omp_alloctrait_val_t;
typedef struct omp_alloctrait_t { omp_alloctrait_key_t key; omp_uintptr_t value; } omp_alloctrait_t;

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

/* Leagues, tasks and resources. */
void omp_set_num_teams(int __teams);
int omp_get_max_teams(void);
int omp_get_cancellation(void);
void omp_fulfill_event(omp_event_handle_t __event);
int omp_is_free_agent(void);
int omp_ancestor_is_free_agent(int __level);
int omp_pause_resource(omp_pause_resource_t __kind, int __device);
int omp_pause_resource_all(omp_pause_resource_t __kind);
int omp_control_tool(int __command, int __modifier, void *__argument);
void omp_display_env(int __verbose);

/* Places and affinity. */
int omp_get_num_places(void);
int omp_get_place_num_procs(int __place);
void omp_get_place_proc_ids(int __place, int *__numbers);
int omp_get_place_num(void);
int omp_get_partition_num_places(void);
void omp_get_partition_place_nums(int *__numbers);
void omp_set_affinity_format(const char *__format);
__SIZE_TYPE__ omp_get_affinity_format(char *__buffer, __SIZE_TYPE__ __size);
void omp_display_affinity(const char *__format);
__SIZE_TYPE__ omp_capture_affinity(char *__buffer, __SIZE_TYPE__ __size, const char *__format);

/* Allocators. */
omp_allocator_handle_t omp_init_allocator(omp_memspace_handle_t __space, int __count,
                                          const omp_alloctrait_t __traits[]);
void omp_destroy_allocator(omp_allocator_handle_t __allocator);
void omp_set_default_allocator(omp_allocator_handle_t __allocator);
omp_allocator_handle_t omp_get_default_allocator(void);
void *omp_alloc(__SIZE_TYPE__ __size, omp_allocator_handle_t __allocator);
void *omp_aligned_alloc(__SIZE_TYPE__ __align, __SIZE_TYPE__ __size, omp_allocator_handle_t __allocator);
void *omp_calloc(__SIZE_TYPE__ __count, __SIZE_TYPE__ __size, omp_allocator_handle_t __allocator);
void *omp_aligned_calloc(__SIZE_TYPE__ __align, __SIZE_TYPE__ __count, __SIZE_TYPE__ __size,
                         omp_allocator_handle_t __allocator);
void *omp_realloc(void *__block, __SIZE_TYPE__ __size, omp_allocator_handle_t __allocator,
                  omp_allocator_handle_t __own_allocator);
void omp_free(void *__block, omp_allocator_handle_t __allocator);
int omp_get_memspace_num_resources(omp_memspace_handle_t __space);
__SIZE_TYPE__ omp_get_memspace_pagesize(omp_memspace_handle_t __space);
omp_memspace_handle_t omp_get_submemspace(omp_memspace_handle_t __space, int __count, const int *__resources);

/* Memory partitioners. The trait takes a partitioner or its address. */
typedef struct __omp_mempartitioner *omp_mempartitioner_t;
typedef struct omp_mempartition_t { __SIZE_TYPE__ __parts; const void *__data; } omp_mempartition_t;

typedef enum omp_mempartitioner_lifetime_t {
  omp_static_mempartition = 1, omp_allocator_mempartition, omp_dynamic_mempartition
} omp_mempartitioner_lifetime_t;

typedef void (*omp_mempartitioner_compute_proc_t)(omp_memspace_handle_t __space, __SIZE_TYPE__ __size,
                                                  omp_alloctrait_val_t __argument, omp_mempartition_t *__partition);
typedef void (*omp_mempartitioner_release_proc_t)(omp_mempartition_t *__partition);

void omp_init_mempartitioner(omp_mempartitioner_t *__partitioner, omp_mempartitioner_lifetime_t __lifetime,
                             omp_mempartitioner_compute_proc_t __compute, omp_mempartitioner_release_proc_t __release);
void omp_destroy_mempartitioner(const omp_mempartitioner_t *__partitioner);
void omp_init_mempartition(omp_mempartition_t *__partition, __SIZE_TYPE__ __parts, const void *__data);
void omp_destroy_mempartition(const omp_mempartition_t *__partition);
int omp_mempartition_set_part(omp_mempartition_t *__partition, __SIZE_TYPE__ __part, int __resource,
                              __SIZE_TYPE__ __size);
void *omp_mempartition_get_user_data(const omp_mempartition_t *__partition);

/* Memory that some devices can all reach, or the null handle. */
omp_memspace_handle_t omp_get_devices_memspace(int __count, const int *__devices, omp_memspace_handle_t __space);
omp_memspace_handle_t omp_get_device_memspace(int __device, omp_memspace_handle_t __space);
omp_memspace_handle_t omp_get_devices_and_host_memspace(int __count, const int *__devices,
                                                        omp_memspace_handle_t __space);
omp_memspace_handle_t omp_get_device_and_host_memspace(int __device, omp_memspace_handle_t __space);
omp_memspace_handle_t omp_get_devices_all_memspace(omp_memspace_handle_t __space);
omp_allocator_handle_t omp_get_devices_allocator(int __count, const int *__devices, omp_memspace_handle_t __space);
omp_allocator_handle_t omp_get_device_allocator(int __device, omp_memspace_handle_t __space);
omp_allocator_handle_t omp_get_devices_and_host_allocator(int __count, const int *__devices,
                                                          omp_memspace_handle_t __space);
omp_allocator_handle_t omp_get_device_and_host_allocator(int __device, omp_memspace_handle_t __space);
omp_allocator_handle_t omp_get_devices_all_allocator(omp_memspace_handle_t __space);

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
int omp_get_device_from_uid(const char *__uid);
const char *omp_get_uid_from_device(int __device);
int omp_get_max_progress_width(int __device);
void omp_set_device_num_teams(int __teams, int __device);
int omp_get_device_num_teams(int __device);
void omp_set_device_teams_thread_limit(int __limit, int __device);
int omp_get_device_teams_thread_limit(int __device);
void *omp_target_alloc(__SIZE_TYPE__ __size, int __device);
void omp_target_free(void *__address, int __device);
int omp_target_is_present(const void *__host, int __device);
void *omp_get_mapped_ptr(const void *__host, int __device);
int omp_target_memcpy(void *__to, const void *__from, __SIZE_TYPE__ __size, __SIZE_TYPE__ __to_offset,
                      __SIZE_TYPE__ __from_offset, int __to_device, int __from_device);
int omp_target_memcpy_async(void *__to, const void *__from, __SIZE_TYPE__ __size, __SIZE_TYPE__ __to_offset,
                            __SIZE_TYPE__ __from_offset, int __to_device, int __from_device, int __count,
                            omp_depend_t *__dependences);
int omp_target_memcpy_rect(void *__to, const void *__from, __SIZE_TYPE__ __size, int __rank,
                           const __SIZE_TYPE__ *__volume, const __SIZE_TYPE__ *__to_offsets,
                           const __SIZE_TYPE__ *__from_offsets, const __SIZE_TYPE__ *__to_dimensions,
                           const __SIZE_TYPE__ *__from_dimensions, int __to_device, int __from_device);
int omp_target_memcpy_rect_async(void *__to, const void *__from, __SIZE_TYPE__ __size, int __rank,
                                 const __SIZE_TYPE__ *__volume, const __SIZE_TYPE__ *__to_offsets,
                                 const __SIZE_TYPE__ *__from_offsets, const __SIZE_TYPE__ *__to_dimensions,
                                 const __SIZE_TYPE__ *__from_dimensions, int __to_device, int __from_device,
                                 int __count, omp_depend_t *__dependences);
void *omp_target_memset(void *__address, int __byte, __SIZE_TYPE__ __size, int __device);
void *omp_target_memset_async(void *__address, int __byte, __SIZE_TYPE__ __size, int __device, int __count,
                              omp_depend_t *__dependences);
int omp_target_is_accessible(const void *__host, __SIZE_TYPE__ __size, int __device);
int omp_target_associate_ptr(const void *__host, const void *__address, __SIZE_TYPE__ __size,
                             __SIZE_TYPE__ __offset, int __device);
int omp_target_disassociate_ptr(const void *__host, int __device);

/* The objects of a device's own runtime. */
typedef struct __omp_interop *omp_interop_t;
#define omp_interop_none ((omp_interop_t)0)

typedef enum omp_interop_fr_t {
  omp_ifr_cuda = 1, omp_ifr_cuda_driver, omp_ifr_opencl, omp_ifr_sycl, omp_ifr_hip, omp_ifr_level_zero, omp_ifr_hsa,
  omp_ifr_last = omp_ifr_hsa
} omp_interop_fr_t;

typedef enum omp_interop_property_t {
  omp_ipr_first = -9, omp_ipr_targetsync = -9, omp_ipr_device_context, omp_ipr_device, omp_ipr_platform,
  omp_ipr_device_num, omp_ipr_vendor_name, omp_ipr_vendor, omp_ipr_fr_name, omp_ipr_fr_id
} omp_interop_property_t;

typedef enum omp_interop_rc_t {
  omp_irc_other = -6, omp_irc_type_str, omp_irc_type_ptr, omp_irc_type_int, omp_irc_out_of_range, omp_irc_empty,
  omp_irc_success, omp_irc_no_value
} omp_interop_rc_t;

int omp_get_num_interop_properties(omp_interop_t __object);
omp_intptr_t omp_get_interop_int(omp_interop_t __object, omp_interop_property_t __property, int *__code);
void *omp_get_interop_ptr(omp_interop_t __object, omp_interop_property_t __property, int *__code);
const char *omp_get_interop_str(omp_interop_t __object, omp_interop_property_t __property, int *__code);
const char *omp_get_interop_name(omp_interop_t __object, omp_interop_property_t __property);
const char *omp_get_interop_type_desc(omp_interop_t __object, omp_interop_property_t __property);
const char *omp_get_interop_rc_desc(omp_interop_t __object, omp_interop_rc_t __code);

#endif
