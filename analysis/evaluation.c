/* Works out values from what is known of a function's arguments and its loops' iterations. */
#include "evaluation.h"

#include <stdlib.h>

#include "fold.h"
#include "static_data.h"
#include "tracker_private.h"

enum {
    MAX_STEPS = 300,          /* definitions that one question may visit */
    MAX_SMALL_MASK = 0xfe,    /* it picks bits, of which one typical value says little */
    MAX_GUESSED_MASK = 0xffff /* a wider one aligns a number, and does not bound it */
};

typedef struct {
    const Evaluation *known;
    ValueTracker *tracker;
    uint32_t loop; /* the one whose steps are asked for, or NO_INDEX */
    /* The phis of this loop and later ones stand for themselves, while its step is found. */
    uint32_t unpinned;
    uint32_t block; /* where the value is used */
    unsigned *steps_left;
} Question;

typedef struct {
    ValueCourse course;
    Affine start;
    uint32_t step;
} Answer;

static const Answer from_data = {.course = VALUE_FROM_DATA};

static Answer answer(Question question, Affine value);

static Answer followed(Affine start, uint32_t step)
{
    return start.base == NO_INDEX ? from_data : (Answer){VALUE_FOLLOWED, start, step};
}

static Answer number(uint32_t value)
{
    return followed((Affine){NO_BASE, value}, 0);
}

static bool is_number(Answer a)
{
    return a.course == VALUE_FOLLOWED && a.start.base == NO_BASE && !a.step;
}

static Answer worse(Answer a, Answer b)
{
    return a.course > b.course ? a : b;
}

static Answer sum(Question question, Answer a, Answer b)
{
    return a.course || b.course ? worse(a, b)
                                : followed(affine_add(question.tracker, a.start, b.start), a.step + b.step);
}

static Answer difference(Answer a, Answer b)
{
    if (a.course || b.course)
        return worse(a, b);
    if (b.start.base != NO_BASE && b.start.base != a.start.base)
        return (Answer){.course = VALUE_STEPS_BY_ANY};
    return followed(
        (Affine){b.start.base == NO_BASE ? a.start.base : NO_BASE, a.start.offset - b.start.offset},
        a.step - b.step);
}

/* Instructions */

static Answer operand(Question question, uint32_t index, unsigned k)
{
    const Instruction *instruction = &question.tracker->ssa.flow->instructions[index];
    if (instruction->reads[k] == NO_REGISTER)
        return number((uint32_t)instruction->immediate.value);
    return answer(question, tracker_operand(question.tracker, index, k));
}

/* ilhu x@h and iohl x@l. */
static Answer address_in_halves(Question question, uint32_t index)
{
    const Instruction *low = &question.tracker->ssa.flow->instructions[index];
    if (!instruction_is(low, OP_IOHL))
        return from_data;
    const Instruction *high =
        ssa_instruction(&question.tracker->ssa, ssa_operand(&question.tracker->ssa, index, 0));
    return high && instruction_is(high, OP_ILHU) && immediate_equal(high->immediate, low->immediate)
               ? followed(affine_of_address(question.tracker, low), 0)
               : from_data;
}

/* A variable is guessed to hold what it starts with, unless that is 0. `shift` says which bytes of the
 * quadword are meant. */
static Answer of_load(Question question, uint32_t index, Answer shift)
{
    if (!question.known->may_guess || shift.course || shift.step)
        return from_data;
    Answer place = answer(question, tracker_address(question.tracker, index));
    Immediate address;
    if (place.course || place.step || !tracker_immediate(question.tracker, place.start, &address))
        return from_data;
    address.value = (address.value & -QUADWORD_BYTES) | (int32_t)(shift.start.offset % QUADWORD_BYTES);
    uint32_t word = initial_word(question.tracker->ssa.flow->program, address);
    return word ? number(word) : from_data;
}

/* A scalar is a load, rotated by its address. */
static Answer of_rotation(Question question, uint32_t index)
{
    Ssa *ssa = &question.tracker->ssa;
    const Instruction *load =
        question.known->may_guess ? ssa_instruction(ssa, ssa_operand(ssa, index, 0)) : NULL;
    if (!load || load->opcode->kind != KIND_LOAD)
        return from_data;
    Answer shift = operand(question, index, 1);
    return tracker_immediate(question.tracker, shift.start, &(Immediate){0})
               ? of_load(question, (uint32_t)(load - ssa->flow->instructions), shift)
               : from_data;
}

