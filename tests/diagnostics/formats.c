// flags: -Wall -Wformat-security
#include <inttypes.h>
#include <stdio.h>

void note(int level, const char *format, ...) __attribute__((format(printf, 2, 3)));

void right(size_t size, uint64_t big, float real, short small, char *text, unsigned char *bytes, void *any) {
  printf("%zu %" PRIx64 " %5.*f %hd %c %s %s %p %p 100%% %m", size, big, 2, real, small, 'x', text, bytes, any, text);
  printf("%2$s %1$zu", size, text);
  sscanf(text, "%f %hd %*d %9s %[^]%] %ms %zu", &real, &small, text, text, &text, &size);
}

void wrong(long number, double real, char *text, int small) {
  printf("%d", number);            // warning: '%d' takes 'int', but this is 'long'
  printf("%lld", number);          // warning: takes 'long long'
  fprintf(stderr, "%s", small);    // warning: takes a pointer to 'char'
  note(1, "%*f", number, real);    // warning: '*' takes 'int'
  note(1, "%f %d", real);          // warning: no argument for '%d'
  snprintf(text, 9, "done", real); // warning: no conversion for this argument
  printf("%y");                    // warning: '%y' is no valid conversion
  sscanf(text, "%f", &real);       // warning: takes a pointer to 'float'
  sscanf(text, "%d", small);       // warning: takes a pointer to 'int'
  printf(text);                    // warning: the format is no literal
}
