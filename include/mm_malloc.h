#ifndef _MM_MALLOC_H_INCLUDED
#define _MM_MALLOC_H_INCLUDED

#include <stdlib.h>

/* The C library's header hides it in the strict modes. */
extern int __x86_memalign(void **, size_t, size_t) __asm__("posix_memalign");

static __inline__ void *_mm_malloc(size_t __size, size_t __align) {
  void *__memory;
  if (__align == 1 || __align == 2 || __align == 4)
    __align = sizeof(void *);
  return __x86_memalign(&__memory, __align, __size) ? 0 : __memory;
}

static __inline__ void _mm_free(void *__memory) { free(__memory); }

#endif
