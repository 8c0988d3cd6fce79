/* The one model of the SPU's pipelines: a state, and a function that issues one instruction.
 * It guesses nothing: its caller says where a branch went and what a hint holds.
 * The rules' names (I1, B3, H4 ...) are those of docs/model.md. */
#ifndef PIPELINE_H
#define PIPELINE_H

#include "instruction.h"
#include "slot.h"

enum {
    DOUBLE_BLOCK = 7,       /* D1 */
    SHORT_MISS = 18,        /* B3 */
    HINT_LEAD = 8,          /* H3, in instructions */
    HINT_STALL_REACH = 31,  /* H4, in instructions */
    HINT_STALL_WORDS = 6,   /* H4 */
    HINT_STALL_CYCLES = 11, /* H4 */
    HINT_RANGE = 256,       /* H5, in instructions */
    LINE_BYTES = 128,       /* F1 */
    FETCH_WINDOW = 10,      /* F2 */
    FETCH_DELAY = 14,       /* F3 */
    CHANNEL_WINDOW = 5,     /* C1 */
    CHANNEL_READ_HOLD = 38, /* C4 */
};

/* This many instructions in line from a hinted target may hang. GCC guards them with two hbrp. */
enum { HANG_RUN = 48, FIRST_PREFETCH_WITHIN = 6, SECOND_PREFETCH_WITHIN = 22 };

typedef struct {
    March march;
    bool classic; /* only rules I and D: no branch is taken, and hints, fetch and channels cost nothing */
} Machine;

/* What only the caller can know of one execution of an instruction. {0} suits all that are not named here. */
typedef struct {
    /* Where a branch goes if it is taken, or the target that a hint holds. With absolute addresses, start the
     * pipeline in section 0 and set only `target.value`. */
    Immediate target;
    bool taken;
    /* A channel instruction cannot issue before this cycle, because of CAUSE_DMA_WAIT or CAUSE_CHANNEL_WAIT.
     */
    int64_t blocked_until;
    Cause blocked_by;
    /* For a load or store: a transfer takes the local store's port in the cycle before this one. */
    int64_t port_free_at;
} Outcome;

typedef struct {
    uint32_t id; /* NO_INDEX: no hint */
    uint32_t branch;
    Immediate target;
    uint64_t serves_from; /* while it is pending: the value of `issued` at which it takes over */
} Hint;

typedef struct {
    int64_t cycle;
    uint32_t channel;
} ChannelAccess;

/* Plain data: copy it to try an alternative. Only the functions below change it. */
typedef struct {
    Machine machine;
    int32_t section;
    uint32_t shift; /* bytes by which the code is imagined to be moved */

    int64_t cycle;   /* the first in which a next instruction could issue by itself */
    uint64_t issued; /* instructions so far */
    uint32_t next_address;
    bool pair_open;     /* I2: the last instruction could share its cycle */
    bool last_is_nop;   /* a nop does not make a cycle count as dual issue */
    int64_t fp6_barred; /* I5: the cycle after the last FP7 instruction */

    Hint active, pending[HINT_LEAD]; /* H1, H3: the oldest first */
    uint32_t pending_count;
    uint32_t stall_hint, stall_address; /* H4: that hint holds the instruction at this address ... */
    int64_t stall_until;                /* ... until this cycle */

    bool redirected;          /* F1: the next instruction is fetched as a branch target */
    uint8_t missing_lines;    /* F3: bit k is set if the kth line after this one is not at hand */
    int64_t request_until;    /* F2: the last request for a line needs the port before this cycle */
    int64_t port_taken_until; /* F2: the port has been taken in every cycle from that request to this one */

    ChannelAccess accesses[CHANNEL_WINDOW]; /* C1: the latest first */

    int64_t ready[REGISTER_COUNT]; /* I1: the first cycle in which each register can be read */
    uint32_t writer[REGISTER_COUNT];
} Pipeline;

/* An idle pipeline at `cycle`, about to run code of `section`. */
void pipeline_init(Pipeline *pipeline, Machine machine, int32_t section, int64_t cycle);

/* Issues an instruction. `id` is what later slots call it: its index, for an instruction of a program.
 * Afterwards pipeline->cycle includes any miss or hold that it causes. */
void pipeline_issue(Pipeline *restrict pipeline, const Instruction *restrict instruction, uint32_t id,
                    const Outcome *restrict outcome, Slot *restrict slot);

/* Goes on in another section, whose first instruction cannot pair with this one's last. */
void pipeline_enter_section(Pipeline *pipeline, int32_t section);
/* From here on, times the code as if it lay `bytes` further on. */
void pipeline_shift_code(Pipeline *pipeline, uint32_t bytes);
/* Makes a hint active as if it had run long ago. */
void pipeline_assume_hint(Pipeline *pipeline, uint32_t id, uint32_t branch, Immediate target);
void pipeline_clear_hints(Pipeline *pipeline);
/* Says that a register can be read `cycles` from now, as if an earlier instruction were still writing it. */
void pipeline_assume_latency(Pipeline *pipeline, unsigned reg, int32_t cycles);

/* The cycles from now until a register can be read; 0 if it is ready. */
int32_t pipeline_latency_left(const Pipeline *pipeline, unsigned reg);
/* The hint that would serve this instruction if it came next, or null. */
const Hint *pipeline_serving_hint(const Pipeline *pipeline, const Instruction *instruction);
/* Whether two states would time all further code alike, each from its own cycle. */
bool pipeline_equivalent(const Pipeline *a, const Pipeline *b);

/* The cycles for which an instruction keeps all others from issuing, its own included. */
unsigned machine_issue_cycles(Machine machine, const Opcode *opcode);
/* Whether it holds issue for CHANNEL_READ_HOLD cycles more. */
bool is_slow_channel_read(const Instruction *instruction);

#endif
