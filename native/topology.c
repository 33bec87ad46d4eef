#include "topology.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void describe_entry(elo_topology *t, int phone) {
    hmm usual = hmm_of(t, SILENCE, phone, SILENCE);
    int first = usual.state[0], last = first, is_fixed = 1;
    for (int context = 0; context < t->phones * t->phones; context++) {
        hmm h = hmm_of(t, context / t->phones, phone, context % t->phones);
        first = h.state[0] < first ? h.state[0] : first;
        last = h.state[0] > last ? h.state[0] : last;
        is_fixed &= same_hmm(h, usual);
    }
    t->entries[phone].first = first, t->entries[phone].limit = last + 1, t->entries[phone].is_fixed = is_fixed;
}

elo_status elo_topology_create(int32_t phones, int32_t states, const int16_t *tying, float scale, elo_isa isa,
                               elo_topology **out) {
    if (phones < 2 || phones >= MAX_PHONES || states < 2 || states >= INT16_MAX || !(scale > 0 && isfinite(scale)))
        return ELO_INVALID;
    int count = phones * phones * phones * 3, last_silence = 0, first_speech = states;
    for (int i = 0; i < count; i++) {
        if (tying[i] < 0 || tying[i] >= states) return ELO_INVALID;
        if (i / 3 / phones % phones != SILENCE) first_speech = tying[i] < first_speech ? tying[i] : first_speech;
        else last_silence = tying[i] > last_silence ? tying[i] : last_silence;
    }
    if (last_silence >= first_speech) return ELO_INVALID;
    elo_topology *t = malloc(sizeof *t);
    hmm *copy = malloc(count * sizeof *tying);
    if (!t || !copy) {
        free(t), free(copy);
        return ELO_NO_MEMORY;
    }
    *t = (elo_topology){elo_kernels(isa), phones, states, first_speech, scale, memcpy(copy, tying, count * sizeof *tying), {{0}}};
    for (int phone = 0; phone <= phones; phone++) describe_entry(t, phone);
    *out = t;
    return ELO_OK;
}

void elo_topology_destroy(elo_topology *topology) {
    if (topology) free(topology->tying);
    free(topology);
}
