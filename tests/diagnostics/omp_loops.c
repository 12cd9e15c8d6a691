// flags: -fopenmp
// The canonical form of a loop, and branches across the edge of a construct.
void forms(int n, int *p, double x) {
  int i = 0;
#pragma omp for
  p[0] = 1; // error: expected a 'for' loop after 'for'
#pragma omp for
  while (i < n) i++; // error: expected a 'for' loop after 'for'
#pragma omp for
  for (; i < n; i++) p[i] = 0; // error: starts by setting one counter
#pragma omp for
  for (int j = 0, k = 0; j < n; j++) p[j] = k; // error: starts by setting one counter
#pragma omp for
  for (x = 0; x < n; x++) p[0] = 0; // error: must be an integer or a pointer
#pragma omp for
  for (i = 0;; i++) p[i] = 0; // error: needs a test and an increment
#pragma omp for
  for (i = 0; i * i < n; i++) p[i] = 0; // error: the test of a canonical loop compares 'i'
#pragma omp for
  for (i = 0; i < x; i++) p[i] = 0; // error: the bound of a canonical loop must be an integer
#pragma omp for
  for (i = 1; i < n; i *= 2) p[i] = 0; // error: the increment of a canonical loop
#pragma omp for
  for (i = 1; i < n; i += i) p[i] = 0; // error: cannot depend on its counter
#pragma omp for
  for (i = 0; i < n; i--) p[i] = 0; // error: the step must be positive
#pragma omp for
  for (i = 0; i != n; i += 2) p[i] = 0; // error: the step must be 1 or -1
#pragma omp for
  for (i = 0; i < n; i++) p[i++] = 0; // error: cannot change its counter
#pragma omp for firstprivate(i) // error: 'i' is a loop counter
  for (i = 0; i < n; i++) p[i] = 0;
#pragma omp for collapse(2)
  for (i = 0; i < n; i++) p[i] = 0; // error: 'for' needs 2 nested loops
#pragma omp for collapse(2)
  for (int *q = p + n; p != q; q = q - 1) {
    for (unsigned char k = 200; k >= 3; k += -3) *q = k;
  }
}

int branches(int n, int *p) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    if (p[i] == 0) continue;
    if (p[i] == 1) break; // error: 'break' cannot leave the loop of 'parallel for'
    if (p[i] == 2) return i; // error: 'return' cannot leave the structured block
    if (p[i] == 3) goto out; // error: 'goto' cannot leave the structured block
    if (p[i] == 4) goto next;
    while (p[i]) break;
  next:;
  }
  while (n--) {
#pragma omp critical
    continue; // error: 'continue' cannot leave the structured block
  }
  goto inside; // error: 'goto' cannot enter the structured block
  switch (n) {
#pragma omp single
    {
    case 1: // error: cannot enter the structured block
    inside:
      p[0] = 1;
    }
  }
out:
  return 0;
}
