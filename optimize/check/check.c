/* Compares all that lies outside the rewritten functions, and then proves each of those. */
#include "optimize/check/check.h"

#include <stdlib.h>

#include "optimize/check/proofs.h"

bool check_programs(const Program *before, const Program *after, const CutPoints *claims, Promises promises,
                    FunctionCheck *check, const char **faults)
{
    if (!same_outline(before, after))
        return false;
    Arena arena = {0};
    AddressMap map;
    address_map_build(&map, &arena, before, after, claims);
    bool agrees = same_object(&map);
    RegisterUse use;
    register_use_build(&use, &arena, before, promises);
    for (uint32_t f = 0; agrees && f < before->functions.count; f++) {
        faults[f] = (claims[f].count ? check_inner_addresses : check_unchanged)(&map, f);
        FunctionProof proof = {&map, &use, f, &before->functions.items[f],
                               .new_function = &after->functions.items[f]};
        if (claims[f].count && !faults[f])
            faults[f] = check(&proof, promises.no_alias && promises.no_alias[f]);
    }
    agrees = agrees && check_exception_tables(&map, faults);
    free(map.tables.items);
    arena_free(&arena);
    return agrees;
}
