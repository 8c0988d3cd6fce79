/* --format=callgrind: a profile in the format that Valgrind's manual specifies, for KCachegrind and
 * callgrind_annotate. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "call_graph.h"
#include "excerpt.h"
#include "text.h"
#include "wording.h"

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
    Cost *inclusive;       /* by function */
    double *counted_calls; /* by function: how often the selected functions call it */
} Profile;

/* Every name gets a number, or else one that starts with "(1)" would be read as a reference. */
static void write_name(Profile *profile, const char *key, uint32_t *number, const char *name)
{
    if (*number) {
        fprintf(profile->out, "%s=(%u)\n", key, *number);
        return;
    }
    *number = ++profile->names;
    fprintf(profile->out, "%s=(%u) ", key, *number);
    while (isspace((unsigned char)*name))
        name++;
    text_print(profile->out, *name ? name : "???");
    fputc('\n', profile->out);
}

/* An instruction without a source line is charged to its line of the input. */
static uint32_t file_of(const Program *program, uint32_t instruction)
{
    SourcePlace source = program->instructions.items[instruction].source;
    return source.line ? source.file : program->source_files.count;
}

static void write_file(Profile *profile, const char *key, uint32_t file)
{
    const Program *program = profile->timing->program;
    const char *name = program->text ? program->path : "";
    if (file < program->source_files.count && !profile->file_numbers[file]) {
        name = program->source_files.items[file];
        const char *path = find_source(&profile->arena, program, name, profile->options);
        name = path ? path : name;
    }
    write_name(profile, key, &profile->file_numbers[file], name);
}

