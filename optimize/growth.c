/* With one price for all words, every choice that is made saves more for each byte than any that is not. */
#include "optimize/growth.h"

#include <math.h>
#include <stdlib.h>

#include "optimize/passes.h"
#include "optimize/plan/cost.h"
#include "optimize/plan/layout.h"

/* By default the code may double. A small file may grow to this size, since one pipelined loop can need it. */
enum { SMALL_FILE = 4096 };
/* Each price that is tried plans the whole file again, so a large file gets fewer. */
enum { FEWEST_PRICES = 2, MOST_PRICES = 6, INSTRUCTIONS_TO_PLAN = 60000 };

/* In cycles for each word: of the whole program, and of one call however many there are. */
static const double least_price = 1, least_price_per_call = 0.02;

/* In a build many small files add up. So under --abi one more than doubles only where each hundredth of its size saves this many hundredths of its time. */
static const double least_return = 0.15;

uint64_t code_size(const Program *program)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < program->sections.count; i++)
        size += program->sections.items[i].is_code ? program->sections.items[i].size : 0;
    return size;
}

uint64_t code_size_limit(const Original *input)
{
    const OptimizeOptions *options = input->options;
    uint64_t size = code_size(input->program);
    if (options->max_growth.is_given)
        return size + (uint64_t)fmin((double)size * options->max_growth.percent / 100, UINT32_MAX);
    return MAXIMUM(2 * size, SMALL_FILE);
}

double function_calls(const Original *input, uint32_t function)
{
    const Timing *run = input->options->run;
    return fmax(1, (run ? timing_profile(run) : &input->timing.estimate)->functions[function].calls);
}

typedef struct {
    Original *original;
    Plan *started; /* by function */
    uint32_t done;
} PriceSearch;

static void advance(void *context, uint32_t instructions)
{
    PriceSearch *search = context;
    const OptimizeOptions *options = search->original->options;
    search->done += instructions;
    if (options->progress)
        options->progress(options->context, search->done, search->original->program->instructions.count);
}

static bool is_worth_its_size(const Original *original, uint64_t size, double price)
{
    const Original *input = original->input;
    if (!input->options->abi || input->options->max_growth.is_given || size <= 2 * code_size(input->program))
        return true;
    double cycles = 0;
    for (uint32_t f = 0; f < original->program->functions.count; f++) {
        Plan *plan = &original->plans[f];
        double total = plan->pieces.count ? plan_cost(plan, whole_of(plan)).total : 0;
        cycles += function_calls(input, f) * (total - plan->word_price * plan->word_count);
    }
    return price * (double)size / 4 >= least_return * cycles;
}

/* Says whether the plans fit. */
static bool plan_at(PriceSearch *search, double price)
{
    Original *original = search->original;
    uint64_t size = code_size(original->program);
    uint32_t loops_tried = search->done = 0;
    for (uint32_t f = 0; f < original->program->functions.count; f++) {
        const Function *function = &original->program->functions.items[f];
        Plan *plan = &original->plans[f];
        if (!plan->pieces.count) {
            advance(search, function->count);
            continue;
        }
        Plan fresh = plan_save(&search->started[f]);
        plan_restore(plan, &fresh);
        plan->word_price = fmax(price / function_calls(original->input, f), least_price_per_call);
        improve_plan(plan, &loops_tried, advance, search);
        free(lay_out(plan, whole_of(plan), function->address).items);
        /* What follows keeps its place in a quadword. */
        size += (4 * ((uint64_t)plan->word_count - function->count) + 12) / QUADWORD_BYTES * QUADWORD_BYTES;
    }
    return size <= code_size_limit(original->input) && is_worth_its_size(original, size, price);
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
    bool fits = false;
    for (uint32_t i = 0; i < MAXIMUM(FEWEST_PRICES, MINIMUM(tries, MOST_PRICES)); i++) {
        double price = sqrt(low * high);
        fits = plan_at(search, price);
        *(fits ? &high : &low) = price;
    }
    if (!fits)
        plan_at(search, high);
}

void plan_within_limit(Original *original)
{
    uint32_t count = original->program->functions.count;
    PriceSearch search = {.original = original, .started = alloc_zeroed(count, sizeof(Plan))};
    for (uint32_t f = 0; f < count; f++)
        search.started[f] = plan_save(&original->plans[f]);
    if (!plan_at(&search, least_price) && count)
        find_price(&search);
    for (uint32_t f = 0; f < count; f++)
        plan_free(&search.started[f]);
    free(search.started);
}

typedef struct {
    uint32_t function;
    double bytes, gain_per_byte;
} Purchase;

static int compare_purchases(const void *left, const void *right)
{
    const Purchase *a = left, *b = right;
    return a->gain_per_byte != b->gain_per_byte ? ORDER(a->gain_per_byte, b->gain_per_byte) : ORDER(a->function, b->function);
}

bool shed_plans(Original *original, const Version *version, bool *is_wanted)
{
    const Original *input = original->input;
    VECTOR(Purchase) purchases = {0};
    for (uint32_t f = 0; f < input->program->functions.count; f++) {
        double bytes = 4 * ((double)version->program.functions.items[f].count - input->program->functions.items[f].count);
        double gain = input->timing.estimate.functions[f].self - version->timing.estimate.functions[f].self;
        bytes = fmax(bytes, 1);
        is_wanted[f] = version->plans[f] != NULL;
        if (is_wanted[f])
            VECTOR_PUSH(purchases, (Purchase){f, bytes, gain * function_calls(input, f) / bytes});
    }
    sort_items(purchases.items, purchases.count, sizeof(Purchase), compare_purchases);
    double excess = (double)(code_size(&version->program) - code_size_limit(input));
    for (uint32_t i = 0; i < purchases.count && excess > 0; i++) {
        is_wanted[purchases.items[i].function] = false;
        original->reasons[purchases.items[i].function] = "its gain is not worth its bytes under --max-growth";
        excess -= purchases.items[i].bytes;
    }
    free(purchases.items);
    return purchases.count > 0;
}
