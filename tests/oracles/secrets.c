// Lets an Nx program tell valgrind's memcheck that bytes are secret, by calling them undefined. It then reports every
// branch and every address that depends on them.
#include <stddef.h>
#include <valgrind/memcheck.h>

void mark_secret(const void* bytes, size_t size) { (void)VALGRIND_MAKE_MEM_UNDEFINED(bytes, size); }

unsigned count_leaks(void) { return VALGRIND_COUNT_ERRORS; }
