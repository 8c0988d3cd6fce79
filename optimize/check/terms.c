/* Symbolic execution. An instruction is a function of its operands that the checker does not interpret; it
 * knows only that `ori x,y,0` copies, and how addresses add up. The term of an access holds every earlier
 * effect that it must not pass, so two runs that order such a pair differently have different terms. */
#include <stdlib.h>
#include <string.h>

#include "optimize/check/proof.h"

/* Operations that are no instruction. That of an instruction is its bare word, which is far higher. */
enum { NOTHING, UNKNOWN, PLACE, SUM, SHIFT, ADDRESS, LIST, CHARACTER };
enum { ACCESS_LOAD, ACCESS_STORE, ACCESS_CHANNEL, ACCESS_STATUS, ACCESS_FLOAT, ACCESS_NONE };
enum { QUADWORD = 16, FIRST_TABLE_SIZE = 1024, WORD_COPY = 0x04000000 };

static uint32_t *slot_of(const Algebra *algebra, const Shape *shape)
{
    uint64_t hash = shape->operation;
    for (size_t i = 0; i < COUNT_OF(shape->arguments); i++)
        hash = (hash ^ hash >> 29) * UINT64_C(0x9e3779b97f4a7c15) + shape->arguments[i];
    for (uint32_t at = (uint32_t)(hash * UINT64_C(0x9e3779b97f4a7c15) >> 32);; at++) {
        uint32_t *slot = &algebra->table[at & (algebra->table_size - 1)];
        if (!*slot || !memcmp(&algebra->terms.items[*slot].shape, shape, sizeof *shape))
            return slot;
    }
}

static uint32_t intern(Algebra *algebra, Shape shape, Descent descent)
{
    if (algebra->terms.count * 2 >= algebra->table_size) {
        free(algebra->table);
        algebra->table_size = algebra->table_size ? algebra->table_size * 4 : FIRST_TABLE_SIZE;
        algebra->table = alloc_zeroed(algebra->table_size, sizeof *algebra->table);
        for (uint32_t i = 1; i < algebra->terms.count; i++)
            *slot_of(algebra, &algebra->terms.items[i].shape) = i;
    }
    uint32_t *slot = slot_of(algebra, &shape);
    if (!*slot) {
        *slot = algebra->terms.count;
        VECTOR_PUSH(algebra->terms, (Term){shape, *slot, 0, descent});
    }
    return *slot;
}

static uint32_t pair_of(Algebra *algebra, uint32_t operation, uint32_t a, uint32_t b)
{
    return intern(algebra, (Shape){operation, {a, b}}, (Descent){0, 0});
}

static uint32_t with_linear_form(Algebra *algebra, uint32_t term, uint32_t base, uint32_t offset)
{
    algebra->terms.items[term].base = base;
    algebra->terms.items[term].offset = offset;
    return term;
}

/* Nothing for a constant, which is part of the word. */
static uint32_t symbol_term(Algebra *algebra, const Program *program, const Instruction *instruction)
{
    const Places *places = algebra->subject->places;
    Immediate written = instruction->immediate;
    if (written.section == SECTION_CONSTANT)
        return NOTHING;
    Immediate place =
        program == places->before ? place_of_old(places, written) : place_of_new(places, written);
    uint32_t area = pair_of(algebra, PLACE, (uint32_t)place.section, 0);
    if (place.section == SECTION_EXTERNAL)
        for (const char *name = program->symbols.items[written.symbol].name; *name; name++)
            area = pair_of(algebra, CHARACTER, area, (unsigned char)*name);
    uint32_t half = instruction->flags & (INSTRUCTION_HIGH_HALF | INSTRUCTION_LOW_HALF);
    uint32_t term = intern(algebra, (Shape){PLACE, {area, (uint32_t)place.value, half, 1}},
                           descent_of_symbol(algebra->subject, program, written));
    return half ? term : with_linear_form(algebra, term, area, (uint32_t)place.value);
}

static bool is_status_access(const Opcode *opcode)
{
    return !strncmp(opcode->mnemonic, "fscr", 4) || (opcode->unit == UNIT_SPR && opcode->kind == KIND_PLAIN);
}

void algebra_init(Algebra *algebra, Subject *subject, const Stretch *stretch)
{
    *algebra = (Algebra){.subject = subject};
    VECTOR_PUSH(algebra->terms, (Term){.shape.operation = NOTHING});
    const Program *before = subject->places->before;
    for (uint32_t i = stretch->first; i < stretch->end; i++) {
        const Instruction *instruction = &before->instructions.items[i];
        algebra->watches_flags |= is_status_access(instruction->opcode);
        /* A term keeps the descent that it is first made with, and only the original's symbols have one. */
        if (!hands_over(instruction) && instruction->opcode->kind != KIND_HINT)
            symbol_term(algebra, before, instruction);
    }
}

void algebra_free(Algebra *algebra)
{
    free(algebra->terms.items);
    free(algebra->table);
}

