struct fields {
  int a, a;                 // error: duplicate member 'a'
  struct { int b; };
  int b;                    // error: duplicate member 'b'
  struct fields self;       // error: has the incomplete type 'struct fields'
  int method(void);         // error: cannot be a function
  float real : 3;           // error: a bit-field cannot have the type 'float'
  int wide : 33;            // error: cannot exceed that of its type
  int negative : -1;        // error: cannot be negative
  int named : 0;            // error: a named bit-field cannot have width zero
  int early[];              // error: must be the last member
  static int shared;        // error: 'static' is not allowed here
};
struct alone { int tail[]; };        // error: cannot be the only member
union flexible { int n, tail[]; };   // error: a union cannot have a flexible array member
struct fields { int again; };        // error: redefinition of 'struct fields'
union alone *wrong;                  // error: declared as 'struct', not as 'union'
void variable(int n) {
  struct { int row[n]; } value;      // error: variably modified type
}

enum color { RED, RED };             // error: redeclaration of 'RED'
enum color { BLUE };                 // error: redefinition of 'enum color'
enum { HALF = 0.5 };                 // error: must be an integer constant
enum : unsigned char { TOP = 255, OVER }; // error: 'OVER' does not fit
enum : float { NONE };               // error: must be an integer type
