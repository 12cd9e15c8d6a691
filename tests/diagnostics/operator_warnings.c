// flags: -Wall -Wextra
#define IGNORED(x) 0

int unclear(int a, int b, unsigned size, const char *text) {
  a = a || b && size; // warning: this '&&' is evaluated before the '||'
  a = a & 1 == b;     // warning: this '==' is evaluated before the '&'
  a = 1 << a + b;     // warning: this '+' is evaluated before the '<<'
  a = a < b < 3;      // warning: this '<' is evaluated before the '<'
  a = a < size;       // warning: makes a negative value large
  a = size >= 0;      // warning: always true
  a = text == "yes";  // warning: compares a string's address
  a == b;             // warning: value of this expression is not used
  if (a);             // warning: the body is only this ';'
  if (a)              // warning: belongs to the inner 'if'
    if (b)
      a++;
    else
      b++;
  return a + b;
}

int clear(int a, long wide, unsigned size, unsigned char byte, volatile int *port) {
  IGNORED(a);
  *port;
  a = (a && wide) || (a & 1) == byte || 1 << (a + 1);
  return a + (wide < size) + (byte < size) + ((a & 7) < size) + (a == 3u) + (4 < size) + (byte + 1 > size);
}
