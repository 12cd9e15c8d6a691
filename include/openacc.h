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

/* Choosing a device. */
int acc_get_num_devices(acc_device_t __type);
void acc_set_device_type(acc_device_t __type);
acc_device_t acc_get_device_type(void);
void acc_set_device_num(int __number, acc_device_t __type);
int acc_get_device_num(acc_device_t __type);
int acc_on_device(acc_device_t __type);
void acc_init(acc_device_t __type);
void acc_shutdown(acc_device_t __type);

/* Device memory that the program manages itself. */
void *acc_malloc(size_t __size);
void acc_free(void *__address);
void acc_map_data(void *__host, void *__address, size_t __size);
void acc_unmap_data(void *__host);
void acc_memcpy_to_device(void *__to, void *__from, size_t __size);
void acc_memcpy_from_device(void *__to, void *__from, size_t __size);
void acc_memcpy_device(void *__to, void *__from, size_t __size);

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

/* What is present, and where. */
int acc_is_present(void *__host, size_t __size);
void *acc_deviceptr(void *__host);
void *acc_hostptr(void *__address);

/* Older names. */
#define acc_pcopyin acc_copyin
#define acc_present_or_copyin acc_copyin
#define acc_pcreate acc_create
#define acc_present_or_create acc_create

#endif
