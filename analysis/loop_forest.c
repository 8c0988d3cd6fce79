/* Finds the nested loops of a flow graph in near-linear time, those with several entries too.
 * The method is Havlak's, with Ramalingam's rule that an edge counts only once the search's tree has
 * been collapsed up to the common ancestor of its ends. */
#include "flow_private.h"

typedef struct Link {
    uint32_t from, to;
    struct Link *next;
} Link;

typedef struct {
    uint32_t number; /* in preorder, from 1 */
    uint32_t next_edge;
    bool is_open;    /* on the search's stack */
    Link *back;      /* the back edges into it */
    Link *deferred;  /* the other edges whose ends have it as their nearest common ancestor */
    Link *incoming;  /* the edges that count so far, into it or what it has swallowed */
    uint32_t set;    /* towards the outermost header found so far */
    uint32_t header; /* of the innermost loop that holds it, its own aside; or NO_INDEX */
    uint32_t first_child, next_sibling; /* headers */
} Node;

typedef struct {
    Flow *flow;
    Node *nodes;
    uint32_t *stack, *preorder;
    uint32_t visited, unranked;
} Search;

static void push_link(Link **list, Link *link)
{
    link->next = *list;
    *list = link;
}

static void add_link(Search *search, Link **list, uint32_t from, uint32_t to)
{
    Link *link = ARENA_NEW(&search->flow->arena, Link, 1);
    *link = (Link){from, to, NULL};
    push_link(list, link);
}

static void open_node(Search *search, uint32_t block, uint32_t depth)
{
    search->preorder[search->visited] = search->stack[depth] = block;
    search->nodes[block] = (Node){.number = ++search->visited,
                                  .is_open = true,
                                  .set = block,
                                  .header = NO_INDEX,
                                  .first_child = NO_INDEX};
}

/* How many of the open nodes are ancestors of a finished one. */
static uint32_t open_ancestors(const Search *search, uint32_t depth, uint32_t block)
{
    uint32_t low = 0;
    while (low < depth) {
        uint32_t middle = low + (depth - low) / 2;
        if (search->nodes[search->stack[middle]].number < search->nodes[block].number)
            low = middle + 1;
        else
            depth = middle;
    }
    return low;
}

static void search_from(Search *search, uint32_t root)
{
    Flow *flow = search->flow;
    Node *nodes = search->nodes;
    uint32_t depth = 0;
    open_node(search, root, depth++);
    while (depth) {
        uint32_t from = search->stack[depth - 1];
        Block *block = &flow->blocks[from];
        if (nodes[from].next_edge == block->edge_count) {
            nodes[from].is_open = false;
            block->rank = --search->unranked;
            flow->order[block->rank] = from;
            depth--;
            continue;
        }
        Edge *edge = &block->edges[nodes[from].next_edge++];
        if (edge->to == NO_INDEX)
            continue;
        if (!nodes[edge->to].number) {
            add_link(search, &nodes[from].deferred, from, edge->to);
            open_node(search, edge->to, depth++);
        } else if (nodes[edge->to].is_open) {
            edge->is_back = true;
            add_link(search, &nodes[edge->to].back, from, edge->to);
        } else {
            uint32_t ancestors = open_ancestors(search, depth, edge->to);
            if (ancestors)
                add_link(search, &nodes[search->stack[ancestors - 1]].deferred, from, edge->to);
        }
    }
}

static uint32_t find_set(Node *nodes, uint32_t block)
{
    while (nodes[block].set != block)
        block = nodes[block].set = nodes[nodes[block].set].set;
    return block;
}

/* Swallows all that reaches a back edge into `header` without passing it. */
static void collapse(Search *search, uint32_t header)
{
    Node *nodes = search->nodes;
    for (Link *link = nodes[header].deferred, *next; link; link = next) {
        next = link->next;
        push_link(&nodes[find_set(nodes, link->to)].incoming, link);
    }
    uint32_t depth = 0;
    for (const Link *links = nodes[header].back;; links = nodes[search->stack[--depth]].incoming) {
        for (const Link *link = links; link; link = link->next) {
            uint32_t member = find_set(nodes, link->from);
            if (member == header)
                continue;
            nodes[member].set = nodes[member].header = header;
            search->stack[depth++] = member;
        }
        if (!depth)
            return;
    }
}

