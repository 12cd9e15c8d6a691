// flags: -fopenmp
// Copying blocks and bytes to a device and back, and what device code knows of the devices.
#include "../check.h"
#include <omp.h>

static void blocks(int device, int host) {
  int grid[3][4][5], back[2][3][5] = {0}, *on_device = omp_target_alloc(sizeof grid, device);
  for (int i = 0; i < 60; i++) grid[i / 20][i / 5 % 4][i % 5] = i;
  size_t whole[] = {3, 4, 5}, small[] = {2, 3, 5}, origin[3] = {0}, corner[] = {1, 1, 2}, volume[] = {2, 3, 2};
  CHECK(omp_target_memcpy_rect(0, 0, 0, 0, 0, 0, 0, 0, 0, device, host) >= 3);
  CHECK(!omp_target_memcpy_rect(on_device, grid, sizeof(int), 3, whole, origin, origin, whole, whole, device, host));
  CHECK(!omp_target_memcpy_rect_async(back, on_device, sizeof(int), 3, volume, origin, corner, small, whole, host, device, 0, 0));
#pragma omp taskwait
  CHECK(back[0][0][0] == 27 && back[1][2][1] == 58 && back[1][2][2] == 0);
  CHECK(omp_target_memset(on_device + 1, 1, sizeof(int), device) == on_device + 1);
  CHECK(!omp_target_memcpy_async(back, on_device, 3 * sizeof(int), 0, 0, host, device, 0, 0));
#pragma omp taskwait
  CHECK(back[0][0][0] == 0 && back[0][0][1] == 0x01010101 && back[0][0][2] == 2);
  CHECK(omp_target_is_accessible(grid, sizeof grid, device) == (device == host));
  omp_target_free(on_device, device);
}

// One count serves regions and `enter data`, so `delete` ends a region's mapping too.
static void one_count(int device) {
  int cells[2] = {1, 2}, *p = cells;
#pragma omp target data map(cells) device(device)
  {
#pragma omp target exit data map(delete : cells) device(device)
    cells[0] = 5;
#pragma omp target data map(cells) device(device)
#pragma omp target map(p[:]) device(device)
    p[1] = p[0];
  }
  CHECK(cells[0] == 5 && cells[1] == 5);
}

// env: PRAGMACC_SIM_DEVICES=2
int main(void) {
  int host = omp_get_initial_device();
  for (int device = 0; device <= host; device++) {
    int number, count;
#pragma omp target device(device_num : device) map(from : number, count)
    number = omp_get_device_num(), count = omp_get_num_devices();
    CHECK(number == device && count == host);
    blocks(device, host);
    one_count(device);
  }
}
