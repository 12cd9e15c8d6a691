/* The OpenACC routines that Pragmacc's runtime implements. */
#ifndef _OPENACC_H
#define _OPENACC_H 1

#include <stddef.h>

typedef enum acc_device_t {
  acc_device_current = -1,
  acc_device_none = 0,
  acc_device_default = 1,
  acc_device_host = 2,
  acc_device_not_host = 4,
  acc_device_nvidia = 5
} acc_device_t;

typedef enum acc_device_property_t {
  acc_property_memory = 1,
  acc_property_free_memory = 2,
  acc_property_shared_memory_support = 3,
  acc_property_name = 0x10001,
  acc_property_vendor = 0x10002,
  acc_property_driver = 0x10003
} acc_device_property_t;

enum { acc_async_noval = -1, acc_async_sync = -2, acc_async_default = -3 };

/* Choosing a device. */
int acc_get_num_devices(acc_device_t __type);
void acc_set_device_type(acc_device_t __type);
acc_device_t acc_get_device_type(void);
void acc_set_device_num(int __number, acc_device_t __type);
int acc_get_device_num(acc_device_t __type);
int acc_on_device(acc_device_t __type);
void acc_init(acc_device_t __type);
void acc_init_device(int __number, acc_device_t __type);
void acc_shutdown(acc_device_t __type);
void acc_shutdown_device(int __number, acc_device_t __type);
size_t acc_get_property(int __number, acc_device_t __type, acc_device_property_t __property);
const char *acc_get_property_string(int __number, acc_device_t __type, acc_device_property_t __property);

/* Activity queues. A waiter is the queue that waits in place of the calling thread. */
int acc_async_test(int __queue);
int acc_async_test_device(int __queue, int __number);
int acc_async_test_all(void);
int acc_async_test_all_device(int __number);
void acc_wait(int __queue);
void acc_wait_device(int __queue, int __number);
void acc_wait_async(int __queue, int __waiter);
void acc_wait_device_async(int __queue, int __waiter, int __number);
void acc_wait_all(void);
void acc_wait_all_device(int __number);
void acc_wait_all_async(int __waiter);
void acc_wait_all_device_async(int __waiter, int __number);
int acc_wait_any(int __count, int __queues[]);
int acc_wait_any_device(int __count, int __queues[], int __number);
int acc_get_default_async(void);
void acc_set_default_async(int __queue);
void *acc_get_cuda_stream(int __queue);
int acc_set_cuda_stream(int __queue, void *__stream);

/* Device memory that the program manages itself. */
void *acc_malloc(size_t __size);
void acc_free(void *__address);
void acc_map_data(void *__host, void *__address, size_t __size);
void acc_unmap_data(void *__host);
void acc_memcpy_to_device(void *__to, void *__from, size_t __size);
void acc_memcpy_from_device(void *__to, void *__from, size_t __size);
void acc_memcpy_device(void *__to, void *__from, size_t __size);
void acc_memcpy_d2d(void *__to, void *__from, size_t __size, int __to_number, int __from_number);

/* The data clauses, as calls. */
void *acc_copyin(void *__host, size_t __size);
void *acc_create(void *__host, size_t __size);
void acc_copyout(void *__host, size_t __size);
void acc_copyout_finalize(void *__host, size_t __size);
void acc_delete(void *__host, size_t __size);
void acc_delete_finalize(void *__host, size_t __size);
void acc_update_device(void *__host, size_t __size);
void acc_update_self(void *__host, size_t __size);
void acc_attach(void **__pointer);
void acc_detach(void **__pointer);
void acc_detach_finalize(void **__pointer);

/* The same on a queue. */
void acc_memcpy_to_device_async(void *__to, void *__from, size_t __size, int __queue);
void acc_memcpy_from_device_async(void *__to, void *__from, size_t __size, int __queue);
void acc_memcpy_device_async(void *__to, void *__from, size_t __size, int __queue);
void acc_memcpy_d2d_async(void *__to, void *__from, size_t __size, int __to_number, int __from_number, int __queue);
void acc_copyin_async(void *__host, size_t __size, int __queue);
void acc_create_async(void *__host, size_t __size, int __queue);
void acc_copyout_async(void *__host, size_t __size, int __queue);
void acc_copyout_finalize_async(void *__host, size_t __size, int __queue);
void acc_delete_async(void *__host, size_t __size, int __queue);
void acc_delete_finalize_async(void *__host, size_t __size, int __queue);
void acc_update_device_async(void *__host, size_t __size, int __queue);
void acc_update_self_async(void *__host, size_t __size, int __queue);
void acc_attach_async(void **__pointer, int __queue);
void acc_detach_async(void **__pointer, int __queue);
void acc_detach_finalize_async(void **__pointer, int __queue);

/* What is present, and where. */
int acc_is_present(void *__host, size_t __size);
void *acc_deviceptr(void *__host);
void *acc_hostptr(void *__address);

/* Older names. */
#define acc_async_wait acc_wait
#define acc_async_wait_all acc_wait_all
#define acc_pcopyin acc_copyin
#define acc_present_or_copyin acc_copyin
#define acc_pcreate acc_create
#define acc_present_or_create acc_create

#endif
