#define LAYOUT(size, align, last, ...)                                                \
  _Static_assert(sizeof(__VA_ARGS__) == size && _Alignof(__VA_ARGS__) == align &&     \
                     __builtin_offsetof(__VA_ARGS__, z) == last, #__VA_ARGS__)
#define PACKED __attribute__((packed))
#define ALIGNED(n) __attribute__((aligned(n)))

typedef long loose ALIGNED(2);
enum PACKED tiny { LOW = -1, HIGH = 127 };

LAYOUT(48, 16, 32, struct { char a; long double b; char z; });
LAYOUT(12, 2, 10, struct { char a; loose b; char z; });
LAYOUT(2, 1, 1, struct { enum tiny a; char z; });
LAYOUT(8, 8, 8, struct { long a; char z[]; });
LAYOUT(12, 4, 8, struct { char a; union { char b; struct { int c; char z; }; }; });
LAYOUT(16, 8, 8, struct { char a; _Atomic _Complex float z; });
LAYOUT(64, 32, 32, struct { char a; _Alignas(32) char z; });

LAYOUT(4, 4, 2, struct { char a; int b : 3; char z; });
LAYOUT(12, 4, 8, struct { char a; int b : 25; char z; });
LAYOUT(3, 1, 2, struct { char a; int : 3; char z; });
LAYOUT(9, 1, 8, struct { char a; long : 0; char z; });
LAYOUT(4, 4, 0, union { int a : 1; char z; });

LAYOUT(6, 1, 5, struct PACKED { char a; int b : 25; char z; });
LAYOUT(8, 2, 6, struct { char a; int b ALIGNED(2); char z; } PACKED);
LAYOUT(8, 2, 6, struct { char a; int b PACKED; short z; });

#pragma pack(push, 2)
LAYOUT(12, 2, 10, struct { char a; long b ALIGNED(16); char z; });
LAYOUT(6, 2, 5, struct { char a; int b : 25; char z; });
#pragma pack(pop)
LAYOUT(16, 8, 8, struct { char a; long z; });
