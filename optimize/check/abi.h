/* The checker's own reading of --abi. */
#ifndef OPTIMIZE_CHECK_ABI_H
#define OPTIMIZE_CHECK_ABI_H

#include "optimize/check/register_use.h"

/* Takes out of each function's `visible` the volatile registers that hold no argument or result. The program
 * itself hands values on in `passed`. */
void hide_volatile_registers(RegisterUse *use, LiveSet passed);

#endif
