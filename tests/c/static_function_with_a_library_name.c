// flags: -w
static unsigned labs(unsigned x) { return x ^ 9; }
static double sqrt(double x) { return x + 1; }
static unsigned long strlen(const char *text) { return 77 + *text; }
static int abs(int x) { return x - 1; }

int main(int count, char **arguments) {
  return labs(count) != 8 || sqrt(4) != 5 || strlen("") != 77 || abs(-count) != -2;
}
