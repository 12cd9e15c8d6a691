// flags: -fopenmp -fopenacc
// The parts of one object share storage, but each is present and copied on its own. OpenACC also counts each on
// its own, and OpenMP counts those of one directive together.
#include "../check.h"
#include <omp.h>
#include <openacc.h>

int main(void) {
  int is_apart = acc_get_device_type() != acc_device_host, a[10] = {0}, *p = a;
#pragma acc data copy(a[0 : 2], a[8 : 2])
#pragma acc serial
  a[1] = 1, a[9] = 9;
#pragma acc data copy(p[1 : 2], p[8 : 2])
  {
    CHECK(acc_is_present(a + 4, sizeof *a) != is_apart);
#pragma acc serial copy(p[4 : 2])
    p[5] = p[1] + p[9], p[8] = 8;
    CHECK(a[5] == 10 && a[8] == (is_apart ? 0 : 8));
  }
  CHECK(a[8] == 8);

  struct { int a, b, c; } s = {1, 2, 3};
#pragma acc data copyin(s.a) copyout(s.c)
  {
#pragma acc serial copy(s.b)
    s.c = s.b += s.a;
#pragma acc parallel loop reduction(+ : s.b)
    for (int i = 0; i < 9; i++) s.b += s.a;
    CHECK(s.b == 12);
  }
  CHECK(s.c == 3);

#pragma omp target enter data map(to : s.a, s.b, s.c)
#pragma omp target
  s.a = 10, s.b = 20, s.c = 30;
#pragma omp target update from(s)
  CHECK(s.a == 10 && s.c == 30);
#pragma omp target
  s.a++, s.c++;
  int device = omp_get_default_device();
#pragma omp target enter data map(to : s.b)
#pragma omp target exit data map(from : s.c)
  CHECK(s.c == (is_apart ? 30 : 31) && omp_target_is_present(&s.c, device));
#pragma omp target exit data map(from : s.a)
  CHECK(s.a == 11 && omp_target_is_present(&s.c, device) != is_apart);

  // An empty section stands for the data that it points into.
#pragma omp target enter data map(to : p[ : 10])
#pragma omp target enter data map(alloc : p[3 : 0])
#pragma omp target exit data map(release : p[ : 10])
  CHECK(omp_target_is_present(p, device));
#pragma omp target exit data map(delete : p[ : 0])
  CHECK(omp_target_is_present(p, device) != is_apart);
}
