/* Tells code from data. Execution is followed from everything that is known to be code. Then each run of
 * words that it has not reached is judged by how it looks. */
#include "lexer/discover/discover.h"

#include <stdlib.h>
#include <string.h>

/* Whether an assembler could have made the word: it sets no bit outside the operands. */
static bool is_well_formed(const Instruction *instruction)
{
    const Opcode *opcode = instruction->opcode;
    if (!opcode)
        return false;
    uint32_t operands = 0;
    for (size_t i = 0; i < MAX_OPERANDS && opcode->operands[i]; i++)
        operands |= operand_mask(opcode->operands[i]);
    return (instruction->word & ~operands) == opcode->base_word;
}

static bool is_stop(const Instruction *instruction)
{
    return instruction->opcode && instruction->opcode->kind == KIND_STOP;
}

static bool may_be_code(const SectionWords *code, uint32_t index)
{
    return is_written_code(code, index) ||
           (!(code->marks[index] & MARK_OBJECT) && is_well_formed(&code->words[index]));
}

/* Skips padding, but stops at any that is an entry. */
static uint32_t skip_padding(const SectionWords *code, uint32_t index)
{
    while ((code->marks[index] & (MARK_PADDING | MARK_ENTRY)) == MARK_PADDING)
        index++;
    return index;
}

/* Whether `from` lies within a function's size, and `to` lies past it. */
static bool leaves_size(const SectionWords *code, uint32_t from, uint32_t to)
{
    return (code->marks[from] & MARK_SIZED) && (code->marks[to] & (MARK_SIZED | MARK_DECLARED)) != MARK_SIZED;
}

static bool never_returns(const Program *program, Immediate callee)
{
    static const char *const names[] = {
        "abort",         "exit",          "_exit",       "_Exit",          "longjmp",
        "__assert_func", "__assert_fail", "__cxa_throw", "_Unwind_Resume", "__stack_chk_fail"};
    const Symbol *symbol = callee.section == SECTION_EXTERNAL
                               ? &program->symbols.items[callee.symbol]
                               : program_label_at(program, callee.section, (uint32_t)callee.value);
    for (size_t i = 0; symbol && i < COUNT_OF(names); i++)
        if (strcmp(symbol->name, names[i]) == 0)
            return true;
    return false;
}

/* A call is taken to return, unless data or another function follows. */
static bool call_returns(const Program *program, const SectionWords *code, uint32_t index)
{
    uint32_t next = skip_padding(code, index + 1);
    unsigned marks = code->marks[next];
    if (next == code->count || leaves_size(code, index, next) || !may_be_code(code, next) ||
        (marks & (MARK_DECLARED | MARK_CALLED)) || (!is_written_code(code, next) && (marks & MARK_LOADED)))
        return false;
    return !(marks & MARK_LABEL) || !never_returns(program, code->words[index].immediate);
}

/* The PPU may start the SPU again after a stop. That is assumed if code follows that nothing else leads to.
 * Zeros (which are stops too) and padding may lie between. Gives that code's first word, or else `index`. */
static uint32_t resumption_after(const SectionWords *code, uint32_t index)
{
    uint32_t next = skip_padding(code, index + 1), end = next;
    while (end < code->count && !(code->marks[end] & (MARK_ENTRY | MARK_OBJECT | MARK_LOADED)) &&
           !is_written_code(code, end) && (!code->words[end].word || (code->marks[end] & MARK_PADDING)))
        end++;
    if (end == code->count || leaves_size(code, index, end))
        return index;
    unsigned marks = code->marks[end];
    if (!may_be_code(code, end) || code->kinds[end] == WORD_IS_DATA ||
        (!is_written_code(code, end) && (marks & (MARK_LOADED | MARK_ADDRESSED))))
        return index;
    if (!(marks & MARK_ENTRY))
        return end;
    /* The stop may also be the body of an "if", which a conditional branch skips. */
    bool is_inner = (marks & MARK_COND_TARGET) && !(marks & (MARK_DECLARED | MARK_GLOBAL | MARK_CALLED));
    return end == next && is_inner && !(marks & MARK_LABEL) ? end : index;
}

