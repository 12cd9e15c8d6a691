// Each mistake is reported once, and what follows it is still checked.
struct node { int value };          // warning: no ';' at the end of the struct
struct list { int 3; int length; }; // error: expected an identifier or '('
node *head;                         // error: unknown type name 'node'
int table[] = {1, 2 3, 4};          // error: expected '}' before '3'
int broken(int a, ) { return a; }   // error: expected a type before ')'
}                                   // error: expected a declaration before '}'

int work(struct list *list, int n) {
  int sum = 0                       // error: expected ';'
  int count = list->length + table[0];
  sum = (count + ;                  // error: expected an expression before ';'
  for (int i = 0; i < ; i++) {      // error: expected an expression before ';'
    sum += i;
  }
  if (n > ) { sum++; } else { sum--; } // error: expected an expression before ')'
  else sum = 1;
  missing = missing * 2 + missing;  // error: 'missing' is undeclared
  mystery value = 3;                // error: unknown type name 'mystery'
  sum += value.field[2] + head->value;
  while (n) { n -= 1 }              // error: expected ';'
  else sum = 2;                     // error: 'else' without a previous 'if'
  return sum + list;                // warning: makes an integer from a pointer
}

int last(void) {
  return 0;                         // error: expected '}' at the end of the input
