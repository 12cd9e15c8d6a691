/* Conditionals nest, /* as comments do, */ and hide what is not even a token. */
#define FIRST
#ifdef FIRST // a comment
def Seen;
  #ifndef FIRST
  #define SECOND
  def Hidden; @ "
  #else
  def Nested { string Escapes = "a\tb\\c\"d"; }
  #endif
#else
def Other;
#endif
#ifdef SECOND
def Second;
#endif