static Answer of_arithmetic(Question question, uint32_t index)
{
    const Instruction *instruction = &question.tracker->ssa.flow->instructions[index];
    OpcodeId id = instruction->opcode->id;
    if (!fold(id, 0, 0).is_known)
        return from_data;
    IterationUse *use = question.known->use;
    uint32_t reads = use->reads;
    Answer a = operand(question, index, 0);
    bool a_moves = use->reads != reads;
    reads = use->reads;
    Answer b = operand(question, index, 1);
    bool b_moves = use->reads != reads, is_product = instruction->opcode->unit == UNIT_FP7;
    use->is_uneven |= is_product ? a_moves && b_moves
                                 : (a_moves || b_moves) && !instruction_has(instruction, OPCODE_COMPARE);
    if (a.course == VALUE_SHIFTS && (id == OP_ROTMI || id == OP_ROTMAI || id == OP_ROTQMBII))
        return a;
    bool is_mask = question.known->may_guess && (id == OP_AND || id == OP_ANDI) && is_number(b);
    if (is_mask && b.start.offset <= (is_number(a) ? MAX_SMALL_MASK : MAX_GUESSED_MASK))
        return number(b.start.offset / 2);
    if (is_number(a) && is_number(b))
        return number(fold(id, a.start.offset, b.start.offset).word);
    /* Two addresses in one object compare as their distance does, since they do not wrap. */
    Answer distance = difference(a, b);
    if (instruction_has(instruction, OPCODE_COMPARE) && is_number(distance) && !a.step)
        return number(fold(id == OP_CLGT ? OP_CGT : id, distance.start.offset, 0).word);
    return from_data;
}

static Answer of_instruction(Question question, uint32_t index)
{
    const Instruction *instruction = &question.tracker->ssa.flow->instructions[index];
    OpcodeId id = instruction->opcode->id;
    if (instruction->opcode->kind == KIND_LOAD)
        return of_load(question, index, number(0));
    if (instruction->immediate.section != SECTION_CONSTANT)
        return address_in_halves(question, index);
    if (id == OP_ROTQBY || id == OP_ROTQBYI)
        return of_rotation(question, index);
    if (id == OP_SF || id == OP_SFI)
        return difference(operand(question, index, 1), operand(question, index, 0));
    if (id == OP_SELB) {
        uint32_t reads = question.known->use->reads;
        Answer mask = operand(question, index, 2);
        question.known->use->is_uneven |= question.known->use->reads != reads;
        bool chooses = is_number(mask) && (mask.start.offset == 0 || mask.start.offset == UINT32_MAX);
        return chooses ? operand(question, index, mask.start.offset != 0) : from_data;
    }
    return of_arithmetic(question, index);
}

/* Phis */

/* What a phi gets on all its back edges, or on all its other edges. */
static Answer merge(Question question, Definition phi, bool on_back_edges)
{
    Ssa *ssa = &question.tracker->ssa;
    Answer first = from_data;
    int64_t count = 0, excess = 0;
    for (uint32_t p = 0; p < phi.input_count; p++) {
        uint32_t input = ssa_phi_input(ssa, phi, p, on_back_edges);
        if (input == NO_INDEX)
            continue;
        Answer next = answer(question, affine_of_definition(question.tracker, input));
        if (!count++)
            first = next;
        if (next.course)
            return next;
        if (next.start.base != first.start.base || next.step != first.step ||
            (next.start.offset != first.start.offset && !question.known->may_guess))
            return (Answer){.course = VALUE_STEPS_BY_ANY};
        excess += (int32_t)(next.start.offset - first.start.offset);
    }
    first.start.offset += (uint32_t)(count ? excess / count : 0);
    return first;
}

