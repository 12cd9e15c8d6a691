// For GCC: tasks, task reductions, teams, target regions and allocation.
#include "check.h"
#include <omp.h>
#include <stdint.h>
#include <unistd.h>

static volatile int zero;

static int fibonacci(int n) {
  int a, b;
  if (n < 2)
    return n;
#pragma omp task shared(a) final(n == 9)
  a = fibonacci(n - 1);
#pragma omp task shared(b) if (n % 5)
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}

static void data(int length) {
  struct { _Alignas(256) int values[300]; } large = {{[299] = 4}};
  int varying[length], total = 0;
  varying[length - 1] = 3;
#pragma omp task shared(total) depend(out : total)
  total = (usleep(1000), large.values[299] + varying[length - 1] + (int)((uintptr_t)&large % 256));
  large.values[299] = varying[length - 1] = 0;
#pragma omp taskwait depend(in : total)
  CHECK(total == 7);
}

static void dependences(void) {
  int x = 0, y = 0;
  omp_depend_t object;
  omp_event_handle_t event;
#pragma omp depobj(object) depend(inout : x)
  for (int i = 0; i < 50; i++) {
#pragma omp task shared(x) depend(depobj : object)
    CHECK(x++ == 2 * i);
#pragma omp task shared(x, y) depend(in : x) depend(mutexinoutset : y)
    y += x;
#pragma omp task shared(x) depend(iterator(k = 0 : 1), inout : (&x)[k])
    x++;
#pragma omp task depend(iterator(k = 0 : zero), in : (&x)[k])
    ;
  }
#pragma omp taskwait
  CHECK(x == 100 && y == 2500);
#pragma omp task detach(event) shared(x)
  x = 1, omp_fulfill_event(event);
#pragma omp taskwait
  CHECK(x == 1);
}

static void taskloops(void) {
  int sum = 0, tasks = 0, is_first = 1, last = 0;
#pragma omp taskloop reduction(+ : sum) lastprivate(last)
  for (int i = 100; i > zero; i -= 3)
    sum += last = i;
  CHECK(sum == 1717 && last == 1);
#pragma omp taskloop reduction(+ : sum)
  for (int i = 0; i < zero; i++)
    sum++;
#define TASKS(expected, ...) \
  PRAGMA(omp taskloop reduction(+ : tasks) firstprivate(is_first) __VA_ARGS__) \
  for (unsigned long long i = -1ull - zero; i > -101ull; i--) \
    tasks += is_first, is_first = 0; \
  CHECK(tasks == expected && sum == 1717), tasks = 0;
  TASKS(7, num_tasks(7))
  TASKS(100, num_tasks(700))
  TASKS(3, grainsize(30))
  TASKS(4, grainsize(strict : 30))
}

static void add(long *sum) {
#pragma omp task in_reduction(+ : sum[0 : 2])
  {
    sum[0]++;
#pragma omp task in_reduction(+ : sum[0 : 2])
    sum[1] += 2;
  }
}

static void reductions(void) {
  long sum[2] = {0}, product = 1;
#pragma omp parallel reduction(task, + : sum)
  add(sum);
  CHECK(sum[0] == omp_get_max_threads() && sum[1] == 2 * sum[0]);
  sum[0] = sum[1] = 0;
#pragma omp parallel
  {
#pragma omp for reduction(task, + : sum) schedule(dynamic)
    for (int i = 0; i < 40; i++)
      add(sum);
#pragma omp sections reduction(task, + : sum)
    { add(sum); }
#pragma omp single
#pragma omp taskgroup task_reduction(* : product)
#pragma omp taskgroup task_reduction(+ : sum)
    for (int i = 0; i < 9; i++) {
      add(sum);
#pragma omp task in_reduction(* : product)
      product *= 2;
    }
  }
  CHECK(sum[0] == 50 && sum[1] == 100 && product == 512);
}

static void devices(void) {
  int teams = 0, values[2] = {1, 2}, result = 0;
#pragma omp teams num_teams(3) thread_limit(2) reduction(+ : teams)
#pragma omp parallel num_threads(4) reduction(+ : teams)
  teams += 1 << 4 * omp_get_team_num();
  CHECK(teams == 0x222 && omp_get_num_teams() == 1);
#pragma omp target teams distribute num_teams(4) reduction(+ : result) map(result)
  for (int i = 0; i < 10; i++)
    result += omp_get_num_teams();
  CHECK(result == 40);
#pragma omp parallel
#pragma omp single
#pragma omp target data map(result)
  {
#pragma omp target firstprivate(values) map(result) nowait depend(out : result)
    result = values[1]++ + omp_get_level();
    values[1] = 5;
#pragma omp target update from(result) depend(in : result)
    CHECK(result == 2 && values[1] == 5);
  }
}

int main(void) {
#pragma omp parallel
#pragma omp single
  {
    CHECK(fibonacci(18) == 2584);
    data(5);
    dependences();
    taskloops();
  }
  reductions();
  devices();
  int own = 3;
  omp_allocator_handle_t aligned =
      omp_init_allocator(omp_default_mem_space, 1, (omp_alloctrait_t[]){{omp_atk_alignment, 4096}});
#pragma omp parallel firstprivate(own) allocate(aligned : own)
  CHECK(own == 3 && (uintptr_t)&own % 4096 == 0);
  omp_destroy_allocator(aligned);
}
