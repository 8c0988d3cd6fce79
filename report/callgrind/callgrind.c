/* --format=callgrind: a profile in the format that Valgrind's manual specifies, for KCachegrind and
 * callgrind_annotate. */
#include <ctype.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "report/common/caveats.h"
#include "report/common/excerpt.h"
#include "report/common/places.h"
#include "report/common/totals.h"

/* A run has no use for the estimate, and counts its instructions in that place. */
enum {
    EVENT_CYCLES,
    EVENT_ESTIMATED_OR_INSTRUCTIONS,
    FIRST_CAUSE_EVENT,
    EVENT_COUNT = FIRST_CAUSE_EVENT + CAUSE_COUNT
};

typedef struct {
    double events[EVENT_COUNT];
} Cost;

typedef struct {
    Printer *out;
    const ReportOptions *options;
    bool has_many_inputs;
    uint32_t names;   /* how many have been given a number */
    double estimated; /* so far: rounding the running sum keeps the total right */
    Cost total;

    Arena arena; /* the rest is about the input at hand */
    const Timing *timing;
    uint32_t *file_numbers; /* by source file, then the input itself; 0 until it is written */
    bool *is_called_across; /* likewise: a function in it is called from another file */
    uint32_t *function_numbers;
} Callgrind;

/* Every name gets a number, or else one that starts with "(1)" would be read as a reference. */
static void write_name(Callgrind *callgrind, const char *key, uint32_t *number, const char *name)
{
    if (*number) {
        print_format(callgrind->out, "%s=(%u)\n", key, *number);
        return;
    }
    *number = ++callgrind->names;
    print_format(callgrind->out, "%s=(%u) ", key, *number);
    while (isspace((unsigned char)*name))
        name++;
    print_line(callgrind->out, *name ? name : "???");
}

/* An instruction without a source line is charged to its line of the input. */
static uint32_t file_of(const Program *program, uint32_t instruction)
{
    SourcePlace source = program->instructions.items[instruction].source;
    return source.line ? source.file : program->source_files.count;
}

/* callgrind_annotate strips its working folder from the name of a function's file, but not from that of a
 * callee's, and would then take one function for two. */
static const char *below_working_folder(const char *path)
{
    char folder[FILENAME_MAX];
    size_t length = getcwd(folder, sizeof folder) ? strlen(folder) : 0;
    return length && strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : path;
}

static const char *name_of_file(Callgrind *callgrind, uint32_t file)
{
    const Program *program = callgrind->timing->program;
    const char *name = program->path;
    if (file < program->source_files.count) {
        name = program->source_files.items[file];
        const char *path = find_source(&callgrind->arena, program, name, callgrind->options);
        name = path ? path : name;
    } else if (!program->text) {
        /* A binary is no source to annotate, but its name keeps two inputs' functions apart. */
        return callgrind->has_many_inputs ? arena_printf(&callgrind->arena, "??? in %s", name) : "";
    }
    return callgrind->is_called_across[file] ? below_working_folder(name) : name;
}

static void write_file(Callgrind *callgrind, const char *key, uint32_t file)
{
    uint32_t *number = &callgrind->file_numbers[file];
    write_name(callgrind, key, number, *number ? "" : name_of_file(callgrind, file));
}

static void write_position(const Callgrind *callgrind, uint32_t id)
{
    const Instruction *instruction = &callgrind->timing->program->instructions.items[id];
    print_format(callgrind->out, "0x%x %u", instruction->address,
                 instruction->source.line ? instruction->source.line : instruction->line);
}

static void write_cost(Printer *out, const Cost *cost)
{
    unsigned count = EVENT_COUNT;
    while (count > 1 && cost->events[count - 1] == 0)
        count--;
    for (unsigned i = 0; i < count; i++) {
        print_string(out, " ");
        /* The readers' counters have 64 bits. */
        print_number(out, (uint64_t)fmin(round(cost->events[i]), 0x1p63), 0);
    }
    print_string(out, "\n");
}

static Cost cost_of(double cycles, double second, const double causes[CAUSE_COUNT])
{
    Cost cost = {{[EVENT_CYCLES] = cycles, [EVENT_ESTIMATED_OR_INSTRUCTIONS] = second}};
    memcpy(cost.events + FIRST_CAUSE_EVENT, causes, CAUSE_COUNT * sizeof *causes);
    return cost;
}

static Cost cost_of_call(const Timing *timing, const Call *call)
{
    if (call->is_recursive)
        return (Cost){{0}};
    return timing->run ? cost_of(call->total_cycles, call->total_instructions, call->causes)
                       : cost_of(call->pass_cycles, call->total_cycles, call->causes);
}

static void write_call(Callgrind *callgrind, const Call *call)
{
    const Program *program = callgrind->timing->program;
    const char *name = callee_name(program, call);
    uint32_t target = call->callee == NO_INDEX ? NO_INDEX : program->functions.items[call->callee].first;
    if (target == NO_INDEX)
        write_name(callgrind, "cfi", &(uint32_t){0}, "");
    else if (file_of(program, target) != file_of(program, call->instruction))
        write_file(callgrind, "cfi", file_of(program, target));
    /* As in Callgrind, NAME'2 is the next level of a recursion. */
    if (call->is_recursive)
        name = arena_printf(&callgrind->arena, "%s'2", name);
    bool is_plain = target != NO_INDEX && !call->is_recursive;
    write_name(callgrind, "cfn", is_plain ? &callgrind->function_numbers[call->callee] : &(uint32_t){0},
               name);

    print_format(callgrind->out, "calls=%.0f ", fmax(1, call->total_count));
    if (target == NO_INDEX)
        print_string(callgrind->out, "0x0 0");
    else
        write_position(callgrind, target);
    print_string(callgrind->out, "\n");
    write_position(callgrind, call->instruction);
    Cost cost = cost_of_call(callgrind->timing, call);
    write_cost(callgrind->out, &cost);
}