/* The bits by which `next` is `self` shifted left, or right if negative; else 0. */
static int32_t shift_of(const Question question, Affine next, Affine self)
{
    AffineBase base = tracker_base(question.tracker, next.base);
    if (next.base == NO_BASE || next.offset)
        return 0;
    if (base.kind == BASE_SHIFT || base.kind == BASE_SUM)
        return base.left != self.base    ? 0
               : base.kind == BASE_SHIFT ? (int32_t)base.right
                                         : base.right == self.base;
    const Instruction *shift = tracker_base_instruction(question.tracker, next);
    if (!shift || (!instruction_is(shift, OP_ROTMI) && !instruction_is(shift, OP_ROTMAI) &&
                   !instruction_is(shift, OP_ROTQMBII)))
        return 0;
    int32_t bits = -shift->immediate.value & (instruction_is(shift, OP_ROTQMBII) ? 7 : 63);
    Affine shifted =
        tracker_operand(question.tracker, (uint32_t)(shift - question.tracker->ssa.flow->instructions), 0);
    return shifted.base == self.base && !shifted.offset ? -bits : 0;
}

/* A counter that doubles or halves, in one iteration. */
static Answer shifted_by(Answer start, int64_t bits)
{
    if (!is_number(start) || start.start.offset >> 31)
        return from_data;
    if (bits < -31 || bits > 31)
        return number(0);
    return number(bits < 0 ? start.start.offset >> -bits : start.start.offset << bits);
}

/* After a loop that only a counter's meeting its limit ends, that counter is at the limit. */
static Answer at_limit(Question question, uint32_t loop, Affine self)
{
    ValueTracker *tracker = question.tracker;
    const Flow *flow = tracker->ssa.flow;
    if (flow->loops[loop].member_count > MAX_STEPS)
        return from_data;
    uint32_t exits = 0, last = 0;
    bool exits_if_nonzero = false;
    for (uint32_t m = 0; m < flow->loops[loop].member_count; m++) {
        const Block *block = &flow->blocks[flow->members[flow->loops[loop].first_member + m]];
        for (uint32_t e = 0; e < block->edge_count; e++) {
            if (flow_loop_holds(flow, loop, block->edges[e].to))
                continue;
            exits++;
            last = block_last(block);
            exits_if_nonzero =
                block->edges[e].taken == instruction_has(&flow->instructions[last], OPCODE_ON_NONZERO);
        }
    }
    if (exits != 1 || flow->instructions[last].opcode->kind != KIND_COND || !exits_if_nonzero)
        return from_data;
    Affine tested = tracker_operand(tracker, last, 0);
    const Instruction *compare = tested.offset ? NULL : tracker_base_instruction(tracker, tested);
    if (!compare || (!instruction_is(compare, OP_CEQ) && !instruction_is(compare, OP_CEQI)) ||
        compare->immediate.section != SECTION_CONSTANT)
        return from_data;
    for (unsigned k = 0; k < 2; k++) {
        Affine counter = tracker_operand(tracker, (uint32_t)(compare - flow->instructions), k);
        Affine limit = tracker_operand(tracker, (uint32_t)(compare - flow->instructions), !k);
        limit.offset += (uint32_t)compare->immediate.value - counter.offset;
        Induction induction;
        if (counter.base == self.base && tracker_induction(tracker, loop, limit, &induction) &&
            !induction.step)
            return answer(question, limit);
    }
    return from_data;
}

static bool is_reached_by_steps(Question question, Affine value, Affine self);

static bool inputs_are_reached_by_steps(Question question, Definition phi, bool on_back_edges, Affine self)
{
    Ssa *ssa = &question.tracker->ssa;
    for (uint32_t p = 0; p < phi.input_count; p++) {
        uint32_t input = ssa_phi_input(ssa, phi, p, on_back_edges);
        if (input != NO_INDEX &&
            !is_reached_by_steps(question, affine_of_definition(question.tracker, input), self))
            return false;
    }
    return true;
}

