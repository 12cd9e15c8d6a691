// flags: -fopenmp --offload=sim
// env: PRAGMACC_SIM_DEVICES=4 OMP_AVAILABLE_DEVICES=uid(SIM-3),kind(gpu)[:2] OMP_DEFAULT_DEVICE=kind(fpga),uid(SIM-1)
// env: OMP_NUM_TEAMS=9 OMP_NUM_TEAMS_DEV=2 OMP_NUM_TEAMS_DEV_1=3 OMP_TEAMS_THREAD_LIMIT_ALL=5 OMP_NUM_THREADS_DEV_2=4
// env: OMP_THREAD_LIMIT_DEV_0=7
// The variables choose and number the devices, and give each its own teams and threads.
#include "../check.h"
#include <omp.h>
#include <string.h>

static void expect(int device, int teams, int threads) {
  int shape[2], iterations = 0, is_wrong = 0;
#pragma omp target teams device(device) map(from : shape)
#pragma omp parallel
  if (omp_get_team_num() == 0 && omp_get_thread_num() == 0) shape[0] = omp_get_num_teams(), shape[1] = omp_get_num_threads();
  CHECK(shape[0] == teams && shape[1] == threads && omp_get_device_num_teams(device) == teams);
#pragma omp target teams distribute parallel for device(device) reduction(+ : iterations) reduction(| : is_wrong)
  for (int i = 0; i < 1000; i++) iterations++, is_wrong |= omp_get_num_teams() != teams || omp_get_num_threads() != threads;
#pragma omp target teams distribute device(device) reduction(+ : iterations) reduction(| : is_wrong)
  for (int i = 0; i < 1000; i++) iterations++, is_wrong |= omp_get_num_teams() != teams || omp_get_device_num() != device;
  CHECK(iterations == 2000 && !is_wrong);
}

int main(void) {
  CHECK(omp_get_num_devices() == 3 && omp_get_default_device() == 2 && omp_get_max_teams() == 9);
  CHECK(!strcmp(omp_get_uid_from_device(0), "SIM-3") && omp_get_device_from_uid("SIM-0") == 1);
  CHECK(omp_get_device_from_uid("SIM-2") == omp_invalid_device && !omp_get_uid_from_device(omp_invalid_device));
  CHECK(omp_get_device_from_uid(omp_get_uid_from_device(3)) == 3 && omp_get_max_progress_width(0) == 32);
  expect(0, 2, 5), expect(1, 3, 5), expect(2, 2, 4);
  omp_set_device_num_teams(11, 1), omp_set_device_teams_thread_limit(40, 1);
  CHECK(omp_get_device_teams_thread_limit(1) == 40 && omp_get_device_teams_thread_limit(0) == 5);
  expect(1, 11, 40);
  int threads = 0;
#pragma omp target parallel num_threads(20) device(0) reduction(+ : threads)
  threads++;
  CHECK(threads == 7);
}
