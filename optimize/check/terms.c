/* Symbolic execution. An instruction is a function of its operands that the checker does not interpret; it
 * knows only which ones copy, and how addresses add up. The term of an access holds every earlier
 * effect that it must not pass, so two runs that order such a pair differently have different terms. */
#include "optimize/check/terms.h"

#include <stdlib.h>
#include <string.h>

enum { ACCESS_LOAD, ACCESS_STORE, ACCESS_CHANNEL, ACCESS_STATUS, ACCESS_FLOAT, ACCESS_NONE };

static uint32_t intern(TermTable *table, TermKey key, PointerOrigin origin)
{
    uint32_t *slot = name_index_enter(&table->by_key, &table->arena, (const char *)&key, sizeof key);
    if (*slot == NO_INDEX) {
        *slot = table->terms.count;
        VECTOR_PUSH(table->terms, (Term){key, *slot, 0, origin, NULL});
    }
    return *slot;
}

static uint32_t pair_of(TermTable *table, uint32_t operation, uint32_t a, uint32_t b)
{
    return intern(table, (TermKey){operation, {a, b}}, (PointerOrigin){0, 0});
}

static uint32_t with_linear_form(TermTable *table, uint32_t term, uint32_t base, uint32_t offset)
{
    table->terms.items[term].base = base;
    table->terms.items[term].offset = offset;
    return term;
}

/* Nothing for a constant, which is part of the word. */
static uint32_t symbol_term(TermTable *table, const Program *program, const Instruction *instruction)
{
    const AddressMap *map = table->proof->map;
    Immediate written = instruction->immediate;
    if (written.section == SECTION_CONSTANT)
        return NOTHING;
    Immediate place = program == map->before ? map_old_address(map, written) : map_new_address(map, written);
    uint32_t area = pair_of(table, PLACE, (uint32_t)place.section, 0);
    if (place.section == SECTION_EXTERNAL || (instruction->flags & INSTRUCTION_LOOSE_SYMBOL))
        for (const char *name = program->symbols.items[written.symbol].name; *name; name++)
            area = pair_of(table, CHARACTER, area, (unsigned char)*name);
    uint32_t half = instruction->flags & (INSTRUCTION_HIGH_HALF | INSTRUCTION_LOW_HALF);
    uint32_t term = intern(table, (TermKey){PLACE, {area, (uint32_t)place.value, half, 1}},
                           program == map->before ? origin_of_symbol(table->proof, written)
                                                  : (PointerOrigin){ROOT_UNKNOWN, 0});
    return half ? term : with_linear_form(table, term, area, (uint32_t)place.value);
}

void term_table_init(TermTable *table, FunctionProof *proof, const ProofBlock *block)
{
    *table = (TermTable){.proof = proof};
    VECTOR_PUSH(table->terms, (Term){.key.operation = NOTHING});
    const Program *before = proof->map->before;
    for (uint32_t i = block->first; i < block->end; i++) {
        const Instruction *instruction = &before->instructions.items[i];
        table->watches_flags |= instruction_has(instruction, OPCODE_SPECIAL_REGISTER);
        /* A term keeps the origin that it is first made with, and only the original's symbols have one. */
        if (!hands_over(instruction) && instruction->opcode->kind != KIND_HINT)
            symbol_term(table, before, instruction);
    }
}

void term_table_free(TermTable *table)
{
    free(table->terms.items);
    name_index_free(&table->by_key);
    arena_free(&table->arena);
}

static uint32_t new_unknown(TermTable *table)
{
    VECTOR_PUSH(table->terms, (Term){.key = {UNKNOWN, {0}}, .origin = {ROOT_UNKNOWN, 0}});
    uint32_t term = table->terms.count - 1;
    return table->terms.items[term].base = term;
}

SymbolicState state_at(TermTable *table, const ProofBlock *block)
{
    SymbolicState state = {0};
    for (size_t r = 0; r < REGISTER_COUNT; r++) {
        state.registers[r] = new_unknown(table);
        Term *term = &table->terms.items[state.registers[r]];
        if (block->is_reached)
            term->origin = block->facts[r].origin;
        if (block->facts[r].is_constant) {
            term->base = NOTHING;
            term->offset = block->facts[r].constant;
        }
    }
    return state;
}