/* Whether a value is `self` plus something, on every path. The limits of a bisection are not. */
static bool is_reached_by_steps(Question question, Affine value, Affine self)
{
    ValueTracker *tracker = question.tracker;
    AffineBase base = tracker_base(tracker, value.base);
    if (value.base == self.base || value.base == NO_BASE || !*question.steps_left)
        return value.base == self.base;
    --*question.steps_left;
    if (base.kind == BASE_SUM)
        return is_reached_by_steps(question, (Affine){base.left, 0}, self) !=
               is_reached_by_steps(question, (Affine){base.right, 0}, self);
    if (base.kind != BASE_DEFINITION)
        return false;
    Definition made = ssa_definition(&tracker->ssa, base.left);
    if (made.kind == DEFINED_BY_PHI)
        return inputs_are_reached_by_steps(question, made, false, self);
    const Instruction *instruction = tracker_base_instruction(tracker, value);
    bool selects = instruction && instruction_is(instruction, OP_SELB);
    return (selects || (instruction && instruction_is(instruction, OP_SF))) &&
           is_reached_by_steps(question, tracker_operand(tracker, made.instruction, 1), self) &&
           (!selects || is_reached_by_steps(question, tracker_operand(tracker, made.instruction, 0), self));
}

/* A header's phi in one iteration of its loop, or as it steps through all of them. */
static Answer in_iteration(Question question, Definition phi, Affine self, int64_t iteration)
{
    const Flow *flow = question.tracker->ssa.flow;
    uint32_t loop = flow->blocks[phi.block].loop;
    if (flow->loops[loop].has_side_entry)
        return from_data;
    question.block = phi.block;
    question.loop = loop == question.loop ? NO_INDEX : question.loop;
    Answer start = merge(question, phi, false);
    if (start.course && question.loop != NO_INDEX && flow_loop_holds(flow, question.loop, phi.block))
        return start;
    if (start.course)
        start = followed(self, 0);
    question.loop = NO_INDEX;
    question.unpinned = MINIMUM(question.unpinned, loop);
    Answer next = merge(question, phi, true);
    if (!next.course && next.start.base == self.base)
        return iteration == ANY_ITERATION
                   ? followed(start.start, next.start.offset)
                   : sum(question, start, number((uint32_t)iteration * next.start.offset));
    int32_t bits = next.course ? 0 : shift_of(question, next.start, self);
    if (bits)
        return iteration == ANY_ITERATION ? (Answer){VALUE_SHIFTS, .step = (uint32_t)abs(bits)}
                                          : shifted_by(start, iteration * bits);
    return (Answer){.course = inputs_are_reached_by_steps(question, phi, true, self) ? VALUE_STEPS_BY_ANY
                                                                                     : VALUE_FROM_DATA};
}

static Answer after_loop(Question question, Definition phi, Affine self)
{
    uint32_t loop = question.tracker->ssa.flow->blocks[phi.block].loop;
    Answer limit = at_limit(question, loop, self);
    LoopEnd *end = question.known->ends ? &question.known->ends[loop] : NULL;
    if (!limit.course || !end)
        return limit;
    /* A guess is good enough only for a loop around it, whose total it hardly changes. */
    uint32_t asking = MINIMUM(question.loop, question.unpinned);
    bool is_inner = asking != NO_INDEX && flow_loop_holds(question.tracker->ssa.flow, asking, phi.block);
    end->was_missed |= !end->trips;
    if (!end->trips || (!end->is_exact && !(question.known->may_guess && is_inner)))
        return from_data;
    return in_iteration(question, phi, self, (int64_t)end->trips - 1);
}

static Answer of_header(Question question, Definition phi, Affine self)
{
    const Flow *flow = question.tracker->ssa.flow;
    uint32_t loop = flow->blocks[phi.block].loop;
    if (!flow_loop_holds(flow, loop, question.block))
        return after_loop(question, phi, self);
    const int64_t *iterations = question.known->iterations;
    int64_t iteration = iterations && loop < question.unpinned ? iterations[loop] : ANY_ITERATION;
    question.known->use->reads += iteration != ANY_ITERATION;
    if (loop == question.loop || iteration != ANY_ITERATION)
        return in_iteration(question, phi, self, iteration);
    /* The counter of an inner loop may end the outer one too. */
    bool is_inner = question.loop != NO_INDEX && flow_loop_holds(flow, question.loop, phi.block);
    return is_inner && inputs_are_reached_by_steps(question, phi, true, self)
               ? (Answer){.course = VALUE_STEPS_BY_ANY}
               : from_data;
}

