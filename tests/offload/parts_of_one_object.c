// flags: -fopenmp -fopenacc
// Parts of one array that a directive maps with gaps between them keep their distances on the device.
#include "../check.h"

typedef struct { int count, *cells; } Even;
#pragma omp declare mapper(Even e) map(e) map(iterator(i = 0 : e.count : 2), tofrom : e.cells[i])
typedef struct { int *cells; } Ends;
#pragma omp declare mapper(Ends e) map(e, e.cells[0:2], e.cells[6:2])
typedef struct { Even *rows; } Table;
#pragma omp declare mapper(Table t) map(t) map(iterator(i = 0 : 3 : 2), tofrom : t.rows[i])
typedef struct { int x, y, *cells; } Point;

static int *zeros(void) { return calloc(8, sizeof(int)); }

static void mappers(void) {
  Even rows[3] = {{8, zeros()}, {0, 0}, {5, zeros()}};
  Ends first = {zeros()}, second = {zeros()};
#pragma omp target map(rows, first, second)
  {
    for (int r = 0; r < 3; r++)
      for (int i = 0; i < rows[r].count; i += 2) rows[r].cells[i] = r + i;
    first.cells[1] = second.cells[7] = 1, first.cells[6] = second.cells[0] = 2;
  }
  CHECK(rows[0].cells[2] == 2 && rows[0].cells[6] == 6 && rows[2].cells[4] == 6 && rows[2].cells[3] == 0);
  CHECK(first.cells[1] == 1 && second.cells[7] == 1 && first.cells[6] == 2 && second.cells[0] == 2);
  Table table = {rows};
#pragma omp target enter data map(to : table)
#pragma omp target
  table.rows[0].cells[2] = table.rows[2].cells[4] + 1;
#pragma omp target exit data map(from : table)
  CHECK(rows[0].cells[2] == 7);
}

static void elements(void) {
  Point points[4] = {0}, *p = points;
  for (int i = 0; i < 4; i++) points[i].cells = zeros();
#pragma omp target map(iterator(j = 0 : 8 : 2, i = 1 : 4), tofrom : p[i].cells[j])
  for (int i = 1; i < 4; i++)
    for (int j = 0; j < 8; j += 2) p[i].cells[j] = i + j;
  CHECK(points[1].cells[2] == 3 && points[3].cells[6] == 9);
#pragma omp target map(iterator(i = 1 : 4), tofrom : points[i].y)
  for (int i = 1; i < 4; i++) points[i].y = i;
  CHECK(points[1].y == 1 && points[3].y == 3);
#pragma omp target map(p[1].x, p[3].y)
  p[1].x = p[3].y++;
  CHECK(points[1].x == 3 && points[3].y == 4);
#pragma acc serial copy(p[1].cells[2:1], p[3].cells[6:1])
  p[1].cells[2] = p[3].cells[6]++;
  CHECK(points[1].cells[2] == 9 && points[3].cells[6] == 10);
}

static void flexible_array(void) {
  struct { long count, cells[]; } *list = calloc(5, sizeof(long));
  list->count = 4;
#pragma acc data copy(list[0:1], list->cells[0:4])
#pragma acc serial
  list->cells[3] = list->count;
  CHECK(list->cells[3] == 4);
}

int main(void) {
  flexible_array();
  mappers();
  elements();
}
