// flags: -fopenmp
// A memory space or an allocator is found for the devices that can reach it, and for no others.
#include <omp.h>
#include "../check.h"

int main(void) {
  int host = omp_get_initial_device(), hosts[] = {host, omp_initial_device}, stray[] = {host, host + 1};
  omp_memspace_handle_t space = omp_high_bw_mem_space;
  CHECK(omp_get_device_memspace(host, space) == space);
  CHECK(omp_get_devices_memspace(2, hosts, space) == space);
  CHECK(omp_get_devices_and_host_memspace(2, hosts, space) == space);
  CHECK(omp_get_device_allocator(host, space) == omp_high_bw_mem_alloc);
  CHECK(omp_get_devices_and_host_allocator(2, hosts, omp_low_lat_mem_space) == omp_low_lat_mem_alloc);

  omp_allocator_handle_t allocator = omp_get_devices_allocator(2, hosts, omp_default_mem_space);
  CHECK(allocator == omp_default_mem_alloc);
  int *block = omp_calloc(4, sizeof *block, allocator), all_reach = 1;
  CHECK(block && block[3] == 0);
  for (int device = 0; device <= host; device++) {
    int reaches = omp_target_is_accessible(block, sizeof *block, device);
    all_reach &= reaches;
    CHECK(omp_get_device_and_host_memspace(device, space) == (reaches ? space : omp_null_mem_space));
    CHECK(omp_get_device_and_host_allocator(device, space) == (reaches ? omp_high_bw_mem_alloc : omp_null_allocator));
  }
  CHECK(omp_get_devices_all_memspace(space) == (all_reach ? space : omp_null_mem_space));
  CHECK(omp_get_devices_all_allocator(space) == (all_reach ? omp_high_bw_mem_alloc : omp_null_allocator));
  omp_free(block, allocator);

  CHECK(omp_get_devices_memspace(2, stray, space) == omp_null_mem_space);
  CHECK(omp_get_devices_memspace(0, 0, space) == omp_null_mem_space);
  CHECK(omp_get_device_memspace(omp_invalid_device, space) == omp_null_mem_space);
  CHECK(omp_get_devices_and_host_allocator(2, stray, space) == omp_null_allocator);
  CHECK(omp_get_device_allocator(host, omp_null_mem_space) == omp_null_allocator);
}
