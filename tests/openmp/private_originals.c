// flags: -fopenmp
// With `original(private)`, every thread's own variable ends as the result of the whole team.
#include "../check.h"

long shared_sum;

static void orphan(int count) {
  long sum = 100, bins[3] = {1, 2, 3};
  long double largest = -1;
#pragma omp for reduction(original(private), + : sum, bins) reduction(original(sharing = private), max : largest) \
    reduction(original(shared), + : shared_sum) schedule(dynamic, 2)
  for (int i = 0; i < 3 * count; i++) sum += i, bins[i % 3]++, shared_sum++, largest = i > largest ? i : largest;
  CHECK(sum == 100 + 3L * count * (3 * count - 1) / 2 && largest == 3 * count - 1);
  CHECK(bins[0] == count + 1 && bins[1] == count + 2 && bins[2] == count + 3);
}

int main(void) {
  orphan(5);
  for (int threads = 1; threads <= 5; threads++) {
#pragma omp parallel num_threads(threads)
    {
      orphan(0), orphan(1), orphan(200);
      int product = 2, members = 10;
#pragma omp sections reduction(original(private), * : product)
      {
        product *= 3;
#pragma omp section
        product *= 5;
      }
#pragma omp scope reduction(original(private), + : members)
      members++;
      CHECK(product == 30 && members == 10 + threads);
    }
  }
#pragma omp parallel for reduction(original(default), + : shared_sum)
  for (int i = 0; i < 7; i++) shared_sum++;
  CHECK(shared_sum == 15 + 5 * 603 + 7);
}