SymbolicState state_copy(const SymbolicState *state)
{
    SymbolicState copy = {.clock = state->clock};
    memcpy(copy.registers, state->registers, sizeof copy.registers);
    for (uint32_t i = 0; i < state->effects.count; i++)
        VECTOR_PUSH(copy.effects, state->effects.items[i]);
    return copy;
}

SymbolicState state_like(TermTable *table, const SymbolicState *old, LiveSet live)
{
    SymbolicState state = state_copy(old);
    for (size_t r = 0; r < REGISTER_COUNT; r++)
        if (!is_live(&live, r))
            state.registers[r] = new_unknown(table);
    return state;
}

void state_free(SymbolicState *state)
{
    free(state->effects.items);
}

static bool same_effects(const SymbolicState *a, const SymbolicState *b)
{
    bool same = a->effects.count == b->effects.count;
    for (uint32_t i = 0; same && i < a->effects.count; i++)
        same = a->effects.items[i].term == b->effects.items[i].term;
    return same;
}

const char *state_difference(const SymbolicState *old, const SymbolicState *new, LiveSet live)
{
    if (!same_effects(old, new))
        return "the stores or the order of effects differ";
    for (size_t r = 0; r < REGISTER_COUNT; r++)
        if (is_live(&live, r) && old->registers[r] != new->registers[r])
            return "a register's value differs";
    return NULL;
}

/* Operands */

uint32_t bare_word(const Instruction *instruction)
{
    uint32_t word = instruction->word;
    for (size_t i = 0; i < MAX_OPERANDS && instruction->opcode->operands[i]; i++) {
        OperandKind kind = instruction->opcode->operands[i];
        bool is_constant =
            kind == OPERAND_CH || kind == OPERAND_SPR ||
            (operand_is_immediate(kind) && kind != OPERAND_REL18 && !operand_is_hinted_branch(kind) &&
             instruction->immediate.section == SECTION_CONSTANT);
        if (!is_constant)
            word &= ~operand_mask(kind);
    }
    return word;
}

static uint32_t add_bases(TermTable *table, uint32_t a, uint32_t b)
{
    return !a || !b ? a + b : pair_of(table, SUM, a < b ? a : b, a < b ? b : a);
}

static uint32_t address_term(TermTable *table, const Instruction *instruction, const uint32_t *operands,
                             uint32_t symbol)
{
    Term a = table->terms.items[operands[0]], b = table->terms.items[operands[1] ? operands[1] : symbol];
    OperandKind form = instruction->opcode->operands[1];
    if (form == OPERAND_S14 && symbol) { /* the field drops the symbol's low bits */
        b.base = symbol;
        b.offset = 0;
    } else if (form != OPERAND_RA && !symbol) {
        b.offset = form == OPERAND_S14 ? (uint32_t)operand_decode(form, instruction->word)
                                       : (uint32_t)instruction->immediate.value;
    }
    PointerOrigin origin = origin_of_sum(a.origin, b.origin);
    uint32_t base = add_bases(table, a.base, b.base);
    return intern(table, (TermKey){ADDRESS, {base, (a.offset + b.offset) % LOCAL_STORE_SIZE}}, origin);
}

/* Effects */

static bool lies_in(PointerOrigin origin, uint64_t roots)
{
    return origin.points_into && !(origin.points_into & ~roots);
}

/* Whether the bytes of different roots are distinct: by --no-alias, or since compiled code stays within each
 * variable, and is given no pointer into a frame that it has yet to make. */
static bool has_distinct_roots(const FunctionProof *proof, PointerOrigin x, PointerOrigin y)
{
    return proof->no_alias ||
           (proof->is_compiled && (lies_in(x, ROOT_STACK) || lies_in(y, ROOT_STACK) ||
                                   (lies_in(x, proof->variables) && lies_in(y, proof->variables))));
}

