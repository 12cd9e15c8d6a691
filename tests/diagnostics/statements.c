int jumps(int n, double d) {
  break;                    // error: 'break' is not inside a loop or 'switch'
  case 1:;                  // error: 'case' is not inside a 'switch'
  switch (d) {}             // error: 'switch' needs an integer
  switch (n) {
    continue;               // error: 'continue' is not inside a loop
    case 1 ... 5:
    case 3:                 // error: duplicate case value
    case 9 ... 8:           // warning: the case range is empty
    case n:                 // error: a case value must be an integer constant
    default:
    default:;               // error: more than one 'default'
    int row[n];
    case 7:;                // error: 'switch' cannot enter the scope of a variably modified type
  }
  goto nowhere;             // error: label 'nowhere' is used but not defined
  goto past;                // error: 'goto' cannot enter the scope of a variably modified type
  goto inside;              // error: 'goto' cannot enter a statement expression
  goto *n;                  // error: must be a pointer
  ({ inside: 1; });
again:
again:                      // error: duplicate label 'again'
  { int row[n]; past: goto again; }
  if (n) int alone;         // error: a declaration cannot be the body of a statement
  for (static int i;;) {}   // error: can only declare automatic variables
#pragma GCC ivdep
  n++;                      // error: expected a loop after the pragma
  return;                   // warning: 'return' has no value
}

void assembly(int n) {
  asm("" : "r"(n));         // error: an output constraint needs '=' or '+'
  asm("" : "=r"(n + 1));    // error: not an lvalue
  asm("%[x]" : "=r"(n));    // error: has no operand 'x'
  asm("%1" : "=r"(n));      // error: has no operand '1'
  return n;                 // warning: 'return' has a value
}
