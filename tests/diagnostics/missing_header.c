// Nothing after a missing header is worth reporting.
#include "no_such_header.h" // error: no_such_header.h: No such file or directory
declared_in_the_header x = ALSO_THERE;