uint32_t algebra_unknown(Algebra *algebra)
{
    VECTOR_PUSH(algebra->terms, (Term){.shape = {UNKNOWN, {++algebra->unknowns}}, .descent = {ANYWHERE, 0}});
    uint32_t term = algebra->terms.count - 1;
    return algebra->terms.items[term].base = term;
}

State state_at(Algebra *algebra, const Stretch *stretch)
{
    State state = {0};
    for (size_t r = 0; r < REGISTER_COUNT; r++) {
        state.registers[r] = algebra_unknown(algebra);
        Term *term = &algebra->terms.items[state.registers[r]];
        if (stretch->is_reached)
            term->descent = stretch->facts[r].descent;
        if (stretch->facts[r].is_constant) {
            term->base = NOTHING;
            term->offset = stretch->facts[r].constant;
        }
    }
    return state;
}

State state_copy(const State *state)
{
    State copy = {0};
    memcpy(copy.registers, state->registers, sizeof copy.registers);
    for (uint32_t i = 0; i < state->effects.count; i++)
        VECTOR_PUSH(copy.effects, state->effects.items[i]);
    return copy;
}

State state_like(Algebra *algebra, const State *old, const bool live[REGISTER_COUNT])
{
    State state = state_copy(old);
    for (size_t r = 0; r < REGISTER_COUNT; r++)
        if (!live[r])
            state.registers[r] = algebra_unknown(algebra);
    return state;
}

void state_free(State *state)
{
    free(state->effects.items);
}

bool same_effects(const State *a, const State *b)
{
    bool same = a->effects.count == b->effects.count;
    for (uint32_t i = 0; same && i < a->effects.count; i++)
        same = a->effects.items[i].term == b->effects.items[i].term;
    return same;
}

const char *state_difference(const State *old, const State *new, const bool live[REGISTER_COUNT])
{
    if (!same_effects(old, new))
        return "the stores or the order of effects differ";
    for (size_t r = 0; r < REGISTER_COUNT; r++)
        if (live[r] && old->registers[r] != new->registers[r])
            return "a register's value differs";
    return NULL;
}

/* Operands */

uint32_t bare_word(const Instruction *instruction, bool keep_constants)
{
    uint32_t word = instruction->word;
    for (size_t i = 0; i < MAX_OPERANDS && instruction->opcode->operands[i]; i++) {
        OperandKind kind = instruction->opcode->operands[i];
        bool is_constant = kind == OPERAND_CH || kind == OPERAND_SPR ||
                           (kind >= OPERAND_S3 && kind != OPERAND_REL18 && kind < OPERAND_BRINST &&
                            instruction->immediate.section == SECTION_CONSTANT);
        if (!is_constant || !keep_constants)
            word &= ~operand_mask(kind);
    }
    return word;
}

static uint32_t add_bases(Algebra *algebra, uint32_t a, uint32_t b)
{
    return !a || !b ? a + b : pair_of(algebra, SUM, a < b ? a : b, a < b ? b : a);
}

static uint32_t address_term(Algebra *algebra, const Instruction *instruction, const uint32_t *operands,
                             uint32_t symbol)
{
    Term a = algebra->terms.items[operands[0]], b = algebra->terms.items[operands[1] ? operands[1] : symbol];
    OperandKind form = instruction->opcode->operands[1];
    if (form == OPERAND_S14 && symbol) { /* the field drops the symbol's low bits */
        b.base = symbol;
        b.offset = 0;
    } else if (form != OPERAND_RA && !symbol) {
        b.offset = form == OPERAND_S14 ? (uint32_t)operand_decode(form, instruction->word)
                                       : (uint32_t)instruction->immediate.value;
    }
    Descent descent = {a.descent.points_into | b.descent.points_into,
                       a.descent.depends_on | b.descent.depends_on};
    uint32_t base = add_bases(algebra, a.base, b.base);
    return intern(algebra, (Shape){ADDRESS, {base, (a.offset + b.offset) % LOCAL_STORE_SIZE}}, descent);
}

/* Effects */

static bool may_overlap(const Algebra *algebra, uint32_t first, uint32_t second)
{
    const Term *a = &algebra->terms.items[first], *b = &algebra->terms.items[second];
    if (a->shape.arguments[0] == b->shape.arguments[0]) {
        uint32_t apart = (a->shape.arguments[1] - b->shape.arguments[1]) % LOCAL_STORE_SIZE;
        return apart < QUADWORD || apart > LOCAL_STORE_SIZE - QUADWORD;
    }
    Descent x = a->descent, y = b->descent;
    return !algebra->subject->promises.no_alias || !x.points_into || !y.points_into ||
           ((x.points_into | y.points_into) & ANYWHERE) || (x.points_into & y.depends_on) ||
           (y.points_into & x.depends_on);
}

