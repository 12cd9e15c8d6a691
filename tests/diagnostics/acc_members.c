// flags: -fopenacc
struct pair { int w, x, y; };

void f(struct pair s, struct pair *p) {
#pragma acc parallel private(s.x, s.y, s) // error: 's' is already in 'private'
  s.x = 1;
#pragma acc parallel private(p->x) // error: a copy of this kind of member or element is not supported yet
  p->x = 1;
#pragma acc kernels loop reduction(+ : s.x) // error: a copy of a member in 'kernels' or 'loop auto'
  for (int i = 0; i < 9; i++) s.x++;
#pragma acc parallel
#pragma acc loop gang reduction(+ : s.x) // error: a gang loop's reduction of a member
  for (int i = 0; i < 9; i++) s.x++;
}
