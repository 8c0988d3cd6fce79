/* A series keeps its first events as they are, and merges the rest ever more coarsely. */
#include "timeline.h"

enum { FIRST_GRAIN = 64, LOOK_BACK = 8 };

static int compare_starts(const void *first, const void *second)
{
    const TimelineEvent *a = first, *b = second;
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    return a->number != b->number ? ORDER(a->number, b->number) : ORDER(a->end, b->end);
}

static int compare_kinds(const TimelineEvent *a, const TimelineEvent *b)
{
    if (a->subject != b->subject)
        return ORDER(a->subject, b->subject);
    return a->lane != b->lane ? ORDER(a->lane, b->lane) : ORDER(a->instruction, b->instruction);
}

static int compare_kinds_then_starts(const void *first, const void *second)
{
    int order = compare_kinds(first, second);
    return order ? order : compare_starts(first, second);
}

static bool merge(TimelineEvent *into, const TimelineEvent *event, int64_t grain)
{
    if (compare_kinds(into, event) || into->start / grain != event->start / grain)
        return false;
    into->start = MINIMUM(into->start, event->start);
    into->end = MAXIMUM(into->end, event->end);
    into->number = MINIMUM(into->number, event->number);
    into->count += event->count;
    into->amount += event->amount;
    return true;
}

/* The events after the first `exact` must be in order of kind and start. */
static void merge_neighbours(EventSeries *series, uint32_t exact)
{
    TimelineEvent *events = series->events.items;
    uint32_t kept = exact;
    for (uint32_t i = exact; i < series->events.count; i++)
        if (kept == exact || !merge(&events[kept - 1], &events[i], series->grain))
            events[kept++] = events[i];
    series->events.count = kept;
}

/* Merges until half the room after the exact events is free, or each kind is down to one event. */
static void make_room(EventSeries *series, uint32_t exact)
{
    TimelineEvent *rest = series->events.items + exact;
    uint32_t count = series->events.count - exact;
    int64_t first = INT64_MAX, last = 0;
    for (uint32_t i = 0; i < count; i++) {
        first = MINIMUM(first, rest[i].start);
        last = MAXIMUM(last, rest[i].start);
    }
    series->merged_from = first;
    series->grain = MAXIMUM(series->grain, FIRST_GRAIN);
    sort_items(rest, count, sizeof *rest, compare_kinds_then_starts);
    merge_neighbours(series, exact);
    while (series->events.count - exact > exact / 2 && series->grain <= last) {
        series->grain *= 2;
        merge_neighbours(series, exact);
    }
    series->room = MAXIMUM(2 * exact, exact + 2 * (series->events.count - exact));
}

void timeline_add(const Timeline *timeline, EventSeries *series, TimelineEvent event)
{
    if (!timeline->is_recorded)
        return;
    uint32_t exact = timeline->limit / 2;
    if (series->events.count >= MAXIMUM(timeline->limit, series->room))
        make_room(series, exact);
    /* In a loop the same few kinds take turns, so most events find their own here and need no sorting. */
    uint32_t count = series->events.count;
    for (uint32_t i = count; series->grain && i > exact && count - i < LOOK_BACK; i--)
        if (merge(&series->events.items[i - 1], &event, series->grain))
            return;
    VECTOR_PUSH(series->events, event);
}

void timeline_finish(Timeline *timeline, const CodeMap *code)
{
    EventSeries *all[] = {&timeline->spans, &timeline->waits, &timeline->transfers};
    for (size_t s = 0; s < COUNT_OF(all); s++) {
        TimelineEvent *events = all[s]->events.items;
        for (uint32_t i = 0; i < all[s]->events.count; i++)
            events[i].instruction = code_map_final_index(code, events[i].instruction);
        sort_items(events, all[s]->events.count, sizeof *events, compare_starts);
    }
}