static void write_position(const Profile *profile, uint32_t id)
{
    const Instruction *instruction = &profile->timing->program->instructions.items[id];
    fprintf(profile->out, "0x%x %u", instruction->address,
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

static void add_cost(Cost *sum, const Cost *cost, double share)
{
    for (unsigned i = 0; i < EVENT_COUNT; i++)
        sum->events[i] += cost->events[i] * share;
}

static bool carries_cost(const Timing *timing, const Call *call)
{
    return call->total_count > 0 && !call->is_recursive && call->callee != NO_INDEX &&
           timing->functions[call->caller].selected && timing->functions[call->callee].selected;
}

/* The readers expect the calls of a function to add up to its inclusive cost in every event, so its one pass
 * is shared among its callers by their number of calls. */
static Cost cost_of_call(const Profile *profile, const Call *call)
{
    Cost cost = {0};
    if (carries_cost(profile->timing, call))
        add_cost(&cost, &profile->inclusive[call->callee],
                 call->total_count / profile->counted_calls[call->callee]);
    cost.events[EVENT_ESTIMATED] = call->total_cycles;
    return cost;
}

/* The functions, each before all that it calls. */
static IndexVector callers_first(const Timing *timing)
{
    uint32_t count = timing->program->functions.count;
    uint32_t *callers_left = alloc_zeroed(count, sizeof *callers_left);
    for (uint32_t i = 0; i < timing->calls.count; i++)
        if (carries_cost(timing, &timing->calls.items[i]))
            callers_left[timing->calls.items[i].callee]++;
    IndexVector order = {0};
    for (uint32_t i = 0; i < count; i++)
        if (!callers_left[i])
            VECTOR_PUSH(order, i);
    for (uint32_t done = 0; done < order.count; done++) {
        const FunctionTiming *function = &timing->functions[order.items[done]];
        for (uint32_t i = 0; i < function->call_count; i++) {
            const Call *call = &timing->calls.items[function->first_call + i];
            if (carries_cost(timing, call) && !--callers_left[call->callee])
                VECTOR_PUSH(order, call->callee);
        }
    }
    free(callers_left);
    return order;
}

static void sum_inclusive(Profile *profile)
{
    const Timing *timing = profile->timing;
    for (uint32_t i = 0; i < timing->calls.count; i++)
        if (carries_cost(timing, &timing->calls.items[i]))
            profile->counted_calls[timing->calls.items[i].callee] += timing->calls.items[i].total_count;
    IndexVector order = callers_first(timing);
    for (uint32_t left = order.count; left--;) {
        const FunctionTiming *function = &timing->functions[order.items[left]];
        Cost *sum = &profile->inclusive[order.items[left]];
        sum->events[EVENT_CYCLES] = (double)function->totals.cycles;
        for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
            sum->events[FIRST_CAUSE_EVENT + cause] = function->totals.causes.cycles[cause];
        for (uint32_t i = 0; i < function->call_count; i++) {
            Cost cost = cost_of_call(profile, &timing->calls.items[function->first_call + i]);
            add_cost(sum, &cost, 1);
        }
    }
    free(order.items);
}

static void write_call(Profile *profile, const Call *call)
{
    const Program *program = profile->timing->program;
    const char *name = callee_name(program, call);
    uint32_t target = call->callee == NO_INDEX ? NO_INDEX : program->functions.items[call->callee].first;
    if (target == NO_INDEX)
        write_name(profile, "cfi", &(uint32_t){0}, "");
    else
        write_file(profile, "cfi", file_of(program, target));
    /* As in Callgrind, NAME'2 is the next level of a recursion. */
    if (call->is_recursive)
        name = arena_printf(&profile->arena, "%s'2", name);
    bool is_plain = target != NO_INDEX && !call->is_recursive;
    write_name(profile, "cfn", is_plain ? &profile->function_numbers[call->callee] : &(uint32_t){0}, name);

    fprintf(profile->out, "calls=%.0f ", fmax(1, call->total_count));
    if (target == NO_INDEX)
        fputs("0x0 0", profile->out);
    else
        write_position(profile, target);
    fputc('\n', profile->out);
    write_position(profile, call->instruction);
    Cost cost = cost_of_call(profile, call);
    write_cost(profile->out, &cost);
}

static void write_instruction(Profile *profile, uint32_t id)
{
    const Timing *timing = profile->timing;
    const Slot *slot = &timing->slots[id];
    double before = round(profile->estimated);
    if (!timing->machine.classic)
        profile->estimated += timing->estimated_cycles[id];
    Cost cost = {
        {[EVENT_CYCLES] = slot_cycles(slot), [EVENT_ESTIMATED] = round(profile->estimated) - before}};
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        cost.events[FIRST_CAUSE_EVENT + cause] = slot->cycles[cause];
    write_position(profile, id);
    write_cost(profile->out, &cost);
    add_cost(&profile->total, &cost, 1);
}

static void write_function(Profile *profile, uint32_t index)
{
    const Timing *timing = profile->timing;
    const Function *function = &timing->program->functions.items[index];
    uint32_t own_file = file_of(timing->program, function->first), file = own_file;
    uint32_t call = timing->functions[index].first_call,
             calls_end = call + timing->functions[index].call_count;
    fputc('\n', profile->out);
    write_file(profile, "fl", file);
    write_name(profile, "fn", &profile->function_numbers[index], function->display_name);
    for (uint32_t id = function->first; id < function->first + function->count; id++) {
        if (file_of(timing->program, id) != file) {
            file = file_of(timing->program, id);
            write_file(profile, file == own_file ? "fe" : "fi", file);
        }
        write_instruction(profile, id);
        for (; call < calls_end && timing->calls.items[call].instruction <= id; call++)
            if (timing->calls.items[call].total_count > 0)
                write_call(profile, &timing->calls.items[call]);
    }
}

static void write_input(Profile *profile, const Timing *timing)
{
    const Program *program = timing->program;
    profile->timing = timing;
    profile->file_numbers = ARENA_NEW(&profile->arena, uint32_t, program->source_files.count + 1);
    profile->function_numbers = ARENA_NEW(&profile->arena, uint32_t, program->functions.count);
    profile->inclusive = ARENA_NEW(&profile->arena, Cost, program->functions.count);
    profile->counted_calls = ARENA_NEW(&profile->arena, double, program->functions.count);
    sum_inclusive(profile);
    fputc('\n', profile->out);
    write_name(profile, "ob", &(uint32_t){0}, program->path);
    for (uint32_t i = 0; i < program->functions.count; i++)
        if (timing->functions[i].selected)
            write_function(profile, i);
    arena_free(&profile->arena);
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
        basis = MAXIMUM(basis, timings[i].estimate_basis);
        lower |= timings[i].estimate_lower;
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
    Profile profile = {.out = out, .options = options};
    write_header(out, timings, count);
    for (size_t i = 0; i < count; i++)
        write_input(&profile, &timings[i]);
    fputs("\ntotals:", out);
    write_cost(out, &profile.total);
}