/* The word that execution falls through to, or `index` itself if there is none. */
static uint32_t successor(const Program *program, const SectionWords *code, uint32_t index)
{
    const Instruction *instruction = &code->words[index];
    if (code->kinds[index] == WORD_IS_ERROR || is_stop(instruction))
        return resumption_after(code, index);
    if (opcode_ends_flow(instruction->opcode))
        return index;
    bool is_call =
        instruction_is_call(instruction, code->section) && !opcode_is_conditional(instruction->opcode);
    return is_call && !call_returns(program, code, index) ? index : index + 1;
}

typedef VECTOR(WordRef) WordRefs;

/* Marks the code from a word on until execution leaves, and adds the targets of its branches to `pending`. */
static void follow_fall_through(Discovery *discovery, WordRef at, WordRefs *pending)
{
    SectionWords *code = at.code;
    for (uint32_t i = at.index; i < code->count && !(code->marks[i] & MARK_CODE);) {
        const Instruction *instruction = &code->words[i];
        if (code->kinds[i] != WORD_IS_ERROR) {
            if (!instruction->opcode) {
                if (!discovery->invalid_count++)
                    discovery->first_invalid = (WordRef){code, i};
                return;
            }
            WordRef target = branch_target_word(discovery, instruction);
            if (target.code && !(target.code->marks[target.index] & MARK_CODE))
                VECTOR_PUSH(*pending, target);
        }
        code->marks[i] |= MARK_CODE;
        uint32_t next = successor(discovery->program, code, i);
        if (next == i)
            return;
        while (++i < next)
            code->marks[i] |= MARK_CODE | MARK_FALLEN_INTO;
        code->marks[i] |= MARK_FALLEN_INTO;
    }
}

static void follow(Discovery *discovery, WordRef at)
{
    if (!at.code)
        return;
    WordRefs pending = {0};
    follow_fall_through(discovery, at, &pending);
    while (pending.count)
        follow_fall_through(discovery, pending.items[--pending.count], &pending);
    free(pending.items);
}

static void follow_known_code(Discovery *discovery)
{
    const Program *program = discovery->program;
    for (uint32_t i = 0; i < program->symbols.count; i++) {
        const Symbol *symbol = &program->symbols.items[i];
        if (symbol->type == SYMBOL_FUNCTION && !symbol->is_temporary)
            follow(discovery, word_at(discovery, symbol->section, symbol->address));
    }
    for (SectionWords *code = discovery->sections; code < discovery->sections + discovery->section_count;
         code++) {
        WordRef entry = word_at(discovery, code->section, program->entry);
        if (program->is_linked && !program->is_disassembly && entry.code && code->words[entry.index].word &&
            may_be_code(code, entry.index) && !(code->marks[entry.index] & MARK_LOADED)) {
            code->marks[entry.index] |= MARK_DECLARED;
            follow(discovery, entry);
        }
        for (uint32_t i = 0; i < code->count; i++)
            if (!(code->marks[i] & MARK_CODE) && is_written_code(code, i))
                follow(discovery, (WordRef){code, i});
    }
}

/* Unreached words that would run one after the other. */
typedef struct {
    uint32_t end;
    bool is_closed;       /* it ends in a jump, or falls into written code that nothing else leads to */
    bool is_malformed;    /* it ends in a word that no assembler makes */
    bool jumps_outside;   /* a branch goes where the input has no code */
    uint32_t round_count; /* words whose low bits are zero, as in most constants and few instructions */
} UnreachedRun;

static bool jumps_outside(const Discovery *discovery, const Instruction *instruction)
{
    OpcodeKind kind = instruction->opcode->kind;
    return (kind == KIND_JUMP || kind == KIND_COND) && instruction->immediate.section != SECTION_EXTERNAL &&
           !branch_target_word(discovery, instruction).code;
}

static UnreachedRun measure_run(const Discovery *discovery, const SectionWords *code, uint32_t first)
{
    UnreachedRun run = {0};
    for (run.end = first; run.end < code->count && !run.is_closed; run.end++) {
        const Instruction *instruction = &code->words[run.end];
        unsigned marks = code->marks[run.end];
        if (run.end > first && (marks & (MARK_CODE | MARK_LABEL | MARK_OBJECT))) {
            run.is_closed = is_written_code(code, run.end) && !(marks & MARK_ENTRY);
            break;
        }
        if (!is_well_formed(instruction)) {
            run.is_malformed = true;
            run.end++;
            break;
        }
        run.round_count += (instruction->word & 0x7f) == 0 && instruction->opcode->kind == KIND_PLAIN &&
                           !opcode_is_nop(instruction->opcode);
        run.jumps_outside |= jumps_outside(discovery, instruction);
        run.is_closed = opcode_ends_flow(instruction->opcode);
        if (is_stop(instruction)) {
            run.end++;
            break;
        }
    }
    return run;
}