static bool may_overlap(const TermTable *table, uint32_t first, uint32_t second)
{
    const Term *a = &table->terms.items[first], *b = &table->terms.items[second];
    if (a->key.arguments[0] == b->key.arguments[0]) {
        uint32_t apart = (a->key.arguments[1] - b->key.arguments[1]) % LOCAL_STORE_SIZE;
        return apart < QUADWORD_BYTES || apart > LOCAL_STORE_SIZE - QUADWORD_BYTES;
    }
    if (table->are_apart && table->are_apart(table->context, first, second))
        return false;
    PointerOrigin x = a->origin, y = b->origin;
    if (table->proof->is_compiled &&
        lies_in(x, table->proof->constants) != lies_in(y, table->proof->constants))
        return false;
    /* Two partial stores to distinct bytes may still share a quadword. */
    uint64_t partial = table->proof->partly_stored;
    return !has_distinct_roots(table->proof, x, y) || !x.points_into || !y.points_into ||
           ((x.points_into | y.points_into) & (ROOT_UNKNOWN | ROOT_NUMBER)) ||
           (x.points_into & y.depends_on) || (y.points_into & x.depends_on) ||
           ((x.points_into & partial) && (y.points_into & partial));
}

static bool must_follow(const TermTable *table, SideEffect later, SideEffect earlier)
{
    if (later.kind == ACCESS_FLOAT || earlier.kind == ACCESS_FLOAT)
        return later.kind == ACCESS_STATUS || earlier.kind == ACCESS_STATUS;
    if (later.kind > ACCESS_STORE || earlier.kind > ACCESS_STORE)
        return true;
    return may_overlap(table, later.address, earlier.address);
}

static uint32_t history_of(TermTable *table, const SymbolicState *state, SideEffect effect)
{
    uint32_t history = NOTHING;
    for (uint32_t i = 0; i < state->effects.count; i++)
        if (must_follow(table, effect, state->effects.items[i]))
            history = pair_of(table, LIST, history, state->effects.items[i].term);
    return history;
}

/* A store's term is made after those of the effects that it follows, so the last in the list is the latest.
 */
static uint32_t forwarded_value(const TermTable *table, const SymbolicState *state, SideEffect load)
{
    for (uint32_t i = state->effects.count; i--;) {
        SideEffect effect = state->effects.items[i];
        if (must_follow(table, load, effect))
            return effect.kind == ACCESS_STORE && effect.address == load.address
                       ? table->terms.items[effect.term].key.arguments[0]
                       : NOTHING;
    }
    return NOTHING;
}

static void record(SymbolicState *state, SideEffect effect)
{
    VECTOR_PUSH(state->effects, effect);
    SideEffect *effects = state->effects.items;
    uint32_t at = state->effects.count - 1;
    for (; at && effects[at - 1].term > effect.term; at--)
        effects[at] = effects[at - 1];
    effects[at] = effect;
}

static uint8_t access_of(const TermTable *table, const Instruction *instruction)
{
    OpcodeKind kind = instruction->opcode->kind;
    if (kind == KIND_LOAD || kind == KIND_STORE)
        return kind == KIND_LOAD ? ACCESS_LOAD : ACCESS_STORE;
    if (kind != KIND_PLAIN)
        return ACCESS_CHANNEL;
    if (instruction_has(instruction, OPCODE_SPECIAL_REGISTER))
        return ACCESS_STATUS;
    return instruction_has(instruction, OPCODE_FLOATING) && table->watches_flags ? ACCESS_FLOAT : ACCESS_NONE;
}

static bool uses_decrementer(const Instruction *instruction)
{
    return instruction->opcode->kind == KIND_CHANNEL && (instruction_channel(instruction) == CHANNEL_RD_DEC ||
                                                         instruction_channel(instruction) == CHANNEL_WR_DEC);
}

/* Instructions */

