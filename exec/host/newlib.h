/* The calls that newlib leaves to its host. Output is served; all that would reach a file or a process fails.
 */
#ifndef EXEC_NEWLIB_H
#define EXEC_NEWLIB_H

#include "output.h"

/* Serves a stop with this code, whose next word is `request`. False if the code is not one of newlib's calls.
 * `text` is empty room to work in. */
bool newlib_call(Spu *spu, uint32_t code, uint32_t request, PrintedText *text, int64_t cycle);

#endif
