/* A short walk through a function that stands for all its calls. It takes every edge that the profile takes,
 * and weighs each step so that each edge has its count. Two versions of the code are timed along it. */
#ifndef SCHED_WALK_H
#define SCHED_WALK_H

#include "flow.h"
#include "profile.h"

typedef struct {
    uint32_t block, to; /* `to` is NO_INDEX if the function is left */
    bool taken, starts_call;
    double weight; /* the times that this step stands for */
} WalkStep;

typedef VECTOR(WalkStep) Walk;

/* A view of a profile with its edges in order, as the functions below need it. */
Profile profile_for_walks(Arena *arena, const Profile *profile);
/* Release it with free(walk.items). */
Walk walk_of_profile(const Flow *flow, const Profile *profile);
/* How often a block's last instruction branches. */
double times_taken(const Flow *flow, const Profile *profile, uint32_t block);

#endif