static Cost static_cost(Callgrind *callgrind, uint32_t id)
{
    const Timing *timing = callgrind->timing;
    const Slot *slot = &timing->slots[id];
    double before = round(callgrind->estimated);
    if (!timing->machine.classic)
        callgrind->estimated += timing->estimate.instructions[id].cycles;
    double causes[CAUSE_COUNT];
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        causes[cause] = slot->cycles[cause];
    return cost_of(slot_cycles(slot), round(callgrind->estimated) - before, causes);
}

static void write_instruction(Callgrind *callgrind, uint32_t id)
{
    const Profile *run = callgrind->timing->run;
    if (run && run->instructions[id].count == 0)
        return;
    Cost cost =
        run ? cost_of(run->instructions[id].cycles, run->instructions[id].count, run->breakdowns[id].causes)
            : static_cost(callgrind, id);
    write_position(callgrind, id);
    write_cost(callgrind->out, &cost);
    for (unsigned i = 0; i < EVENT_COUNT; i++)
        callgrind->total.events[i] += cost.events[i];
}

static void write_function(Callgrind *callgrind, uint32_t index)
{
    const Timing *timing = callgrind->timing;
    const Function *function = &timing->program->functions.items[index];
    uint32_t own_file = file_of(timing->program, function->first), file = own_file;
    const Profile *profile = timing_profile(timing);
    uint32_t call = profile->functions[index].first_call,
             calls_end = call + profile->functions[index].call_count;
    print_string(callgrind->out, "\n");
    write_file(callgrind, "fl", file);
    write_name(callgrind, "fn", &callgrind->function_numbers[index], function->display_name);
    for (uint32_t id = function->first; id < function->first + function->count; id++) {
        if (file_of(timing->program, id) != file) {
            file = file_of(timing->program, id);
            write_file(callgrind, file == own_file ? "fe" : "fi", file);
        }
        write_instruction(callgrind, id);
        for (; call < calls_end && profile->calls.items[call].instruction <= id; call++)
            if (profile->calls.items[call].total_count > 0)
                write_call(callgrind, &profile->calls.items[call]);
    }
}

static void write_input(Callgrind *callgrind, const Timing *timing)
{
    const Program *program = timing->program;
    callgrind->timing = timing;
    callgrind->file_numbers = ARENA_NEW(&callgrind->arena, uint32_t, program->source_files.count + 1);
    callgrind->is_called_across = ARENA_NEW(&callgrind->arena, bool, program->source_files.count + 1);
    for (uint32_t i = 0; i < timing_profile(timing)->calls.count; i++) {
        const Call *call = &timing_profile(timing)->calls.items[i];
        if (call->callee == NO_INDEX)
            continue;
        uint32_t file = file_of(program, program->functions.items[call->callee].first);
        callgrind->is_called_across[file] |= file != file_of(program, call->instruction);
    }
    callgrind->function_numbers = ARENA_NEW(&callgrind->arena, uint32_t, program->functions.count);
    print_string(callgrind->out, "\n");
    write_name(callgrind, "ob", &(uint32_t){0}, program->path);
    for (uint32_t i = 0; i < program->functions.count; i++)
        if (timing->functions[i].selected)
            write_function(callgrind, i);
    arena_free(&callgrind->arena);
}

/* An event's name has only letters: "branch_miss" becomes "BranchMiss". */
static void write_event_name(Printer *out, Cause cause)
{
    const char *key = cause_key(cause);
    for (size_t i = 0; key[i]; i++)
        if (key[i] != '_')
            print_format(out, "%c", !i || key[i - 1] == '_' ? toupper(key[i]) : key[i]);
}

static void write_header(Printer *out, const Timing *timings, size_t count)
{
    print_string(out, "# callgrind format\nversion: 1\ncreator: spu-timing " VERSION "\ncmd:");
    Basis basis = BASIS_NONE;
    unsigned lower = 0;
    for (size_t i = 0; i < count; i++) {
        print_string(out, " ");
        print_text(out, timings[i].program->path);
        basis = MAXIMUM(basis, timings[i].estimate.basis);
        lower |= timings[i].estimate.lower;
    }
    bool is_run = count && timings->run;
    print_string(out, "\n");
    if (is_run)
        print_run_totals(out, "desc: Model: ", timings);
    else
        print_format(out, "desc: Trip counts: %s%s\n", basis_name(basis),
                     lower ? "; Estimated is a lower estimate" : "");
    print_caveats(out, "desc: Model: ", timings, count, true);
    print_string(out, "positions: instr line\n");
    print_string(out,
                 is_run ? "event: Cycles : Cycles in the run\nevent: Instructions : Instructions in the run\n"
                        : "event: Cycles : Cycles in one pass\nevent: Estimated : Estimated cycles\n");
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        print_string(out, "event: ");
        write_event_name(out, cause);
        print_format(out, " : %s, %s\n", is_run ? "Run" : "One pass", cause_name(cause));
    }
    print_string(out, is_run ? "events: Cycles Instructions" : "events: Cycles Estimated");
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        print_string(out, " ");
        write_event_name(out, cause);
    }
    print_string(out, "\n");
}

void report_callgrind(Printer *out, const Timing *timings, size_t count, const ReportOptions *options)
{
    Callgrind callgrind = {.out = out, .options = options, .has_many_inputs = count > 1};
    write_header(out, timings, count);
    for (size_t i = 0; i < count; i++)
        write_input(&callgrind, &timings[i]);
    print_string(out, "\ntotals:");
    write_cost(out, &callgrind.total);
}
