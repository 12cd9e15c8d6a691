// flags: -std=gnu23
#include "../check.h"

int main(void) {
  int n = 3, i = 0, rows[5][n], (*row)[n] = rows;
  typeof(rows[i++]) first, second;
  CHECK(i == 1 && sizeof first == 3 * sizeof(int) && sizeof second == sizeof first);
  typeof(row++) next = row;
  CHECK(next == rows + 1);
  typeof(i++) plain = i;
  CHECK(plain == 1);
  CHECK((typeof(&rows[i++]))0 == 0 && i == 2);
  CHECK(sizeof(typeof(rows[i++])) == sizeof first && i == 3);
  typeof((int(*)[++n])0) longer = 0;
  CHECK(n == 4 && sizeof *longer == 4 * sizeof(int));
}
