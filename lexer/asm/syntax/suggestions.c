/* Reports an unknown mnemonic or directive, and suggests the nearest known name. */
#include "lexer/asm/macros/macros.h"
#include "lexer/asm/messages.h"
#include "lexer/asm/syntax/operands.h"
#include "lexer/asm/syntax/parser.h"

enum { LONGEST_COMPARED = 24 };

/* Insertions, deletions, replacements and swaps of neighbours. */
static unsigned edit_distance(Span a, Span b)
{
    unsigned cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    size_t rows = span_length(a), columns = span_length(b);
    if (rows > LONGEST_COMPARED || columns > LONGEST_COMPARED)
        return LONGEST_COMPARED;
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            unsigned best = (unsigned)(i + j);
            if (i && j) {
                unsigned gap = 1 + (cost[i - 1][j] < cost[i][j - 1] ? cost[i - 1][j] : cost[i][j - 1]);
                best = cost[i - 1][j - 1] + (a.start[i - 1] != b.start[j - 1]);
                best = gap < best ? gap : best;
            }
            bool is_swap =
                i > 1 && j > 1 && a.start[i - 1] == b.start[j - 2] && a.start[i - 2] == b.start[j - 1];
            cost[i][j] = is_swap && cost[i - 2][j - 2] + 1 < best ? cost[i - 2][j - 2] + 1 : best;
        }
    }
    return cost[rows][columns];
}

typedef struct {
    Span wanted;
    uint32_t commas; /* in the statement */
    const char *name;
    unsigned score;
} Nearest;

static bool has_same_letters(Span a, Span b)
{
    unsigned sum = 0;
    for (size_t i = 0; span_length(a) == span_length(b) && i < span_length(a); i++)
        sum += (unsigned)(a.start[i] - b.start[i]);
    return span_length(a) == span_length(b) && !sum;
}

/* The lowest score wins. Edit distance counts most; ties go to a name that takes this many operands, then to
 * one with the same letters, then to the longest common prefix. */
static void consider(Nearest *nearest, const char *name, bool suits_operands)
{
    Span candidate = span_of(name), wanted = nearest->wanted;
    unsigned distance = edit_distance(wanted, candidate), shared = 0;
    if (distance > 1U + (span_length(wanted) > 3) + (span_length(wanted) > 8))
        return;
    while (shared < span_length(wanted) && name[shared] == wanted.start[shared])
        shared++;
    unsigned score = distance * 1000 + (suits_operands ? 0U : 200U) +
                     (has_same_letters(wanted, candidate) ? 0U : 100U) + LONGEST_COMPARED - shared;
    if (!nearest->name || score < nearest->score) {
        nearest->name = name;
        nearest->score = score;
    }
}

static bool takes_commas(const Opcode *opcode, uint32_t commas)
{
    uint32_t needed = 0;
    for (size_t i = 1; i < MAX_OPERANDS; i++)
        needed += opcode->operands[i] && opcode->operands[i] != OPERAND_BASE;
    return needed == commas;
}

static const char *nearest_name(Assembler *as, Span name)
{
    Nearest nearest = {.wanted = lower_case(as, name)};
    for (const char *at = as->statement.text.start; at < as->statement.text.end; at++)
        nearest.commas += *at == ',';
    for (size_t i = 0; *name.start != '.' && i < OPCODE_COUNT; i++)
        consider(&nearest, opcode_table[i].mnemonic, takes_commas(&opcode_table[i], nearest.commas));
    for (uint32_t i = 0; i < as->directives.count; i++) {
        const char *directive = as->directives.items[i].name;
        if (span_spells(name, directive + 1))
            return directive;
        if (*name.start == '.')
            consider(&nearest, directive, true);
    }
    for (uint32_t i = 0; i < as->macros->all.count; i++)
        if (as->macros->all.items[i].name)
            consider(&nearest, as->macros->all.items[i].name, true);
    return nearest.name;
}

static const char *invisible_character(Span name)
{
    for (; !span_is_empty(name); name.start++) {
        if (span_starts_with(name, "\xc2\xa0"))
            return "a no-break space (U+00A0)";
        if (span_starts_with(name, "\xef\xbb\xbf"))
            return "a byte order mark (U+FEFF)";
    }
    return NULL;
}

void report_unknown_name(Assembler *as, Span name)
{
    const char *what = *name.start == '.' ? "directive" : "mnemonic";
    const char *invisible = invisible_character(name);
    /* The search is slow beside reading a statement, and a repetition could ask for it millions of times. */
    bool is_worth_search = as->searches++ < 50 * DIAG_MAX_ERRORS && as->errors <= DIAG_MAX_ERRORS;
    const char *nearest = is_worth_search ? nearest_name(as, name) : NULL;
    if (invisible)
        asm_error(as, name.start, "unknown %s '%.*s', which holds %s", what, QUOTED(name), invisible);
    else if (nearest)
        asm_error(as, name.start, "unknown %s '%.*s'; did you mean '%s'?", what, QUOTED(name), nearest);
    else
        asm_error(as, name.start, "unknown %s '%.*s'", what, QUOTED(name));
}
