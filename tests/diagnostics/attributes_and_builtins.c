// What would change a program's meaning is an error when it is not implemented.
void a(void) __attribute__((ifunc("pick")));        // error: the 'ifunc' attribute is not implemented
struct __attribute__((ms_struct)) b { int n; };     // error: the 'ms_struct' attribute is not implemented
void c(void) __attribute__((optimize("trapv")));    // error: not implemented for 'trapv'
#pragma scalar_storage_order big-endian             // error: is not implemented
#pragma pack(3)                                     // error: must be 1, 2, 4, 8 or 16
int d __attribute__((shiny));                       // warning: unknown attribute 'shiny' is ignored
int e __attribute__((section));                     // error: needs an argument
int f __attribute__((vector_size(12)));             // error: times a power of two
int g __attribute__((mode(V4SI)));                  // error: mode 'V4SI' is not implemented
int h __attribute__((visibility("secret")));        // error: a visibility is
static int i __attribute__((weak));                 // error: external linkage can be weak
void j(void) __attribute__((alias("absent")));      // error: alias of the undefined symbol 'absent'
void old(void) __attribute__((deprecated("use new")));
void gone(void) __attribute__((unavailable));
int checked(void) __attribute__((warn_unused_result));
struct bits { int field : 1; };

void calls(int n, float x, const int *c, __builtin_va_list list) {
  old();                                  // warning: 'old' is deprecated: use new
  gone();                                 // error: 'gone' is unavailable
  checked();                              // warning: should not be ignored
  __builtin_apply_args();                 // error: the builtin '__builtin_apply_args' is not implemented
  (void)__builtin_expect;                 // error: can only be called
  __builtin_clz();                        // error: too few arguments for '__builtin_clz'
  __builtin_isnan(n);                     // error: must be a real floating value
  __builtin_prefetch(c, n);               // error: must be a constant from 0 to 1
  __builtin_add_overflow(n, n, c);        // error: a pointer to a modifiable integer
  __builtin_va_start(list, c);            // error: a function that takes '...'
  __builtin_va_arg(n, int);               // error: expected a 'va_list'
  __builtin_va_arg(list, float);          // warning: is promoted to 'double'
  __builtin_offsetof(struct bits, field); // error: cannot be applied to a bit-field
  __builtin_choose_expr(n, 1, 2);         // error: must be an integer constant
  __builtin_shuffle(n, n);                // error: must be a vector
  __atomic_store_n(c, 1, 0);              // error: a pointer to a modifiable object
  __atomic_fetch_add(&x, 1, 0);           // error: a pointer to an integer or a pointer
}
