/* With one price for all words, every choice that is made saves more for each byte than any that is not. */
#include "optimize/growth.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "optimize/block/block.h"
#include "optimize/block/order.h"
#include "optimize/hints/hints.h"
#include "optimize/modulo/loop.h"
#include "optimize/plan/trial.h"

/* By default the code may double. One pipelined loop can need more than that of a small file. So such a file
 * may grow to the first size, or under --abi, which is meant for every file of a build, by the second. */
enum { SMALL_FILE = 4096, SMALL_GROWTH = 1024 };
enum { LEAST_STACK = 2000 };
/* Each price that is tried plans the whole file again, so a large file gets fewer. */
enum { FEWEST_PRICES = 2, MOST_PRICES = 5, INSTRUCTIONS_TO_PLAN = 60000 };

/* In cycles for each word: of the whole program, and of one call however many there are. */
static const double least_price = 1, least_price_per_call = 0.02;

/* In a build many small files add up. So under --abi a file more than doubles only where a further 1% of its
 * size saves at least this many percent of its time. */
static const double least_return = 0.15;

uint64_t code_size(const Program *program)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < program->sections.count; i++)
        size += program->sections.items[i].is_code ? program->sections.items[i].size : 0;
    return size;
}

uint64_t data_size(const Program *program)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < program->sections.count; i++) {
        const Section *section = &program->sections.items[i];
        if (!section->is_code && (!strncmp(section->name, ".data", 5) || !strncmp(section->name, ".bss", 4) ||
                                  !strncmp(section->name, ".rodata", 7)))
            size += section->size;
    }
    return size;
}

uint64_t code_size_limit(const Original *input)
{
    const OptimizeOptions *options = input->options;
    uint64_t size = code_size(input->program);
    if (options->max_growth.is_given)
        return size + (uint64_t)fmin((double)size * options->max_growth.percent / 100, UINT32_MAX);
    if (!options->abi)
        return MAXIMUM(2 * size, SMALL_FILE);
    uint64_t growth = MAXIMUM(size, SMALL_GROWTH), whole = size + data_size(input->program);
    /* A build must still link, and the stack and other files need room too. A file that leaves none for a
     * stack must be one of overlays. */
    return size + (whole + LEAST_STACK <= LOCAL_STORE_SIZE ? MINIMUM(growth, (LOCAL_STORE_SIZE - whole) / 2)
                                                           : growth);
}

double function_calls(const Original *input, uint32_t function)
{
    const Timing *run = input->options->run;
    return fmax(1, (run ? timing_profile(run) : &input->timing.estimate)->functions[function].calls);
}

/* A function's plan at some price. */
typedef struct {
    PlanSnapshot saved;
    RegionNotes *notes;
    int64_t growth; /* in bytes */
    double cycles;  /* of all its calls; only for a small file */
} Variant;

/* The plans at the highest price that is too low, and at the lowest that is high enough. */
typedef struct {
    Original *original;
    uint32_t count;
    bool weighs_return;     /* see least_return */
    PlanSnapshot *started;  /* by function, as are the variants */
    Variant *large, *small; /* null until such a price is found */
    uint32_t done, loops_tried;
} PriceSearch;

static void advance(PriceSearch *search, uint32_t instructions)
{
    const OptimizeOptions *options = search->original->options;
    search->done += instructions;
    if (options->progress)
        options->progress(options->context, search->done, search->original->program->instructions.count);
}

/* Schedules all blocks, and then takes loops and hints from the hottest region down, so that the hottest
 * branch gets the best place for its hint. */
static void improve_plan(PriceSearch *search, Plan *plan)
{
    schedule_regions(plan);
    restore_hints(plan);

    int32_t *coldness = alloc_zeroed(plan->region_count, sizeof *coldness);
    for (uint32_t i = 0; i < plan->region_count; i++)
        coldness[i] = -ilogb(plan->regions[i].weight);
    uint32_t *order = order_by(coldness, plan->region_count);
    for (uint32_t i = 0; i < plan->region_count; i++) {
        if (!is_within_stretch(plan, order[i]))
            continue;
        improve_hint(plan, window_around(plan, order[i]), order[i]);
        pipeline_loop(plan, order[i], &search->loops_tried);
        advance(search, plan->regions[order[i]].count);
    }
    free(order);
    free(coldness);
}

