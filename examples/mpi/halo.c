// Heat flow in a square plate with one hot edge, over several processes. Each owns a band of rows, keeps it on
// its device, and swaps only the band's edges with its neighbours. Any number of ranks gives the same bits.
//
//   OMPI_CC=pragmacc mpicc -O2 -fopenacc halo.c -lm -o halo
//   mpirun -n 2 --bind-to none ./halo [POINTS-PER-SIDE [STEPS]]
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int rank, ranks;

// A band has `rows` rows of its own, between two that belong to a neighbour or to the plate's edge.
static void exchange(int rows, int n, double *band) {
  int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
  double *top = band, *first = band + n, *last = band + rows * n, *bottom = last + n;
#pragma acc update self(first[0 : n], last[0 : n])
  MPI_Sendrecv(first, n, MPI_DOUBLE, above, 0, bottom, n, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(last, n, MPI_DOUBLE, below, 1, top, n, MPI_DOUBLE, above, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#pragma acc update device(top[0 : n], bottom[0 : n])
}

// Averages each inner point's neighbours, and returns the largest change.
static double relax(int rows, int n, const double *from, double *to) {
  double change = 0;
#pragma acc parallel loop collapse(2) reduction(max : change) present(from[0 : (rows + 2) * n], to[0 : (rows + 2) * n])
  for (int row = 1; row <= rows; row++)
    for (int column = 1; column < n - 1; column++) {
      int at = row * n + column;
      to[at] = 0.25 * (from[at - n] + from[at - 1] + from[at + 1] + from[at + n]);
      change = fmax(change, fabs(to[at] - from[at]));
    }
  return change;
}

// Adds up the plate in the order of its rows, so that rounding does not depend on the bands.
static double total(int rows, int n, const double *band) {
  double sum = 0;
  for (int turn = 0; turn < ranks; turn++) {
    for (int at = n; turn == rank && at < (rows + 1) * n; at++)
      sum += band[at];
    MPI_Bcast(&sum, 1, MPI_DOUBLE, turn, MPI_COMM_WORLD);
  }
  return sum;
}

int main(int argc, char **argv) {
  int support;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &support);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int n = argc > 1 ? atoi(argv[1]) : 512, steps = argc > 2 ? atoi(argv[2]) : 2000;
  if (n < ranks + 2 || n > 40000 || steps < 1) {
    fprintf(stderr, "usage: halo [POINTS-PER-SIDE [STEPS]], with at least one inner row for each rank\n");
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  int rows = (n - 2) / ranks + (rank < (n - 2) % ranks), size = (rows + 2) * n;
  double *band = calloc(size, sizeof *band), *next = calloc(size, sizeof *next), change = 0;
  if (!band || !next) {
    perror("halo");
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  for (int column = 0; rank == 0 && column < n; column++)
    band[column] = next[column] = 100;

#pragma acc enter data copyin(band[0 : size], next[0 : size])
  for (int step = 0; step < steps; step++) {
    exchange(rows, n, band);
    change = relax(rows, n, band, next);
    double *old = band;
    band = next, next = old;
  }
#pragma acc exit data copyout(band[0 : size]) delete(next[0 : size])

  MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  double sum = total(rows, n, band);
  if (rank == 0)
    printf("%d steps, last change %.17g, total %.17g\n", steps, change, sum);
  free(band);
  free(next);
  MPI_Finalize();
}
