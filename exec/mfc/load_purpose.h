/* What the code around a load says that it is for. */
#ifndef EXEC_MFC_LOAD_PURPOSE_H
#define EXEC_MFC_LOAD_PURPOSE_H

#include "exec/spu.h"

/* Whether some path from it reads its register before writing it. */
bool load_may_be_used(const Spu *spu, const Instruction *load);
/* Whether this branch closes a short loop that does no more than load the same quadword again. */
bool load_watches_flag(const Spu *spu, const Instruction *load, const Instruction *branch);

#endif