static Variant plan_function(PriceSearch *search, uint32_t index, double price)
{
    const Original *input = search->original->input;
    Plan *plan = &search->original->plans[index];
    double calls = function_calls(input, index);
    plan_restore(plan, &search->started[index]);
    plan->word_price = fmax(price / calls, least_price_per_call);
    plan->is_short_of_room = price > least_price;
    improve_plan(search, plan);
    free(lay_out(plan, whole_of(plan), plan->function->address).items);
    /* What follows keeps its place in a quadword. */
    int64_t growth = 4 * ((int64_t)plan->word_count - plan->function->count);
    Variant variant = {plan_save(plan, whole_of(plan)),
                       arena_copy(&plan->flow.arena, plan->notes, plan->region_count, sizeof(RegionNotes)),
                       growth + (-growth & (QUADWORD_BYTES - 1)), 0};
    if (search->weighs_return) {
        double total = plan_cost(plan, whole_of(plan)).total;
        variant.cycles = calls * (total - plan->word_price * plan->word_count);
    }
    return variant;
}

static void variants_free(Variant *variants, uint32_t count)
{
    for (uint32_t f = 0; variants && f < count; f++)
        snapshot_free(&variants[f].saved);
    free(variants);
}

static int64_t size_with(const PriceSearch *search, const Variant *variants)
{
    int64_t size = (int64_t)code_size(search->original->program);
    for (uint32_t f = 0; f < search->count; f++)
        size += variants[f].growth;
    return size;
}

/* What the code may take whatever it gains. */
static int64_t free_size(const PriceSearch *search)
{
    const Original *input = search->original->input;
    return (int64_t)MINIMUM(search->weighs_return ? 2 * code_size(input->program) : UINT64_MAX,
                            code_size_limit(input));
}

static bool fits(const PriceSearch *search, const Variant *variants, double price)
{
    int64_t size = size_with(search, variants);
    double cycles = 0;
    for (uint32_t f = 0; f < search->count; f++)
        cycles += variants[f].cycles;
    return size <= free_size(search) ||
           (search->weighs_return && size <= (int64_t)code_size_limit(search->original->input) &&
            price * (double)size / 4 >= least_return * cycles);
}

/* A function that is no smaller at the higher of the known prices is not planned again. */
static bool try_price(PriceSearch *search, double price)
{
    Variant *variants = alloc_zeroed(search->count, sizeof *variants);
    search->done = search->loops_tried = 0;
    for (uint32_t f = 0; f < search->count; f++) {
        Plan *plan = &search->original->plans[f];
        if (!plan->pieces.count) {
            advance(search, search->original->program->functions.items[f].count);
        } else if (search->large &&
                   search->large[f].growth <= (search->small ? search->small[f].growth : 0)) {
            variants[f] = search->large[f];
            plan_restore(plan, &variants[f].saved);
            variants[f].saved = plan_save(plan, whole_of(plan));
        } else {
            variants[f] = plan_function(search, f, price);
        }
    }
    bool is_enough = fits(search, variants, price);
    Variant **replaced = is_enough ? &search->small : &search->large;
    variants_free(*replaced, search->count);
    *replaced = variants;
    return is_enough;
}

/* At this price, doubling the code would have to save every cycle. */
static double highest_price(const Original *input)
{
    double cycles = 0;
    for (uint32_t f = 0; f < input->program->functions.count; f++)
        if (input->plans[f].pieces.count)
            cycles += function_calls(input, f) * input->timing.estimate.functions[f].self;
    return fmax(cycles / input->program->instructions.count, 16 * least_price);
}

