/* The one model of the SPU's pipelines: a state, and a function that issues one instruction.
 * The rules' names (I1, B3, H4 ...) are those of docs/model.md. */
#ifndef PIPELINE_H
#define PIPELINE_H

#include "instruction.h"
#include "slot.h"

enum {
    LINE_BYTES = 128,
    HINT_LEAD = 8,         /* H3: a hint serves from this many instructions after it */
    HINT_STALL_REACH = 31, /* H4 */
    HINT_STALL_WORDS = 6,
    HINT_STALL_CYCLES = 11,
    HINT_RANGE = 256,   /* H5, in instructions */
    FETCH_WINDOW = 10,  /* F2 */
    FETCH_DELAY = 14,   /* F3 */
    CHANNEL_WINDOW = 5, /* C1 */
    DOUBLE_BLOCK = 7,   /* D1 */
};

/* This many instructions in line from a hinted target may hang. GCC guards them with two hbrp. */
enum { HANG_RUN = 48, FIRST_PREFETCH_WITHIN = 6, SECOND_PREFETCH_WITHIN = 22 };

typedef struct {
    March march;
    bool classic; /* only rules I and D: no branch is taken, and hints, fetch and channels cost nothing */
} Machine;

/* Which way a branch goes. Other instructions take NOT_TAKEN. */
typedef struct {
    bool taken;
    bool target_known; /* for an indirect branch: `target` is where it goes, in its own section */
    uint32_t target;
} Outcome;

#define NOT_TAKEN ((Outcome){0})
#define TAKEN ((Outcome){.taken = true})

typedef struct {
    uint32_t id; /* NO_INDEX: no hint */
    uint32_t branch;
    Immediate target;
    bool in_register;
    uint32_t serves_from; /* while it is pending: the value of `issued` at which it takes over */
} Hint;

/* Plain data: copy it to try an alternative. */
typedef struct {
    Machine machine;
    int32_t section;
    uint32_t shift; /* bytes by which the code is imagined to be moved */

    int32_t cycle;   /* the first in which a next instruction could issue by itself */
    uint32_t issued; /* instructions so far */
    uint32_t next_address;
    bool pair_open, pair_is_nop; /* the last instruction could share its cycle; it is a nop */
    int32_t fp6_barred;          /* I5 */

    Hint active, pending[HINT_LEAD];
    uint32_t pending_count;
    uint32_t stall_address, stall_hint; /* H4 */
    int32_t stall_until;

    bool redirected;                         /* the next instruction is fetched as a branch target */
    uint8_t missing_lines;                   /* bit k: the kth line after this one is not at hand */
    int32_t port_taken_until, request_until; /* F2 */

    struct {
        int32_t cycle;
        uint32_t channel;
    } accesses[CHANNEL_WINDOW]; /* the latest first */

    int32_t ready[REGISTER_COUNT + 1];
    uint32_t writer[REGISTER_COUNT + 1];
} Pipeline;

/* An idle pipeline at `cycle`, about to run code of `section`. */
void pipeline_init(Pipeline *pipeline, Machine machine, int32_t section, int32_t cycle);

/* Goes on in another section, whose first instruction cannot pair with this one's last. */
void pipeline_enter_section(Pipeline *pipeline, int32_t section);

/* Issues an instruction. `id` is what later slots call it: its index, for an instruction of a program.
 * Afterwards pipeline->cycle includes any miss or block that it causes. */
void pipeline_issue(Pipeline *restrict pipeline, const Instruction *restrict instruction, uint32_t id,
                    Outcome outcome, Slot *restrict slot);

/* Makes a hint active as if it had run long ago. */
void pipeline_assume_hint(Pipeline *pipeline, const Instruction *hint, uint32_t id);

/* The id of the hint that would serve this instruction if it came next, or NO_INDEX. */
uint32_t pipeline_serving_hint(const Pipeline *pipeline, const Instruction *instruction);

/* The cycles, beyond its own, that this branch would lose if it came next and went that way. */
unsigned pipeline_miss(const Pipeline *pipeline, const Instruction *branch, Outcome outcome);

/* Whether a branch is taken as a rule: it is unconditional, backward or hinted. */
bool pipeline_likely_taken(const Pipeline *pipeline, const Instruction *branch);

/* Whether two states would time all further code alike, each from its own cycle. */
bool pipeline_equivalent(const Pipeline *a, const Pipeline *b);

/* The cycles for which an instruction keeps all others from issuing, its own included. */
unsigned machine_issue_cycles(Machine machine, const Opcode *opcode);

#endif