static bool looks_like_code(const SectionWords *code, uint32_t first, UnreachedRun run, bool follows_data)
{
    unsigned marks = code->marks[first];
    uint32_t length = run.end - first;
    bool is_entry = first == 0 || (marks & MARK_ENTRY);
    if (run.is_malformed || (run.jumps_outside && (follows_data || (marks & (MARK_LOADED | MARK_ADDRESSED)))))
        return false;
    if (code->kinds[first] == WORD_IS_DATA)
        return run.is_closed && is_entry && !(marks & (MARK_LOADED | MARK_ADDRESSED));
    if (run.is_closed)
        return true;
    if ((marks & (MARK_LOADED | MARK_ADDRESSED)) || (follows_data && !is_entry))
        return false;
    /* Any small number decodes as a stop, so a lone stop is weak evidence. */
    if (length == 1 && is_stop(&code->words[first]))
        return code->words[first].word && (marks & (MARK_SIZED | MARK_GLOBAL) || !is_entry || first == 0);
    return run.round_count * 2 <= length;
}

/* Padding is code if a label before it stands for the code after it. Gives the word after the padding. */
static uint32_t judge_padding(Discovery *discovery, SectionWords *code, uint32_t first)
{
    uint32_t next = skip_padding(code, first + 1);
    bool is_entry = first == 0 || (code->marks[first] & (MARK_LABEL | MARK_POINTED_TO));
    if (is_entry && next < code->count && !(code->marks[next] & (MARK_LABEL | MARK_LOADED)) &&
        code->kinds[next] != WORD_IS_DATA && code->words[next].word && may_be_code(code, next))
        follow(discovery, (WordRef){code, first});
    return next;
}

static void count_guess(Discovery *discovery, SectionWords *code, uint32_t first, uint32_t end)
{
    if (code->kinds[first] != WORD_IS_UNKNOWN || (code->marks[first] & MARK_LOADED))
        return;
    if (!discovery->guessed_count)
        discovery->first_guessed = (WordRef){code, first};
    discovery->guessed_count += end - first;
}

static void judge_unreached(Discovery *discovery, SectionWords *code)
{
    bool follows_data = false;
    for (uint32_t i = 0; i < code->count;) {
        unsigned marks = code->marks[i];
        if (marks & MARK_CODE) {
            follows_data = false;
            i++;
        } else if (marks & MARK_PADDING) {
            i = judge_padding(discovery, code, i);
        } else if ((marks & MARK_OBJECT) || !code->words[i].word) {
            i++;
        } else if ((marks & (MARK_LOADED | MARK_LABEL)) == MARK_LOADED) {
            follows_data = true;
            i++;
        } else {
            UnreachedRun run = measure_run(discovery, code, i);
            follows_data = !looks_like_code(code, i, run, follows_data);
            if (follows_data)
                count_guess(discovery, code, i, run.end);
            else
                follow(discovery, (WordRef){code, i});
            i = follows_data ? run.end : i + 1;
        }
    }
}

/* The assembler pads the end of a section to its alignment. That padding is no part of the last function. */
static void drop_final_padding(const SectionWords *code, uint32_t alignment)
{
    for (uint32_t i = code->count; i-- > 0 && (code->count - i) * 4 < alignment;) {
        if ((code->marks[i] & (MARK_PADDING | MARK_SIZED | MARK_CALLED | MARK_BRANCHED_TO)) != MARK_PADDING)
            return;
        code->marks[i] &= (uint16_t)~MARK_CODE;
    }
}

void find_code(Discovery *discovery)
{
    follow_known_code(discovery);
    for (uint32_t i = 0; i < discovery->section_count; i++)
        judge_unreached(discovery, &discovery->sections[i]);
    for (uint32_t i = 0; i < discovery->section_count; i++)
        drop_final_padding(&discovery->sections[i], discovery->program->sections.items[i].alignment);
}
