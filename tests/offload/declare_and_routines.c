// flags: -fopenacc
// Declared data, routines at each level, device types, and the addresses of device memory.
#include "../check.h"
#include <openacc.h>

enum { N = 64 };
int factor = 3, table[4] = {1, 2, 3, 4}, linked, undeclared = 7;
double *samples;
#pragma acc declare copyin(factor) create(samples) device_resident(table) link(linked)

#pragma acc routine vector
static int row_sum(const int *row, int n) {
  int sum = 0;
#pragma acc loop vector reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += factor * row[i];
  return sum;
}

#pragma acc routine gang
static void count_up(int *cells, int n) {
#pragma acc loop gang
  for (int i = 0; i < n; i++) cells[i] += 1;
#pragma acc loop
  for (int i = 0; i < n; i++) cells[n + i] += 2;
}

int which(void) { return 1; }
int which_on_device(void) { return 2; }
#pragma acc routine(which) seq bind(which_on_device)

#pragma acc routine seq nohost
static int next_ticket(void) {
  static int ticket = 10;
  return ticket++ + undeclared + (int)samples[1];
}

static int doubled(int *cells, int n, int early) {
#pragma acc declare copy(cells[0:n])
#pragma acc parallel loop default(none) firstprivate(n)
  for (int i = 0; i < n; i++) cells[i] *= 2;
  if (early) return 1;
#pragma acc serial
  cells[0] = -1;
  return 0;
}

static void declared(void) {
  int cells[N][N], sums[N], ticket, version;
  for (int i = 0; i < N * N; i++) cells[i / N][i % N] = i / N;
  factor = 5;
#pragma acc update device(factor)
#pragma acc parallel loop
  for (int i = 0; i < N; i++) sums[i] = row_sum(cells[i], N);
  CHECK(sums[9] == 5 * 9 * N);
  samples = (double[]){0, 100};
#pragma acc data copyin(samples[0:2])
#pragma acc serial copyout(ticket, version)
  next_ticket(), ticket = next_ticket(), version = which(), linked = table[2];
  CHECK(ticket == 118 && version == 2 && which() == 1 && linked == 3);
  CHECK(doubled(cells[1], N, 1) && cells[1][0] == 2 && !doubled(cells[1], N, 0) && cells[1][0] == -1 && cells[1][1] == 4);
}

static void gangs(void) {
  int cells[2 * N] = {0}, grid[5][7] = {0}, count = 0, typed = 0;
#pragma acc parallel num_gangs(5)
  count_up(cells, N);
#pragma acc parallel
  count_up(cells, N);
  for (int i = 0; i < 2 * N; i++) CHECK(cells[i] == (i < N ? 2 : 4));
#pragma acc parallel loop gang(dim : 2) num_gangs(3, 4)
  for (int i = 0; i < 5; i++)
#pragma acc loop gang(dim : 1)
    for (int j = 0; j < 7; j++) grid[i][j] += 1;
#pragma acc parallel loop tile(2, *)
  for (int i = 0; i < 5; i++)
    for (int j = 0; j < 7; j++) {
#pragma acc cache(readonly : cells[j:1])
      grid[i][j] += cells[j];
    }
#pragma acc parallel loop collapse(force : 2)
  for (int i = 0; i < 5; i++) {
    int row = 10 * i;
    for (int j = 0; j < 7; j++) grid[i][j] += row;
  }
  for (int i = 0; i < 35; i++) CHECK(grid[i / 7][i % 7] == 3 + i / 7 * 10);
#pragma acc parallel num_gangs(2, 3) copy(count)
#pragma acc atomic if(cells[0])
  count += 1;
#pragma acc parallel num_gangs(9) reduction(+ : typed) device_type(radeon) num_gangs(1) dtype(host) num_gangs(3) dtype(*) num_gangs(4)
  typed += 1;
  CHECK(count == 6 && typed == (acc_get_device_type() == acc_device_host ? 3 : 4));
}

static void addresses(void) {
  int cells[N], *part = cells, *absent = &factor + 100, is_local;
#pragma acc data create(part[8:4])
#pragma acc host_data use_device(part)
  CHECK(part + 8 == acc_deviceptr(cells + 8));
  int *before = absent, *host = cells;
#pragma acc data create(cells)
#pragma acc host_data use_device(cells, absent) if_present
  CHECK(cells == acc_deviceptr(host) && absent == before);
#pragma acc serial self copyout(is_local)
  is_local = acc_on_device(acc_device_host);
  CHECK(is_local);
}

int main(void) {
  acc_device_t type = acc_get_device_type();
#pragma acc init
  declared();
  gangs();
  addresses();
  size_t unused = acc_get_property(0, type, acc_property_free_memory);
  CHECK(unused > 0 && unused <= acc_get_property(0, type, acc_property_memory));
  CHECK(acc_get_property(0, type, acc_property_memory) > 0 && *acc_get_property_string(0, type, acc_property_name));
#pragma acc set device_type(multicore) if(type == acc_device_none)
  CHECK(acc_get_device_type() == type);
#pragma acc shutdown device_num(0)
#pragma acc set device_type(multicore)
  CHECK(acc_get_device_type() == acc_device_host);
#pragma acc set device_type(default)
  CHECK(acc_get_device_type() == type);
}
