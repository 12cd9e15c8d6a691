long char a;                      // error: invalid combination of type specifiers
static extern int b;              // error: only one storage class
register int c;                   // error: cannot be 'auto' or 'register' at file scope
int restrict d;                   // error: 'restrict' needs a pointer to an object
_Atomic(int[2]) e;                // error: '_Atomic' cannot be applied to 'int[2]'
_Alignas(3) int f;                // error: must be a power of two
_Alignas(1) int g;                // error: cannot reduce the alignment
_Decimal32 h;                     // error: '_Decimal32' is not supported
_BitInt(4097) wide;               // error: must be between 1 and 4096
int i[-1];                        // error: cannot be negative
int j[1.5];                       // error: must be an integer, not 'double'
int size;
int k[size];                      // error: at file scope must be constant
const int three = 3;
int by_const[three];              // error: at file scope must be constant
int l[2][];                       // error: cannot hold the incomplete type 'int[]'
int m[2](void);                   // error: cannot hold functions
int n(void)[2];                   // error: cannot return an array
char huge[1L << 40][1L << 40];    // error: the array is too large
void o(void, int);                // error: 'void' must be the only parameter
void p(int x, int x);             // error: redeclaration of 'x'
void q(...);                      // error: a named parameter must come before '...'
void r(struct inside *);          // warning: visible only inside this parameter list
void s(static int x);             // error: 'static' is not allowed here
void t(int x[1][const 2]);        // error: only be in a parameter's first brackets
void u(int x[2][*]) {}            // error: '[*]' cannot appear in a function definition
implicit;                         // warning: the type of 'implicit' defaults to 'int'
int;                              // warning: declares nothing
struct never tentative;           // error: has the incomplete type 'struct never'
int one[];                        // warning: assumed to have one element
typedef int number = 1;           // error: typedef 'number' cannot have an initializer
_Static_assert(1 > 2, "in order"); // error: static assertion failed: in order
_Static_assert(size, "");         // error: must be an integer constant

int twice = 1;
int twice = 2;                    // error: redefinition of 'twice'
extern int typed;
extern long typed;                // error: conflicting types for 'typed'
int kind;
int kind(void);                   // error: different kind of symbol
int outer;
static int outer;                 // error: static declaration of 'outer' follows a non-static one
static int inner;
int inner;                        // error: non-static declaration of 'inner' follows a static one
extern _Thread_local int local;
int local;                        // error: thread-local in only one
typedef int alias;
typedef int alias;
typedef long alias;               // error: conflicting types for 'alias'
void body(void) {}
void body(void) {}                // error: redefinition of 'body'
int narrow();
int narrow(char);                 // error: conflicting types for 'narrow'
int old(int, int);
int old(x) int x; { return x; }   // error: do not match its prototype
int listed(x) int x, y; { return x; } // error: 'y' is not in the parameter list
struct never returned(void) {}    // error: returns the incomplete type

void block(int n) {
  int n;                          // error: redeclaration of 'n'
  static int lengths[size];       // error: its length cannot be variable
  extern int linked = 1;          // error: both 'extern' and an initializer
  _Thread_local int automatic;    // error: must be 'static' or 'extern'
  static void hidden(void);       // error: invalid storage class for function
  void nothing;                   // error: has the incomplete type 'void'
  int nested(void) { return 1; }  // error: nested functions are not supported
  __auto_type unknown;            // error: needs an initializer
}