static void find_price(PriceSearch *search)
{
    const Original *input = search->original->input;
    uint32_t tries = INSTRUCTIONS_TO_PLAN / input->program->instructions.count;
    double low = least_price, high = highest_price(input);
    for (uint32_t i = 0; i < MAXIMUM(FEWEST_PRICES, MINIMUM(tries, MOST_PRICES)); i++) {
        double price = sqrt(low * high);
        *(try_price(search, price) ? &high : &low) = price;
    }
    if (!search->small)
        try_price(search, high);
}

/* The bytes that are left over go to the functions whose larger plan they pay for. */
static void adopt_plans(const PriceSearch *search)
{
    const Variant *base = search->small ? search->small : search->large;
    int64_t room = free_size(search) - size_with(search, base);
    for (uint32_t f = 0; f < search->count; f++) {
        const Variant *variant = &base[f];
        Plan *plan = &search->original->plans[f];
        if (!variant->saved.pieces.count)
            continue;
        if (search->large && search->large[f].growth - variant->growth <= room) {
            room -= search->large[f].growth - variant->growth;
            variant = &search->large[f];
        }
        plan_restore(plan, &variant->saved);
        plan->notes = variant->notes;
    }
}

void plan_within_limit(Original *original)
{
    uint32_t count = original->program->functions.count;
    const Original *input = original->input;
    PriceSearch search = {.original = original,
                          .count = count,
                          .weighs_return = input->options->abi && !input->options->max_growth.is_given &&
                                           code_size(input->program) < SMALL_GROWTH,
                          .started = alloc_zeroed(count, sizeof(PlanSnapshot))};
    for (uint32_t f = 0; f < count; f++)
        if (original->plans[f].pieces.count)
            search.started[f] = plan_save(&original->plans[f], whole_of(&original->plans[f]));
    if (!try_price(&search, least_price) && count)
        find_price(&search);
    adopt_plans(&search);
    for (uint32_t f = 0; f < count; f++)
        snapshot_free(&search.started[f]);
    free(search.started);
    variants_free(search.large, count);
    variants_free(search.small, count);
}

typedef struct {
    uint32_t function;
    bool is_edited; /* by a round, which leaves it worse than the input's unless it is scheduled */
    double bytes, gain_per_byte;
} PlanYield;

static int compare_yields(const void *left, const void *right)
{
    const PlanYield *a = left, *b = right;
    if (a->is_edited != b->is_edited)
        return ORDER(a->is_edited, b->is_edited);
    return a->gain_per_byte != b->gain_per_byte ? ORDER(a->gain_per_byte, b->gain_per_byte)
                                                : ORDER(a->function, b->function);
}

bool shed_plans(Original *original, const Version *version, bool *is_wanted)
{
    const Original *input = original->input;
    VECTOR(PlanYield) yields = {0};
    for (uint32_t f = 0; f < input->program->functions.count; f++) {
        double bytes = 4 * ((double)version->program.functions.items[f].count -
                            input->program->functions.items[f].count);
        double gain = input->timing.estimate.functions[f].self - version->timing.estimate.functions[f].self;
        /* What follows keeps its place in a quadword. */
        bytes = fmax(ceil(bytes / QUADWORD_BYTES) * QUADWORD_BYTES, 1);
        is_wanted[f] = version->plans[f] != NULL;
        if (is_wanted[f])
            VECTOR_PUSH(yields, (PlanYield){f, original->rounds[f].remark != NULL, bytes,
                                            gain * function_calls(input, f) / bytes});
    }
    sort_items(yields.items, yields.count, sizeof(PlanYield), compare_yields);
    double excess = (double)(code_size(&version->program) - code_size_limit(input));
    for (uint32_t i = 0; i < yields.count && excess > 0; i++) {
        is_wanted[yields.items[i].function] = false;
        original->reasons[yields.items[i].function] = "its gain is not worth its bytes under --max-growth";
        excess -= yields.items[i].bytes;
    }
    free(yields.items);
    return yields.count > 0;
}