/* Gives each loop its index: before those that it holds, and otherwise by its header's address. */
static void number_loops(Search *search)
{
    Flow *flow = search->flow;
    Node *nodes = search->nodes;
    uint32_t block = NO_INDEX, count = 0;
    for (uint32_t b = flow->block_count; b--;) {
        if (!nodes[b].back)
            continue;
        uint32_t *first = nodes[b].header == NO_INDEX ? &block : &nodes[nodes[b].header].first_child;
        nodes[b].next_sibling = *first;
        *first = b;
        flow->loop_count++;
    }
    flow->loops = ARENA_NEW(&flow->arena, Loop, flow->loop_count);
    while (block != NO_INDEX) {
        uint32_t parent = nodes[block].header == NO_INDEX ? NO_INDEX : flow->blocks[nodes[block].header].loop;
        flow->loops[count] = (Loop){.header = block,
                                    .parent = parent,
                                    .depth = parent == NO_INDEX ? 1 : flow->loops[parent].depth + 1,
                                    .last_descendant = count};
        flow->blocks[block].loop = count++;
        uint32_t next = nodes[block].first_child;
        for (; next == NO_INDEX && block != NO_INDEX; block = nodes[block].header)
            next = nodes[block].next_sibling;
        block = next;
    }
    for (uint32_t b = 0; b < flow->block_count; b++)
        if (!nodes[b].back && nodes[b].header != NO_INDEX)
            flow->blocks[b].loop = flow->blocks[nodes[b].header].loop;
}

static void list_members(Flow *flow)
{
    Loop *loops = flow->loops;
    for (uint32_t b = 0; b < flow->block_count; b++)
        if (flow->blocks[b].loop != NO_INDEX)
            loops[flow->blocks[b].loop].member_count++;
    uint32_t total = 0;
    for (uint32_t l = 0; l < flow->loop_count; l++) {
        loops[l].first_member = total;
        total += loops[l].member_count;
        loops[l].member_count = 0;
    }
    flow->members = ARENA_NEW(&flow->arena, uint32_t, total);
    for (uint32_t rank = 0; rank < flow->block_count; rank++) {
        const Block *block = &flow->blocks[flow->order[rank]];
        if (block->loop == NO_INDEX)
            continue;
        Loop *loop = &loops[block->loop];
        flow->members[loop->first_member + loop->member_count++] = flow->order[rank];
        loop->instruction_count += block->count;
    }
    for (uint32_t l = flow->loop_count; l--;) {
        if (loops[l].parent == NO_INDEX)
            continue;
        Loop *parent = &loops[loops[l].parent];
        parent->member_count += loops[l].member_count;
        parent->instruction_count += loops[l].instruction_count;
        parent->last_descendant = MAXIMUM(parent->last_descendant, loops[l].last_descendant);
    }
}

/* The range of the loops from which a loop's blocks, its header aside, are entered. */
typedef struct {
    uint32_t low, high;
} LoopRange;

static void widen(LoopRange *spans, uint32_t loop, LoopRange by)
{
    if (loop != NO_INDEX)
        spans[loop] = (LoopRange){MINIMUM(spans[loop].low, by.low), MAXIMUM(spans[loop].high, by.high)};
}

static void find_side_entries(Flow *flow)
{
    LoopRange *spans = ARENA_NEW(&flow->arena, LoopRange, flow->loop_count);
    for (uint32_t l = 0; l < flow->loop_count; l++)
        spans[l] = (LoopRange){l, l};
    for (uint32_t b = 0; b < flow->block_count; b++) {
        const Block *block = &flow->blocks[b];
        uint32_t loop = flow_is_header(flow, b) ? flow->loops[block->loop].parent : block->loop;
        if (block->is_entry)
            widen(spans, loop, (LoopRange){NO_INDEX, NO_INDEX});
        for (uint32_t p = 0; p < block->predecessor_count; p++) {
            uint32_t source = flow->blocks[block->predecessors[p]].loop;
            widen(spans, loop, (LoopRange){source, source});
        }
    }
    for (uint32_t l = flow->loop_count; l--;) {
        flow->loops[l].has_side_entry = spans[l].low < l || spans[l].high > flow->loops[l].last_descendant;
        widen(spans, flow->loops[l].parent, spans[l]);
    }
}

void flow_find_loops(Flow *flow)
{
    uint32_t count = flow->block_count;
    flow->order = ARENA_NEW(&flow->arena, uint32_t, count);
    Search search = {.flow = flow,
                     .nodes = ARENA_NEW(&flow->arena, Node, count),
                     .stack = ARENA_NEW(&flow->arena, uint32_t, count),
                     .preorder = ARENA_NEW(&flow->arena, uint32_t, count),
                     .unranked = count};
    for (uint32_t b = 0; b < count; b++)
        if (flow->blocks[b].is_entry && !search.nodes[b].number)
            search_from(&search, b);
    for (uint32_t b = 0; b < count; b++) { /* loops that nothing leads into */
        if (search.nodes[b].number)
            continue;
        flow->blocks[b].is_entry = true;
        search_from(&search, b);
    }
    for (uint32_t i = count; i--;)
        collapse(&search, search.preorder[i]);
    number_loops(&search);
    list_members(flow);
    find_side_entries(flow);
}
