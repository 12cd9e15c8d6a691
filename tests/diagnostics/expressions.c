struct pair { int a, bits : 3; } pair, *to_pair, make(void);
struct fixed { const int id; } fixed;
struct opaque *opaque;
typedef int vector __attribute__((vector_size(16)));
void nothing(void), two(int, int *);

void operators(int i, double d, int *p, long *q, const int *c, vector v) {
  register int fast;
  const int constant = 1;
  int array[2];
  d % 2;              // error: invalid operands to '%': 'double' and 'int'
  p + p;              // error: invalid operands to '+'
  p - q;              // error: invalid operands to '-'
  v * 1.5;            // error: invalid operands to '*'
  pair == pair;       // error: invalid operands to a comparison
  i ? pair : 1;       // error: invalid operands to '?:'
  ~d;                 // error: invalid operand to unary '~'
  pair && i;          // error: a condition must have a scalar type
  opaque + 1;         // error: arithmetic on a pointer to the incomplete type
  *opaque;            // error: the value has the incomplete type
  *i;                 // error: cannot dereference 'int'
  i[1];               // error: cannot subscript 'int'
  p[d];               // error: a subscript must be an integer
  i(1);               // error: cannot call 'int'
  pair.z;             // error: has no member named 'z'
  pair->a;            // error: '->' needs a pointer
  to_pair.a;          // error: is not a struct or union
  opaque->a;          // error: has no members
  &1;                 // error: not an lvalue
  &pair.bits;         // error: address of a bit-field
  &fast;              // error: address of a 'register' variable
  sizeof pair.bits;   // error: cannot be applied to a bit-field
  sizeof *opaque;     // error: cannot be applied to the incomplete type
  (double)p;          // error: cannot cast 'int *' to 'double'
  (struct pair)i;     // error: cannot cast 'int' to 'struct pair'
  i + 1 = 2;          // error: not an lvalue
  make().a = 1;       // error: not an lvalue
  constant++;         // error: 'constant' is read-only
  *c = 1;             // error: is read-only
  fixed = fixed;      // error: 'fixed' is read-only
  array = p;          // error: cannot be modified as a whole
  pair++;             // error: cannot be incremented
  i = nothing();      // error: the expression has the type 'void'
  p = d;              // error: incompatible types in assignment
  two(1);             // error: too few arguments: 'two' takes 2, but is given 1
  two(1, p, 3);       // error: too many arguments
  two(pair, p);       // error: incompatible types in argument 1
  _Generic(i, long: 1);          // error: has no association for 'int'
  _Generic(i, int: 1, signed: 2); // error: two associations for 'int'

  p = i;              // warning: makes a pointer from an integer
  i = p;              // warning: makes an integer from a pointer
  p = q;              // warning: has an incompatible pointer type
  two(1, c);          // warning: argument 2 discards a qualifier
  p == q;             // warning: distinct pointer types
  p == 1;             // warning: between a pointer and an integer
  i ? p : 1;          // warning: one arm of '?:' is a pointer
  (int)p;             // warning: cast from a pointer to the narrower type
  (int *)i;           // warning: cast to a pointer from the narrower type
  i / 0;              // warning: division by zero
  i << 32;            // warning: the shift count is too large
  sizeof(i / 0), 0 && i << 32, 1 ? i : i << 32;
  char small = 300;   // warning: changes the constant's value
  unknown(1);         // warning: implicit declaration of function 'unknown'
}
