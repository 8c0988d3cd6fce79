/* --format=callgrind: a profile in the format that Valgrind's manual specifies, for KCachegrind and
 * callgrind_annotate. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "report/common/excerpt.h"
#include "report/common/overview.h"
#include "report/common/places.h"
#include "text.h"

enum { EVENT_CYCLES, EVENT_ESTIMATED, FIRST_CAUSE_EVENT, EVENT_COUNT = FIRST_CAUSE_EVENT + CAUSE_COUNT };

typedef struct {
    double events[EVENT_COUNT];
} Cost;

typedef struct {
    FILE *out;
    const ReportOptions *options;
    uint32_t names;   /* how many have been given a number */
    double estimated; /* so far: rounding the running sum keeps the total right */
    Cost total;

    Arena arena; /* the rest is about the input at hand */
    const Timing *timing;
    uint32_t *file_numbers; /* by source file, then the input itself; 0 until it is written */
    uint32_t *function_numbers;
} Callgrind;

/* Every name gets a number, or else one that starts with "(1)" would be read as a reference. */
static void write_name(Callgrind *callgrind, const char *key, uint32_t *number, const char *name)
{
    if (*number) {
        fprintf(callgrind->out, "%s=(%u)\n", key, *number);
        return;
    }
    *number = ++callgrind->names;
    fprintf(callgrind->out, "%s=(%u) ", key, *number);
    while (isspace((unsigned char)*name))
        name++;
    text_print(callgrind->out, *name ? name : "???");
    fputc('\n', callgrind->out);
}

/* An instruction without a source line is charged to its line of the input. */
static uint32_t file_of(const Program *program, uint32_t instruction)
{
    SourcePlace source = program->instructions.items[instruction].source;
    return source.line ? source.file : program->source_files.count;
}

static void write_file(Callgrind *callgrind, const char *key, uint32_t file)
{
    const Program *program = callgrind->timing->program;
    const char *name = program->text ? program->path : "";
    if (file < program->source_files.count && !callgrind->file_numbers[file]) {
        name = program->source_files.items[file];
        const char *path = find_source(&callgrind->arena, program, name, callgrind->options);
        name = path ? path : name;
    }
    write_name(callgrind, key, &callgrind->file_numbers[file], name);
}

static void write_position(const Callgrind *callgrind, uint32_t id)
{
    const Instruction *instruction = &callgrind->timing->program->instructions.items[id];
    fprintf(callgrind->out, "0x%x %u", instruction->address,
            instruction->source.line ? instruction->source.line : instruction->line);
}

static void write_cost(FILE *out, const Cost *cost)
{
    unsigned count = EVENT_COUNT;
    while (count > 1 && cost->events[count - 1] == 0)
        count--;
    for (unsigned i = 0; i < count; i++) {
        /* The readers' counters have 64 bits. */
        double value = fmin(round(cost->events[i]), 0x1p63);
        if (value == 0)
            fputs(" 0", out);
        else
            fprintf(out, " %" PRIu64, (uint64_t)value);
    }
    fputc('\n', out);
}

static void add_cost(Cost *sum, const Cost *cost)
{
    for (unsigned i = 0; i < EVENT_COUNT; i++)
        sum->events[i] += cost->events[i];
}

static Cost cost_of_call(const Call *call)
{
    Cost cost = {{[EVENT_ESTIMATED] = call->total_cycles}};
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        cost.events[FIRST_CAUSE_EVENT + cause] = call->causes[cause];
    cost.events[EVENT_CYCLES] = call->pass_cycles;
    return cost;
}

static void write_call(Callgrind *callgrind, const Call *call)
{
    const Program *program = callgrind->timing->program;
    const char *name = callee_name(program, call);
    uint32_t target = call->callee == NO_INDEX ? NO_INDEX : program->functions.items[call->callee].first;
    if (target == NO_INDEX)
        write_name(callgrind, "cfi", &(uint32_t){0}, "");
    else
        write_file(callgrind, "cfi", file_of(program, target));
    /* As in Callgrind, NAME'2 is the next level of a recursion. */
    if (call->is_recursive)
        name = arena_printf(&callgrind->arena, "%s'2", name);
    bool is_plain = target != NO_INDEX && !call->is_recursive;
    write_name(callgrind, "cfn", is_plain ? &callgrind->function_numbers[call->callee] : &(uint32_t){0},
               name);

    fprintf(callgrind->out, "calls=%.0f ", fmax(1, call->total_count));
    if (target == NO_INDEX)
        fputs("0x0 0", callgrind->out);
    else
        write_position(callgrind, target);
    fputc('\n', callgrind->out);
    write_position(callgrind, call->instruction);
    Cost cost = cost_of_call(call);
    write_cost(callgrind->out, &cost);
}

