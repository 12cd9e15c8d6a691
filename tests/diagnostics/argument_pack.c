int note(const char *, ...);
extern inline __attribute__((always_inline, gnu_inline)) int forward(const char *text, ...) {
  return note(text, __builtin_va_arg_pack()); // error: only in the system's wrappers
}
int use(void) { return forward("", 1); }
