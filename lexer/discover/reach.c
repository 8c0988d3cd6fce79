/* Tells code from data. Execution is followed from all that is known to be code; then each stretch that it
 * has not reached is judged by its looks. */
#include "lexer/discover/discover.h"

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

static bool is_written_code(const Strip *strip, uint32_t index)
{
    return strip->kinds[index] == WORD_IS_INSTRUCTION || strip->kinds[index] == WORD_IS_ERROR;
}

static bool may_be_code(const Strip *strip, uint32_t index)
{
    return is_written_code(strip, index) ||
           (!(strip->marks[index] & MARK_OBJECT) && is_well_formed(&strip->words[index]));
}

/* The first word from `index` on that is not padding, or to which there is another way. */
static uint32_t skip_filler(const Strip *strip, uint32_t index)
{
    while ((strip->marks[index] & (MARK_FILLER | MARK_WAY_IN)) == MARK_FILLER)
        index++;
    return index;
}

static bool leaves_size(const Strip *strip, uint32_t from, uint32_t to)
{
    return (strip->marks[from] & MARK_SIZED) &&
           (strip->marks[to] & (MARK_SIZED | MARK_DECLARED)) != MARK_SIZED;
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
static bool call_returns(const Program *program, const Strip *strip, uint32_t index)
{
    uint32_t next = skip_filler(strip, index + 1);
    unsigned marks = strip->marks[next];
    if (next == strip->count || leaves_size(strip, index, next) || !may_be_code(strip, next) ||
        (marks & (MARK_DECLARED | MARK_CALLED)) || (!is_written_code(strip, next) && (marks & MARK_LOADED)))
        return false;
    return !(marks & MARK_LABEL) || !never_returns(program, strip->words[index].immediate);
}

/* The PPU may start the SPU again after a stop. Gives the end of the words that this brings in: zeros, which
 * are stops too, count only if they lead to code to which there is no other way. */
static uint32_t resumption_after(const Strip *strip, uint32_t index)
{
    uint32_t next = skip_filler(strip, index + 1), end = next;
    while (end < strip->count && !(strip->marks[end] & (MARK_WAY_IN | MARK_OBJECT | MARK_LOADED)) &&
           !is_written_code(strip, end) && (!strip->words[end].word || (strip->marks[end] & MARK_FILLER)))
        end++;
    if (end == strip->count || leaves_size(strip, index, end))
        return index;
    unsigned marks = strip->marks[end];
    if (!may_be_code(strip, end) || strip->kinds[end] == WORD_IS_DATA ||
        (!is_written_code(strip, end) && (marks & (MARK_LOADED | MARK_ADDRESSED))))
        return index;
    if (!(marks & MARK_WAY_IN))
        return end;
    bool is_inner = (marks & MARK_COND_TARGET) && !(marks & (MARK_DECLARED | MARK_GLOBAL | MARK_CALLED));
    return end == next && is_inner && !(marks & MARK_LABEL) ? end : index;
}

/* The word at which execution goes on after this one and any that it passes; `index` if it does not. */
static uint32_t successor(const Program *program, const Strip *strip, uint32_t index)
{
    const Instruction *instruction = &strip->words[index];
    if (strip->kinds[index] == WORD_IS_ERROR || is_stop(instruction))
        return resumption_after(strip, index);
    if (opcode_ends_flow(instruction->opcode))
        return index;
    bool is_call =
        instruction_is_call(instruction, strip->section) && !opcode_is_conditional(instruction->opcode);
    return is_call && !call_returns(program, strip, index) ? index : index + 1;
}

static void follow_line(Survey *survey, Spot spot)
{
    Strip *strip = spot.strip;
    for (uint32_t i = spot.index; i < strip->count && !(strip->marks[i] & MARK_CODE);) {
        const Instruction *instruction = &strip->words[i];
        if (strip->kinds[i] != WORD_IS_ERROR) {
            if (!instruction->opcode) {
                if (!survey->invalid_count++)
                    survey->first_invalid = (Spot){strip, i};
                return;
            }
            Spot target = survey_target(survey, instruction);
            if (target.strip && !(target.strip->marks[target.index] & MARK_CODE))
                VECTOR_PUSH(survey->pending, target);
        }
        strip->marks[i] |= MARK_CODE;
        uint32_t next = successor(survey->program, strip, i);
        if (next == i)
            return;
        while (++i < next)
            strip->marks[i] |= MARK_CODE | MARK_RUN_INTO;
        strip->marks[i] |= MARK_RUN_INTO;
    }
}

static void follow(Survey *survey, Spot spot)
{
    if (!spot.strip)
        return;
    follow_line(survey, spot);
    while (survey->pending.count)
        follow_line(survey, survey->pending.items[--survey->pending.count]);
}

static void follow_known_code(Survey *survey)
{
    const Program *program = survey->program;
    for (uint32_t i = 0; i < program->symbols.count; i++) {
        const Symbol *symbol = &program->symbols.items[i];
        if (symbol->type == SYMBOL_FUNCTION && !symbol->is_temporary)
            follow(survey, survey_spot(survey, symbol->section, symbol->address));
    }
    for (Strip *strip = survey->strips; strip < survey->strips + survey->strip_count; strip++) {
        Spot entry = survey_spot(survey, strip->section, survey->image->entry);
        if (survey->image->has_entry && entry.strip && strip->words[entry.index].word &&
            may_be_code(strip, entry.index) && !(strip->marks[entry.index] & MARK_LOADED)) {
            strip->marks[entry.index] |= MARK_DECLARED;
            follow(survey, entry);
        }
        for (uint32_t i = 0; i < strip->count; i++)
            if (!(strip->marks[i] & MARK_CODE) && is_written_code(strip, i))
                follow(survey, (Spot){strip, i});
    }
}

/* Unreached words that would run one after the other. */
typedef struct {
    uint32_t end;
    bool is_closed;    /* it ends as code does: in a jump or a stop, or in code that has no other way in */
    bool is_malformed; /* it ends in a word that no assembler makes */
    bool jumps_astray; /* a branch goes where the input has no code */
    uint32_t round;    /* words whose low bits are zero, as in most constants and few instructions */
} Stretch;

static bool jumps_astray(const Survey *survey, const Instruction *instruction)
{
    OpcodeKind kind = instruction->opcode->kind;
    return (kind == KIND_JUMP || kind == KIND_COND) && instruction->immediate.section != SECTION_EXTERNAL &&
           !survey_target(survey, instruction).strip;
}

static Stretch measure_stretch(const Survey *survey, const Strip *strip, uint32_t first)
{
    Stretch stretch = {0};
    for (stretch.end = first; stretch.end < strip->count && !stretch.is_closed; stretch.end++) {
        const Instruction *instruction = &strip->words[stretch.end];
        unsigned marks = strip->marks[stretch.end];
        if (stretch.end > first && (marks & (MARK_CODE | MARK_LABEL | MARK_OBJECT))) {
            stretch.is_closed = is_written_code(strip, stretch.end) && !(marks & MARK_WAY_IN);
            break;
        }
        if (!is_well_formed(instruction)) {
            stretch.is_malformed = true;
            stretch.end++;
            break;
        }
        stretch.round += (instruction->word & 0x7f) == 0 && instruction->opcode->kind == KIND_PLAIN &&
                         !opcode_is_nop(instruction->opcode);
        stretch.jumps_astray |= jumps_astray(survey, instruction);
        stretch.is_closed = opcode_ends_flow(instruction->opcode);
        if (is_stop(instruction)) {
            stretch.end++;
            break;
        }
    }
    return stretch;
}

static bool looks_like_code(const Strip *strip, uint32_t first, Stretch stretch, bool follows_data)
{
    unsigned marks = strip->marks[first];
    uint32_t length = stretch.end - first;
    bool has_way_in = first == 0 || (marks & MARK_WAY_IN);
    if (stretch.is_malformed ||
        (stretch.jumps_astray && (follows_data || (marks & (MARK_LOADED | MARK_ADDRESSED)))))
        return false;
    if (strip->kinds[first] == WORD_IS_DATA)
        return stretch.is_closed && has_way_in && !(marks & (MARK_LOADED | MARK_ADDRESSED));
    if (stretch.is_closed)
        return true;
    if ((marks & (MARK_LOADED | MARK_ADDRESSED)) || (follows_data && !has_way_in))
        return false;
    /* A small number reads as a stop, so one alone proves little. */
    if (length == 1 && is_stop(&strip->words[first]))
        return strip->words[first].word && (marks & (MARK_SIZED | MARK_GLOBAL) || !has_way_in || first == 0);
    return stretch.round * 2 <= length;
}

/* Padding runs if it lies between a way in and the code that it was meant for. */
static uint32_t judge_filler(Survey *survey, Strip *strip, uint32_t first)
{
    uint32_t next = skip_filler(strip, first + 1);
    bool has_way_in = first == 0 || (strip->marks[first] & (MARK_LABEL | MARK_POINTED_TO));
    if (has_way_in && next < strip->count && !(strip->marks[next] & (MARK_LABEL | MARK_LOADED)) &&
        strip->kinds[next] != WORD_IS_DATA && strip->words[next].word && may_be_code(strip, next))
        follow(survey, (Spot){strip, first});
    return next;
}

static void count_guess(Survey *survey, Strip *strip, uint32_t first, uint32_t end)
{
    if (strip->kinds[first] != WORD_IS_UNKNOWN || (strip->marks[first] & MARK_LOADED))
        return;
    if (!survey->guessed_count)
        survey->first_guessed = (Spot){strip, first};
    survey->guessed_count += end - first;
}

static void judge_unreached(Survey *survey, Strip *strip)
{
    bool follows_data = false;
    for (uint32_t i = 0; i < strip->count;) {
        unsigned marks = strip->marks[i];
        if (marks & MARK_CODE) {
            follows_data = false;
            i++;
        } else if (marks & MARK_FILLER) {
            i = judge_filler(survey, strip, i);
        } else if ((marks & MARK_OBJECT) || !strip->words[i].word) {
            i++;
        } else if ((marks & (MARK_LOADED | MARK_LABEL)) == MARK_LOADED) {
            follows_data = true;
            i++;
        } else {
            Stretch stretch = measure_stretch(survey, strip, i);
            follows_data = !looks_like_code(strip, i, stretch, follows_data);
            if (follows_data)
                count_guess(survey, strip, i, stretch.end);
            else
                follow(survey, (Spot){strip, i});
            i = follows_data ? stretch.end : i + 1;
        }
    }
}

/* The assembler pads the end of a section to its alignment, and that leads nowhere. */
static void drop_final_padding(const Strip *strip, uint32_t alignment)
{
    for (uint32_t i = strip->count; i-- > 0 && (strip->count - i) * 4 < alignment;) {
        if ((strip->marks[i] & (MARK_FILLER | MARK_SIZED | MARK_CALLED | MARK_BRANCHED_TO)) != MARK_FILLER)
            return;
        strip->marks[i] &= (uint16_t)~MARK_CODE;
    }
}

void survey_find_code(Survey *survey)
{
    follow_known_code(survey);
    for (uint32_t i = 0; i < survey->strip_count; i++)
        judge_unreached(survey, &survey->strips[i]);
    for (uint32_t i = 0; i < survey->strip_count; i++)
        drop_final_padding(&survey->strips[i], survey->program->sections.items[i].alignment);
}