static void find_linear_form(TermTable *table, const Instruction *instruction, uint32_t result)
{
    const uint32_t *arguments = table->terms.items[result].key.arguments;
    Term a = table->terms.items[arguments[0]], b = table->terms.items[arguments[1]];
    Term symbol = table->terms.items[arguments[3]];
    table->terms.items[result].instruction = instruction;
    uint32_t number = (uint32_t)instruction->immediate.value, offset;
    if (arguments[3] && instruction_is(instruction, OP_ILA))
        with_linear_form(table, result, symbol.base, symbol.offset);
    if (!fold_constants(instruction, a.offset, b.offset, &offset))
        return;
    if (instruction_is(instruction, OP_A) || instruction_is(instruction, OP_AI) || (!a.base && !b.base))
        with_linear_form(table, result, add_bases(table, a.base, b.base), offset);
    else if (instruction_is(instruction, OP_SF) && (!a.base || a.base == b.base))
        with_linear_form(table, result, a.base ? NOTHING : b.base, offset);
    else if (instruction_is(instruction, OP_SHLI) && number < 32)
        with_linear_form(table, result, pair_of(table, SHIFT, a.base, number), offset);
}

/* An interrupt may overwrite what lies below the stack pointer, so no access is scheduled past a change of
 * it. A load may still be dropped, which only a proof that forwards allows. */
static void note_write(TermTable *table, SymbolicState *state, const Instruction *instruction, uint32_t value)
{
    state->registers[instruction->writes] = value;
    if (instruction->writes != STACK_REGISTER || table->forwards)
        return;
    SideEffect change = {.kind = ACCESS_CHANNEL};
    change.term = pair_of(table, STACK_CHANGE, history_of(table, state, change), value);
    record(state, change);
}

static void execute(TermTable *table, SymbolicState *state, const Program *program,
                    const Instruction *instruction)
{
    const Opcode *opcode = instruction->opcode;
    if (opcode_is_nop(opcode) || opcode->unit == UNIT_HBR)
        return;
    uint32_t symbol = symbol_term(table, program, instruction);
    TermKey key = {bare_word(instruction), {[3] = symbol}};
    PointerOrigin operands[3];
    for (size_t k = 0; k < 3; k++) {
        key.arguments[k] = state->registers[instruction->reads[k]];
        operands[k] = table->terms.items[key.arguments[k]].origin;
    }
    if (copies_register(instruction)) {
        note_write(table, state, instruction, key.arguments[0]);
        return;
    }

    SideEffect effect = {.kind = access_of(table, instruction)};
    if (effect.kind <= ACCESS_STORE) {
        bool stores = effect.kind == ACCESS_STORE;
        effect.address = address_term(table, instruction, key.arguments + stores, symbol);
        key = (TermKey){opcode_table[stores ? OP_STQD : OP_LQD].base_word,
                        {stores ? key.arguments[0] : NOTHING, effect.address}};
        uint32_t stored = table->forwards && !stores ? forwarded_value(table, state, effect) : NOTHING;
        if (stored) {
            state->registers[instruction->writes] = stored;
            return;
        }
    }
    /* Code between two reads of the decrementer is being timed, so even arithmetic may not pass one. */
    key.arguments[4] = effect.kind == ACCESS_NONE
                           ? state->clock
                           : pair_of(table, LIST, history_of(table, state, effect), state->clock);
    effect.term =
        intern(table, key, origin_of_result(instruction, operands, table->terms.items[symbol].origin));
    if (effect.kind == ACCESS_NONE)
        find_linear_form(table, instruction, effect.term);
    else if (effect.kind != ACCESS_LOAD && !(effect.kind == ACCESS_FLOAT && table->ignores_flags))
        record(state, effect);
    if (uses_decrementer(instruction))
        state->clock = effect.term;
    if (instruction->writes != NO_REGISTER)
        note_write(table, state, instruction, effect.term);
}

uint32_t run_straight(TermTable *table, SymbolicState *state, const Program *program, uint32_t first,
                      uint32_t end)
{
    for (; first < end && !hands_over(&program->instructions.items[first]); first++)
        execute(table, state, program, &program->instructions.items[first]);
    return first;
}
