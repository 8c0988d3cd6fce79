/* Holds the user's arguments against the parameters that debug information gives a function. */
#ifndef EXEC_SIGNATURE_H
#define EXEC_SIGNATURE_H

#include "literals.h"
#include "loader.h"

/* Reports a wrong number of arguments, with the parameters' names. */
bool signature_check_count(const Loader *loader, const Function *function);
/* Warns of a value that the function would take for another, such as 2 for a float. */
void signature_check_value(const Loader *loader, const Function *function, uint32_t position,
                           const Literal *literal);

#endif
