/* demangle.h: the name in a symbol, for use inside an execution, where the C++ library's demangler may not allocate. */
#ifndef RF_PROGRAM_DEMANGLE_H
#define RF_PROGRAM_DEMANGLE_H

#include <stddef.h>

/* The qualified name, without template arguments, parameters or a compiler's suffix, as "std::thread::join". A symbol
 * that it cannot read stays as it is. What does not fit is dropped. */
void rf_demangle(char *name, size_t size, const char *symbol);

#endif
