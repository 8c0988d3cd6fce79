/* The tree behind a flame graph: a run's real stacks, or the estimate's functions and loops unfolded along
 * their calls. It holds the cycles of the selected functions only, so its root equals their total. */
#ifndef FLAME_H
#define FLAME_H

#include "timing.h"

/* Calls can make any number of paths. The costliest are unfolded, until the tree has this many frames. */
enum { MAX_FLAME_FRAMES = 10000 };

typedef struct {
    uint32_t parent;   /* an earlier frame; NO_INDEX for the root, which is the first */
    uint32_t function; /* NO_INDEX for the root */
    uint32_t loop;     /* NO_INDEX unless the frame is a loop of that function */
    bool is_folded;    /* it has children that the tree had no room for */
    double cycles;     /* with its children */
    double self;
    Basis basis;
    unsigned lower; /* LOWER_ flags */
} FlameFrame;

typedef VECTOR(FlameFrame) FlameTree;

/* A frame's children are in a row, the costliest first. A classic machine gives no frame. */
FlameTree flame_tree_build(const Timing *timing);

#endif
