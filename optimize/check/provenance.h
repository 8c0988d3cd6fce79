/* What the checker knows of the original's registers at each cut point: constants, and where pointers come
 * from. */
#ifndef OPTIMIZE_CHECK_PROVENANCE_H
#define OPTIMIZE_CHECK_PROVENANCE_H

#include "optimize/check/address_map.h"
#include "optimize/check/register_use.h"

/* Sets of roots, a bit for each. A root is an incoming register or a symbol. */
typedef struct {
    uint64_t points_into; /* what the value may be an address in */
    uint64_t depends_on;  /* all that went into it */
} PointerOrigin;

#define ROOT_STACK UINT64_C(1)
#define ROOT_NUMBER (UINT64_C(1) << 62) /* it may be a plain number, and as an address point anywhere */
#define ROOT_UNKNOWN (UINT64_C(1) << 63)
enum { REGISTER_ROOTS = 47, SYMBOL_ROOTS = 15 };

typedef struct {
    PointerOrigin origin;
    uint64_t loaded_from; /* the roots whose memory it may hold some bytes of, unchanged */
    uint32_t constant;    /* the preferred word, if is_constant */
    bool is_constant;
} RegisterFact;

/* The code between two cut points. */
typedef struct {
    uint32_t first, end;         /* instructions of the original */
    uint32_t new_first, new_end; /* and of the rewritten program */
    uint32_t next, target;       /* blocks of this function, or NO_INDEX */
    bool is_reached, is_queued;
    LiveSet live_in, live_out;
    RegisterFact facts[REGISTER_COUNT];
} ProofBlock;

struct FunctionProof {
    const AddressMap *map;
    const RegisterUse *use;
    uint32_t index; /* of the function, in both programs */
    const Function *function, *new_function;

    /* Only check_rewritten sets the rest. */
    bool no_alias;
    ProofBlock *blocks;
    uint32_t block_count;
    Immediate symbols[SYMBOL_ROOTS];
    uint32_t symbol_count;
    bool is_compiled;              /* --abi holds, and it is a whole function */
    uint64_t variables, constants; /* roots that are objects of this file, or in .rodata */
    uint64_t partly_stored;        /* the roots through which less than a quadword may be stored */
};

/* Fills each block's facts, and `partly_stored`. */
void find_register_facts(FunctionProof *proof);
PointerOrigin origin_of_symbol(FunctionProof *proof, Immediate immediate);
/* Either may be empty, for an operand that is not there. */
PointerOrigin origin_of_sum(PointerOrigin a, PointerOrigin b);
PointerOrigin origin_of_result(const Instruction *instruction, const PointerOrigin operands[3],
                               PointerOrigin immediate);

/* Whether it copies its first operand. */
bool copies_register(const Instruction *instruction);
/* Works out the preferred word of a result from those of the first two operands. False for other
 * instructions. */
bool fold_constants(const Instruction *instruction, uint32_t a, uint32_t b, uint32_t *result);

#endif
