struct point { int x, y; };
struct packet { int size; char data[]; };
int variable, function(void);
_Thread_local int local;

int a = variable;                     // error: the initializer is not a constant
int b = function();                   // error: the initializer is not a constant
int *c = &local;                      // error: the initializer is not a constant
int d = (int)(long)&variable;         // error: the initializer is not a constant
int e[2] = {1, 2, 3, 4};              // warning: excess elements in the initializer of 'int[2]'
int f = {1, 2};                       // warning: excess elements
char g[2] = "abc";                    // warning: the string is too long
char exact[3] = "abc";
int h[2] = "ab";                      // error: cannot be initialized from a string of 'char'
int i[2] = 1;                         // error: must be initialized with braces or a string literal
int j[2] = {[2] = 1};                 // error: outside the bounds of 'int[2]'
int k[] = {[-1] = 1};                 // error: outside the bounds
int l[4] = {[3 ... 1] = 1};           // error: range is empty
int m[2] = {.x = 1};                  // error: is not a struct or union
struct point n = {[0] = 1};           // error: an array designator cannot be applied to 'struct point'
struct point o = {.z = 1};            // error: has no member named 'z'
struct point p = 1;                   // error: cannot convert 'int' to 'struct point'
struct unknown q = {1, {.a = 2}};     // error: incomplete type 'struct unknown' cannot be initialized
char far[1L << 31] = {[1L << 30] = 1}; // error: cannot exceed 1 GiB

void block(int size) {
  int row[size] = {1};                // error: can only be initialized with '{}'
  struct packet packet = {1, "abc"};  // error: only be initialized in a static object
  static int *address = &size;        // error: the initializer is not a constant
  (int[size]){1};                     // error: cannot have a variable length
}
