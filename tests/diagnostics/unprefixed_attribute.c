// flags: -std=gnu23
struct [[packed]] plain { char c; int i; }; // warning: unknown attribute 'packed' is ignored
struct [[gnu::packed]] tight { char c; int i; };
static_assert(sizeof(struct plain) == 8 && sizeof(struct tight) == 5);
__attribute__((simd("often"))) int f(int); // error: "inbranch" or "notinbranch"