static bool must_follow(const Algebra *algebra, Effect later, Effect earlier)
{
    if (later.kind == ACCESS_FLOAT || earlier.kind == ACCESS_FLOAT)
        return later.kind == ACCESS_STATUS || earlier.kind == ACCESS_STATUS;
    if (later.kind > ACCESS_STORE || earlier.kind > ACCESS_STORE)
        return true;
    return may_overlap(algebra, later.address, earlier.address);
}

static uint32_t history_of(Algebra *algebra, const State *state, Effect effect)
{
    uint32_t history = NOTHING;
    for (uint32_t i = 0; i < state->effects.count; i++)
        if (must_follow(algebra, effect, state->effects.items[i]))
            history = pair_of(algebra, LIST, history, state->effects.items[i].term);
    return history;
}

static void record(State *state, Effect effect)
{
    VECTOR_PUSH(state->effects, effect);
    Effect *effects = state->effects.items;
    uint32_t at = state->effects.count - 1;
    for (; at && effects[at - 1].term > effect.term; at--)
        effects[at] = effects[at - 1];
    effects[at] = effect;
}

static uint8_t access_of(const Algebra *algebra, const Opcode *opcode)
{
    if (opcode->kind == KIND_LOAD || opcode->kind == KIND_STORE)
        return opcode->kind == KIND_LOAD ? ACCESS_LOAD : ACCESS_STORE;
    if (opcode->kind != KIND_PLAIN)
        return ACCESS_CHANNEL;
    if (is_status_access(opcode))
        return ACCESS_STATUS;
    const char *name = opcode->mnemonic;
    bool is_float =
        (name[0] == 'f' && strncmp(name, "fsm", 3) != 0) || opcode->unit == UNIT_FPD || strstr(name, "flt");
    return is_float && algebra->watches_flags ? ACCESS_FLOAT : ACCESS_NONE;
}

/* Instructions */

static void find_linear_form(Algebra *algebra, const Instruction *instruction, uint32_t result)
{
    const char *name = instruction->opcode->mnemonic;
    const uint32_t *arguments = algebra->terms.items[result].shape.arguments;
    Term a = algebra->terms.items[arguments[0]], b = algebra->terms.items[arguments[1]];
    Term symbol = algebra->terms.items[arguments[3]];
    bool is_constant = !arguments[3];
    uint32_t number = (uint32_t)instruction->immediate.value;
    if (!strcmp(name, "a"))
        with_linear_form(algebra, result, add_bases(algebra, a.base, b.base), a.offset + b.offset);
    else if (is_constant && (!strcmp(name, "ai") || !strcmp(name, "il") || !strcmp(name, "ila")))
        with_linear_form(algebra, result, a.base, a.offset + number);
    else if (!strcmp(name, "sf") && !a.base)
        with_linear_form(algebra, result, b.base, b.offset - a.offset);
    else if (!strcmp(name, "shli") && is_constant && number < 32)
        with_linear_form(algebra, result, a.base ? pair_of(algebra, SHIFT, a.base, number) : NOTHING,
                         a.offset << number);
    else if (!strcmp(name, "ila"))
        with_linear_form(algebra, result, symbol.base, symbol.offset);
}

static void execute(Algebra *algebra, State *state, const Program *program, const Instruction *instruction)
{
    const Opcode *opcode = instruction->opcode;
    if (opcode_is_nop(opcode) || opcode->unit == UNIT_HBR)
        return;
    uint32_t symbol = symbol_term(algebra, program, instruction);
    Shape shape = {bare_word(instruction, true), {[3] = symbol}};
    Descent operands[3];
    for (size_t k = 0; k < 3; k++) {
        shape.arguments[k] = state->registers[instruction->reads[k]];
        operands[k] = algebra->terms.items[shape.arguments[k]].descent;
    }
    if (!symbol && shape.operation == WORD_COPY) {
        state->registers[instruction->writes] = shape.arguments[0];
        return;
    }

    Effect effect = {.kind = access_of(algebra, opcode)};
    if (effect.kind <= ACCESS_STORE) {
        bool stores = effect.kind == ACCESS_STORE;
        effect.address = address_term(algebra, instruction, shape.arguments + stores, symbol);
        shape = (Shape){opcode->base_word, {stores ? shape.arguments[0] : NOTHING, effect.address}};
    }
    if (effect.kind != ACCESS_NONE)
        shape.arguments[4] = history_of(algebra, state, effect);
    effect.term = intern(algebra, shape,
                         descent_of_result(instruction, operands, algebra->terms.items[symbol].descent));
    if (effect.kind == ACCESS_NONE)
        find_linear_form(algebra, instruction, effect.term);
    else if (effect.kind != ACCESS_LOAD)
        record(state, effect);
    if (instruction->writes != NO_REGISTER)
        state->registers[instruction->writes] = effect.term;
}

uint32_t run_straight(Algebra *algebra, State *state, const Program *program, uint32_t first, uint32_t end)
{
    for (; first < end && !hands_over(&program->instructions.items[first]); first++)
        execute(algebra, state, program, &program->instructions.items[first]);
    return first;
}
