// flags: -fopenacc
// On the cores a queued region runs while the host thread and other queues go on, also in a forked child.
#include "../check.h"
#include <openacc.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

static void take_turns(void) {
  int turn = 0;
#pragma acc serial copy(turn) async(1)
  {
    while (__atomic_load_n(&turn, __ATOMIC_ACQUIRE) != 2) sched_yield();
    turn = 3;
  }
#pragma acc serial copy(turn) async(2)
  __atomic_store_n(&turn, 1, __ATOMIC_RELEASE);
#pragma acc wait(2)
  CHECK(!acc_async_test(1) && !acc_async_test_all());
  __atomic_store_n(&turn, 2, __ATOMIC_RELEASE);
#pragma acc wait
  CHECK(turn == 3);
}

int main(void) {
  take_turns();
  int status, child = fork();
  if (child == 0) return take_turns(), 0;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  // The program's end waits for its queues.
#pragma acc serial async
  usleep(20000), puts("last words");
}
// check: last words