/* Values */

static Answer of_argument(Question question, Definition entry)
{
    unsigned position = entry.reg - (unsigned)FIRST_ARGUMENT_REGISTER;
    if (!question.known->arguments || entry.block || position >= KNOWN_ARGUMENTS)
        return from_data;
    Argument argument = question.known->arguments->items[position];
    if (!argument.kind || (argument.kind == ARGUMENT_TYPICAL && !question.known->may_guess))
        return from_data;
    Answer value = followed(affine_of_immediate(question.tracker, argument.value), 0);
    if (argument.anchor == NO_REGISTER)
        return value;
    uint32_t anchor = ssa_on_entry(&question.tracker->ssa, (uint8_t)argument.anchor);
    return sum(question, answer(question, affine_of_definition(question.tracker, anchor)), value);
}

static Answer of_definition(Question question, uint32_t definition, Affine self)
{
    const Flow *flow = question.tracker->ssa.flow;
    Definition made = ssa_definition(&question.tracker->ssa, definition);
    bool is_inside = question.loop != NO_INDEX && made.kind != DEFINED_ON_ENTRY &&
                     flow_loop_holds(flow, question.loop, made.block);
    Answer found = from_data;
    if (*question.steps_left) {
        --*question.steps_left;
        bool is_header = made.kind == DEFINED_BY_PHI && flow_is_header(flow, made.block);
        question.block = is_header ? question.block : made.block;
        if (made.kind == DEFINED_ON_ENTRY)
            found = of_argument(question, made);
        else if (made.kind == DEFINED_BY_INSTRUCTION)
            found = of_instruction(question, made.instruction);
        else if (made.kind == DEFINED_BY_PHI)
            found = is_header ? of_header(question, made, self) : merge(question, made, false);
    }
    /* What the loop does not change stands for itself. */
    return found.course && !is_inside ? followed(self, 0) : found;
}

static Answer answer(Question question, Affine value)
{
    AffineBase base = tracker_base(question.tracker, value.base);
    if (value.base == NO_BASE || base.kind == BASE_SYMBOL)
        return followed(value, 0);
    Answer found;
    if (base.kind == BASE_DEFINITION) {
        found = of_definition(question, base.left, (Affine){value.base, 0});
    } else {
        found = answer(question, (Affine){base.left, 0});
        if (base.kind == BASE_SUM)
            found = sum(question, found, answer(question, (Affine){base.right, 0}));
        else if (!found.course)
            found =
                followed(affine_shift(question.tracker, found.start, base.right), found.step << base.right);
    }
    found.start.offset += value.offset;
    return found;
}

ValueCourse evaluate(const Evaluation *evaluation, uint32_t loop, uint32_t use, Affine value,
                     Induction *induction)
{
    unsigned steps_left = MAX_STEPS;
    Answer found = answer((Question){evaluation, evaluation->tracker, loop, NO_INDEX,
                                     flow_block_of(evaluation->tracker->ssa.flow, use), &steps_left},
                          value);
    *induction = (Induction){found.course ? value : found.start, found.step};
    return loop == NO_INDEX ? VALUE_FOLLOWED : found.course;
}

bool evaluate_branch(const Evaluation *evaluation, uint32_t branch, bool *is_taken)
{
    const Instruction *instruction = &evaluation->tracker->ssa.flow->instructions[branch];
    Induction tested;
    evaluate(evaluation, NO_INDEX, branch, tracker_operand(evaluation->tracker, branch, 0), &tested);
    bool on_halfword = instruction_has(instruction, OPCODE_ON_HALFWORD);
    Immediate value;
    bool is_known = tracker_immediate(evaluation->tracker, tested.start, &value);
    /* An object does not lie at address 0. */
    bool is_object =
        is_known && !on_halfword && room_in_object(evaluation->tracker->ssa.flow->program, value).after;
    bool is_number = tested.start.base == NO_BASE;
    bool is_nonzero = !is_number || (tested.start.offset & (on_halfword ? 0xffff : UINT32_MAX));
    *is_taken = is_nonzero == instruction_has(instruction, OPCODE_ON_NONZERO);
    return is_number || is_object;
}
