// flags: -fopenacc
// Queues keep their order, wait for each other, and take values when the directive is met.
#include "../check.h"
#include <openacc.h>

enum { N = 500 };
static int a[N], b[N], total[N], offset = 5;

static int shifted(int x) { return x + offset; }

// The region runs after the caller's frame has gone.
static void add_weights(int round) {
  int weights[3] = {round, 2 * round, 3 * round};
#pragma acc parallel loop firstprivate(weights) present(a) async(1)
  for (int i = 0; i < N; i++) a[i] += weights[i % 3];
}

static void order_and_waits(void) {
#pragma acc enter data copyin(a) async(1)
  CHECK(acc_is_present(a, sizeof a));
  for (int round = 1; round <= 20; round++) add_weights(round);
#pragma acc parallel loop copy(b) async(2)
  for (int i = 0; i < N; i++) b[i] = shifted(i);
#pragma acc parallel loop present(a) copyin(b) copyout(total) wait(1, 2) async(40)
  for (int i = 0; i < N; i++) total[i] = a[i] + b[i];
#pragma acc wait(queues : 40) async(1)
#pragma acc exit data delete(a) async(1)
#pragma acc wait(1)
  CHECK(acc_async_test(40) && acc_async_test_all());
  for (int i = 0; i < N; i++) CHECK(total[i] == 210 * (i % 3 + 1) + i + 5);
}

static void every_kind_of_value(void) {
  int calls = 0, sum = 0;
#pragma acc set default_async(7)
  CHECK(acc_get_default_async() == 7);
#pragma acc parallel loop reduction(+ : sum) async
  for (int i = 0; i < N; i++) sum += i;
#pragma acc serial copy(sum) async((calls++, 3)) wait(7) wait(devnum : 0 : 8)
  sum *= 2;
#pragma acc serial copy(sum) async(3) if(calls == 0)
  sum += 1;
#pragma acc serial copy(sum) async(acc_async_sync) wait
  sum += 1;
  CHECK(calls == 1 && sum == N * (N - 1) + 2);
  acc_set_default_async(acc_async_default);
}

static void kernels(void) {
  int count = 0, queues[] = {acc_async_sync, 4};
#pragma acc kernels async(4)
  {
    for (int i = 0; i < N; i++) b[i] = i % 2;
    for (int i = 0; i < N; i++) count += b[i];
    for (int i = 0; i < N; i++) b[i] += count;
  }
  CHECK(acc_wait_any(2, queues) == 1 && acc_wait_any(1, queues) == -1);
  CHECK(count == N / 2 && b[3] == N / 2 + 1);
}

static void routines(void) {
  int *on_device = acc_malloc(sizeof a);
  for (int i = 0; i < N; i++) a[i] = i;
  acc_memcpy_to_device_async(on_device, a, sizeof a, 5);
  acc_create_async(b, sizeof b, 6);
  acc_wait_all_async(6);
#pragma acc parallel loop deviceptr(on_device) present(b) async(6)
  for (int i = 0; i < N; i++) b[i] = -on_device[i];
  acc_copyout_async(b, sizeof b, 6);
  acc_wait_all();
  acc_free(on_device);
  for (int i = 0; i < N; i++) CHECK(b[i] == -i);
}

int main(void) {
  order_and_waits();
  every_kind_of_value();
  kernels();
  routines();
}
