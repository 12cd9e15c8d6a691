// Each fault in a directive or a macro call is reported, and the file is read to its end.
#define                  // error: expected a macro name after '#define'
#define 1 2              // error: a macro name must be an identifier
#define defined 1        // error: 'defined' cannot be used as a macro name
#define A(x, x) x        // error: duplicate macro parameter 'x'
#define B(x y) x         // error: expected ')' to close the macro's parameter list
#define C(x, ) x         // error: expected a macro parameter name
#define D(x) #y          // error: '#' is not followed by a macro parameter
#define E(x) x ##        // error: '##' cannot be at either end
#define F(...) __VA_OPT__ // error: must be followed by tokens in parentheses
#define G(x) __VA_ARGS__ // warning: only has a meaning in a macro that takes '...'
#define SAME(a) (a + 1)
#define SAME(a) (a   +   1)
#define SAME(b) (b + 1)  // warning: macro 'SAME' redefined
#undef SAME extra        // warning: extra tokens at the end of '#undef'
#frobnicate              // error: unknown preprocessing directive '#frobnicate'
#include stdio.h         // error: expects "file" or <file>
#line x                  // error: 'x' is not a line number
#else                    // error: '#else' without '#if'
#error stop here         // error: #error stop here
#warning look here       // warning: #warning look here
#pragma GCC error "no"   // error: no

#if                      // error: expected a value at the end of the condition
#elif 1 / 0              // error: division by zero in a condition
#elif 1.5                // error: only integer constants
#elif (1                 // error: expected ')'
#elif 1 2 - 2            // error: expected an operator before '2'
#elif defined(1)         // error: expected a macro name
#else
#elif 1                  // error: '#elif' after '#else'
#endif

#define PAIR(a, b) int a, b;
#define JOIN(a, b) a##b
PAIR(one)                // error: macro 'PAIR' takes 2 arguments, but is given 1
int JOIN(x, ;)           // error: pasting 'x' and ';' does not give a valid token
_Pragma(1)               // error: '_Pragma' takes one string literal
#pragma GCC poison unsafe
int unsafe;              // error: 'unsafe' is poisoned
#ifdef __STDC__          // error: this conditional has no '#endif'
/* never closed          // error: unterminated comment