static void write_instruction(Callgrind *callgrind, uint32_t id)
{
    const Timing *timing = callgrind->timing;
    const Slot *slot = &timing->slots[id];
    double before = round(callgrind->estimated);
    if (!timing->machine.classic)
        callgrind->estimated += timing->estimate.instructions[id].cycles;
    Cost cost = {
        {[EVENT_CYCLES] = slot_cycles(slot), [EVENT_ESTIMATED] = round(callgrind->estimated) - before}};
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        cost.events[FIRST_CAUSE_EVENT + cause] = slot->cycles[cause];
    write_position(callgrind, id);
    write_cost(callgrind->out, &cost);
    add_cost(&callgrind->total, &cost);
}

static void write_function(Callgrind *callgrind, uint32_t index)
{
    const Timing *timing = callgrind->timing;
    const Function *function = &timing->program->functions.items[index];
    uint32_t own_file = file_of(timing->program, function->first), file = own_file;
    uint32_t call = timing->estimate.functions[index].first_call,
             calls_end = call + timing->estimate.functions[index].call_count;
    fputc('\n', callgrind->out);
    write_file(callgrind, "fl", file);
    write_name(callgrind, "fn", &callgrind->function_numbers[index], function->display_name);
    for (uint32_t id = function->first; id < function->first + function->count; id++) {
        if (file_of(timing->program, id) != file) {
            file = file_of(timing->program, id);
            write_file(callgrind, file == own_file ? "fe" : "fi", file);
        }
        write_instruction(callgrind, id);
        for (; call < calls_end && timing->estimate.calls.items[call].instruction <= id; call++)
            if (timing->estimate.calls.items[call].total_count > 0)
                write_call(callgrind, &timing->estimate.calls.items[call]);
    }
}

static void write_input(Callgrind *callgrind, const Timing *timing)
{
    const Program *program = timing->program;
    callgrind->timing = timing;
    callgrind->file_numbers = ARENA_NEW(&callgrind->arena, uint32_t, program->source_files.count + 1);
    callgrind->function_numbers = ARENA_NEW(&callgrind->arena, uint32_t, program->functions.count);
    fputc('\n', callgrind->out);
    write_name(callgrind, "ob", &(uint32_t){0}, program->path);
    for (uint32_t i = 0; i < program->functions.count; i++)
        if (timing->functions[i].selected)
            write_function(callgrind, i);
    arena_free(&callgrind->arena);
}

/* An event's name has only letters: "branch_miss" becomes "BranchMiss". */
static void write_event_name(FILE *out, Cause cause)
{
    const char *key = cause_key(cause);
    for (size_t i = 0; key[i]; i++)
        if (key[i] != '_')
            fputc(!i || key[i - 1] == '_' ? toupper(key[i]) : key[i], out);
}

static void write_header(FILE *out, const Timing *timings, size_t count)
{
    fputs("# callgrind format\nversion: 1\ncreator: spu-timing " VERSION "\ncmd:", out);
    Basis basis = BASIS_NONE;
    unsigned lower = 0;
    for (size_t i = 0; i < count; i++) {
        fputc(' ', out);
        text_print(out, timings[i].program->path);
        basis = MAXIMUM(basis, timings[i].estimate.basis);
        lower |= timings[i].estimate.lower;
    }
    fprintf(out, "\ndesc: Trip counts: %s%s\n", basis_name(basis),
            lower ? "; Estimated is a lower estimate" : "");
    print_caveats(out, "desc: Model: ", timings, count);
    fputs("positions: instr line\nevent: Cycles : Cycles in one pass\nevent: Estimated : Estimated cycles\n",
          out);
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        fputs("event: ", out);
        write_event_name(out, cause);
        fprintf(out, " : One pass, %s\n", cause_name(cause));
    }
    fputs("events: Cycles Estimated", out);
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        fputc(' ', out);
        write_event_name(out, cause);
    }
    fputc('\n', out);
}

void report_callgrind(FILE *out, const Timing *timings, size_t count, const ReportOptions *options)
{
    Callgrind callgrind = {.out = out, .options = options};
    write_header(out, timings, count);
    for (size_t i = 0; i < count; i++)
        write_input(&callgrind, &timings[i]);
    fputs("\ntotals:", out);
    write_cost(out, &callgrind.total);
}
