// flags: -fopenmp
// Scans over sections and triangular nests, and beside every other kind of copy.
#include "../check.h"

enum { N = 37 };

static void sections(int length) {
  int store[6] = {9, 1, 2, 3, 4, 9}, *bins = store, seen[N][4], serial[N][4], grid[3][2] = {0}, corner[N];
#pragma omp target parallel for reduction(inscan, + : bins[1 : length], grid[1 : 2]) map(from : seen, corner)
  for (int i = 0; i < N; i++) {
    bins[1 + i % length] += i, grid[2][1] += 2;
#pragma omp scan inclusive(bins[1 : length], grid[1 : 2])
    for (int k = 0; k < 4; k++) seen[i][k] = bins[1 + k % length];
    corner[i] = grid[2][1];
  }
  int again[6] = {9, 1, 2, 3, 4, 9};
#pragma omp simd reduction(inscan, + : again[1 : length])
  for (int i = 0; i < N; i++) {
    again[1 + i % length] += i;
#pragma omp scan inclusive(again[1 : length])
    for (int k = 0; k < 4; k++) serial[i][k] = again[1 + k % length];
  }
  int expected[6] = {9, 1, 2, 3, 4, 9};
  for (int i = 0; i < N; i++) {
    expected[1 + i % length] += i;
    for (int k = 0; k < 4; k++) CHECK(seen[i][k] == expected[1 + k % length] && serial[i][k] == seen[i][k]);
    CHECK(corner[i] == 2 * i + 2);
  }
  for (int k = 0; k < 6; k++) CHECK(store[k] == expected[k] && again[k] == expected[k]);
}

static void triangle(void) {
  int sum = 0, before[9][9] = {0}, i, j;
#pragma omp target parallel for collapse(2) reduction(inscan, + : sum) lastprivate(i, j)
  for (i = 0; i < 9; i++)
    for (j = 0; j <= i; j++) {
      before[i][j] = sum;
#pragma omp scan exclusive(sum)
      sum += i + j;
    }
  CHECK(i == 9 && j == 9);
  int expected = 0;
  for (i = 0; i < 9; i++)
    for (j = 0; j <= i; expected += i + j++) CHECK(before[i][j] == expected);
  CHECK(sum == expected);
}

static void other_copies(void) {
  int sum = 0, input = -1, output = -1, marked = -1, place = 3, bit = 1, result[2 * N + 3] = {0};
  long both = 0;
#pragma omp target parallel for reduction(inscan, + : sum) lastprivate(input, output) reduction(+ : both) \
    lastprivate(conditional : marked) linear(place : 2) induction(step(-1), * : bit)
  for (int i = 0; i < N; i++) {
    result[place] = output = sum * bit, both += 1;
#pragma omp scan exclusive(sum)
    sum += input = i, both += 100, place += 2, bit *= -1;
    if (i % 10 == 3) marked = i;
  }
  CHECK(sum == N * (N - 1) / 2 && input == N - 1 && output == sum - input && both == 101 * N);
  CHECK(marked == 33 && place == 3 + 2 * N && bit == -1);
  for (int i = 0; i < N; i++) CHECK(result[3 + 2 * i] == i * (i - 1) / 2 * (i % 2 ? -1 : 1));
}

int main(void) { sections(1), sections(4), triangle(), other_copies(); }
