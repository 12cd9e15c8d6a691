// flags: -fopenmp
// Dependences through iterators, objects, all memory, transparent tasks and events.
#include <omp.h>
#include <pthread.h>
#include <unistd.h>
#include "../check.h"

static int cells[8], arrived;
static void *fulfil(void *event) {
  usleep(2000);
  arrived = 1;
  omp_fulfill_event(*(omp_event_handle_t *)event);
  return 0;
}

static void detached(void) {
  omp_event_handle_t event;
  pthread_t thread;
  int seen = arrived = 0;
#pragma omp task detach(event) depend(out : arrived)
  ;
#pragma omp task depend(in : arrived) shared(seen)
  seen = arrived;
  pthread_create(&thread, 0, fulfil, &event);
#pragma omp taskwait
  CHECK(seen);
  pthread_join(thread, 0);
}

int main(void) {
  detached();
#pragma omp parallel single
  {
    detached();
    for (int i = 0; i < 8; i++) {
#pragma omp task depend(out : cells[i])
      usleep(300), cells[i] = 1;
    }
#pragma omp task depend(iterator(long row = 0 : 8 : 4, k = 3 : -1 : -1), inout : cells[row + k])
    for (int i = 1; i < 8; i++) cells[i] += cells[i - 1];
    omp_depend_t object;
#pragma omp depobj(object) depend(in : cells[7])
#pragma omp depobj(object) update(inout)
#pragma omp task depend(depobj : object)
    usleep(300), cells[7] *= 2;
#pragma omp depobj(object) destroy
#pragma omp task depend(inout : omp_all_memory)
    usleep(300), cells[0] = cells[7] + 1;
#pragma omp task transparent
    {
#pragma omp task depend(inout : cells[0])
      usleep(300), cells[0] *= 2;
    }
#pragma omp taskwait depend(in : cells[0]) depend(out : cells[1]) nowait
#pragma omp taskwait depend(in : cells[1])
    CHECK(cells[0] == 34);
    for (int round = 0; round < 3; round++) {
#pragma omp taskgraph graph_id(1)
#pragma omp task
      usleep(300), cells[0]++;
      CHECK(cells[0] == 35 + round);
    }
  }
}
