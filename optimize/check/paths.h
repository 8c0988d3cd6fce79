/* The proof for a function whose blocks were merged, copied or moved. */
#ifndef OPTIMIZE_CHECK_PATHS_H
#define OPTIMIZE_CHECK_PATHS_H

#include "optimize/check/function.h"

/* A FunctionCheck. The cut points may come in any order, and several may share an instruction. Every loop,
 * entry and place that a call returns to needs one. */
const char *check_paths(const AddressMap *map, const RegisterUse *use, uint32_t function, bool no_alias);

#endif
