// For g++: a task's objects are built where they stay, and destroyed once, even if the task is cancelled.
#include "check.h"
#include <atomic>

static std::atomic<int> alive;

struct Counted {
  const Counted *self = this;
  Counted() { alive++; }
  Counted(const Counted &) { alive++; }
  ~Counted() { CHECK(self == this), alive--; }
};

int main() {
  int caught = 0;
#pragma omp parallel
#pragma omp single
  {
    Counted object;
#pragma omp taskloop firstprivate(object) reduction(+ : caught) num_tasks(20)
    for (int i = 0; i < 100; i++)
      try {
        throw object.self == &object;
      } catch (bool is_in_place) {
        caught += is_in_place;
      }
#pragma omp taskgroup
    for (int i = 0; i < 100; i++)
#pragma omp task firstprivate(object)
    {
      CHECK(object.self == &object);
#pragma omp cancel taskgroup
    }
  }
  CHECK(caught == 100 && alive == 0);
}
