#include <stddef.h>

constexpr int size = 0b1'01;
constexpr struct { int low, high; } range = {1, size};
int table[range.high] = {};
enum level : unsigned char { LOW, HIGH [[deprecated]] = 255 };

static_assert(sizeof table == 20 && sizeof LOW == 1 && alignof(bool) == 1 && true);
static_assert(sizeof(3wb) == 1 && sizeof(_BitInt(65)) == 16 && (unsigned _BitInt(3))9 == 1);
static_assert(_Generic(nullptr, nullptr_t: 1) && _Generic(u8'a', unsigned char: 1));
static_assert(_Generic((typeof_unqual(size) *)nullptr, int *: 1));

[[nodiscard]] int any(...);

int none(int, [[maybe_unused]] int unnamed) {
  auto half = 0.5f;
  static_assert(sizeof half == 4);
  switch (any()) {
  case size:
    int *pointer = nullptr;
    [[fallthrough]];
  default:
  }
  return false;
}
