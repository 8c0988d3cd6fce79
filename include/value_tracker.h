/* What the preferred word of each register holds, as a base plus a constant, and how that steps in a loop.
 * Values are worked out when they are asked for. */
#ifndef VALUE_TRACKER_H
#define VALUE_TRACKER_H

#include "ssa.h"

typedef enum {
    BASE_DEFINITION, /* `left` is a definition whose value is not known */
    BASE_SYMBOL,     /* `left` is a section; `right` is the symbol if that is external or loose */
    BASE_SUM,        /* of the bases `left` and `right` */
    BASE_SHIFT,      /* the base `left`, shifted left by `right` bits */
} BaseKind;

typedef struct {
    uint32_t kind; /* BaseKind */
    uint32_t left, right;
} AffineBase;

/* base + offset, modulo 2^32. Equal bases have equal indexes, and a constant has NO_BASE. */
typedef struct {
    uint32_t base, offset;
} Affine;

enum { NO_BASE = 0 };

/* In iteration k of a loop, counted from 0, a value is start + k * step. An invariant has the step 0. */
typedef struct {
    Affine start;
    uint32_t step;
} Induction;

typedef struct {
    AffineBase key;
    uint32_t terms; /* the definitions and symbols in it */
} TrackedBase;

typedef struct {
    Ssa ssa;
    VECTOR(TrackedBase) bases;
    struct BaseEntry *base_table; /* finds those that can be made more than once */
    VECTOR(Affine) values;        /* by definition; the base is NO_INDEX until it is worked out */
    unsigned depth;
} ValueTracker;

void tracker_init(ValueTracker *tracker, const Flow *flow, SsaOptions options);
void tracker_free(ValueTracker *tracker);

/* What an instruction's reads[operand] holds; the constant 0 if it has no such operand. */
Affine tracker_operand(ValueTracker *tracker, uint32_t instruction, unsigned operand);
/* The address of a load or store, before its low four bits are dropped. */
Affine tracker_address(ValueTracker *tracker, uint32_t access);
/* What a base other than NO_BASE is made of. */
AffineBase tracker_base(const ValueTracker *tracker, uint32_t base);
/* Whether a value is a number or a symbol's address, and which. Equal values give equal bytes. */
bool tracker_immediate(const ValueTracker *tracker, Affine value, Immediate *immediate);
/* The instruction whose unknown result is a value's base, or null. */
const Instruction *tracker_base_instruction(const ValueTracker *tracker, Affine value);

/* Whether a value that is used in a loop steps by a constant there. The loop must have no side entry. */
bool tracker_induction(ValueTracker *tracker, uint32_t loop, Affine value, Induction *induction);

#endif
