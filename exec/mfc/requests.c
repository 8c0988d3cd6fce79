/* start[i] = max(when its command is ready, start[i-1] + 16, end[i-16]), and end[i] = start[i] + latency. */
#include "requests.h"

static bool begins_element(const MfcCommand *command)
{
    return command->opcode->is_list && !command->next_offset;
}

int64_t requests_next_start(const Requests *requests, const MfcCommand *command, int64_t now)
{
    /* M5: requests start 16 cycles apart, and at most 16 are in flight. */
    int64_t start = MAXIMUM(now, MAXIMUM(requests->free_from, requests->recent[requests->next].end));
    /* M8: a list's elements start at least 56 cycles apart. */
    return begins_element(command) ? MAXIMUM(start, requests->element_free_from) : start;
}

/* M7: a transfer is cut wherever its main address crosses a line, and wherever its local one does. */
static Extent cut_request(MfcCommand *command)
{
    Extent extent = command->extents.items[command->next_extent];
    extent.local += command->next_offset;
    extent.address += command->next_offset;
    uint32_t left = extent.size - command->next_offset;
    extent.size =
        MINIMUM(left, MFC_LINE - MAXIMUM(extent.local % MFC_LINE, (uint32_t)(extent.address % MFC_LINE)));
    command->next_offset += extent.size;
    if (extent.size == left) {
        command->next_extent++;
        command->next_offset = 0;
    }
    return extent;
}

void requests_start(Requests *requests, MfcCommand *command, int64_t now)
{
    requests->free_from = now + REQUEST_GAP;
    if (begins_element(command))
        requests->element_free_from = now + ELEMENT_GAP;
    /* M6: the latency is the same whatever the request's size. */
    int64_t end = now + memory_latency(requests->memory, command->opcode);
    requests->recent[requests->next] = (Request){command, cut_request(command), end};
    requests->next = (requests->next + 1) % MAX_IN_FLIGHT;
    requests->next_end = MINIMUM(requests->next_end, end);
    command->in_flight++;
}

Request requests_end(Requests *requests)
{
    Request ended = {0};
    int64_t now = requests->next_end;
    requests->next_end = NEVER;
    for (unsigned i = 0; i < MAX_IN_FLIGHT; i++) {
        Request *request = &requests->recent[(requests->next + i) % MAX_IN_FLIGHT];
        if (!request->command)
            continue;
        if (request->end == now && !ended.command) {
            ended = *request;
            request->command->in_flight--;
            request->command = NULL;
        } else {
            requests->next_end = MINIMUM(requests->next_end, request->end);
        }
    }
    return ended;
}
