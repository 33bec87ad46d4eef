#ifndef ELOCUTE_TOPOLOGY_H
#define ELOCUTE_TOPOLOGY_H

#include "kernels.h"

enum { SILENCE = 0, MAX_PHONES = 64 };

typedef struct {
    int16_t state[3];
} hmm;

struct elo_topology {
    const kernels *kernels;
    int phones, states;
    int silence_states; /* They are the first columns. */
    float scale;
    hmm *tying;
    /* For each phone: the range of columns that its first state can have, and whether its context matters. */
    struct {
        int16_t first, limit, is_fixed;
    } entries[MAX_PHONES];
};

static inline int same_hmm(hmm a, hmm b) {
    return a.state[0] == b.state[0] && a.state[1] == b.state[1] && a.state[2] == b.state[2];
}

/* The wildcard's column is `states`, one past the model's. */
static inline hmm hmm_of(const elo_topology *t, int left, int phone, int right) {
    if (phone == t->phones) return (hmm){{t->states, t->states, t->states}};
    return t->tying[(left * t->phones + phone) * t->phones + right];
}

#endif
