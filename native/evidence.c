/* From a committed word to the mapping's inputs. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "topology.h"

enum {
    EMPTY = -1,
    MARGIN_FRAMES = 6, /* How far a word may grow into its neighbours. */
    STRAY_FRAMES = 22, /* A longer sound before a word is talk, and not an extra phone. */
    SLACK_FRAMES = 20, /* How far a slot may move from the decoder's segment. */
    PAST_PHONES = 40,  /* The running means follow about this many. */
    PAST_PRIOR = 4,
};
_Static_assert(ELO_WHOLE_WORD == ELO_OWN + 4 * ELO_SHARED, "the row's layout");
_Static_assert(ELO_ALTERNATIVES == ELO_WHOLE_WORD + 4 * ELO_SHARED + 1 + ELO_CIRCUMSTANCES, "the row's layout");

#define LIMIT 40.0f /* Margins stop here, where a choice is impossible. */
#define PERIODIC 0.7f
#define MAX_RISE 8.0f /* Semitones; more is the pitch tracker changing octave. */

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }
static float higher(float a, float b) { return a > b ? a : b; }

/* The decoder cannot tell whose an extra sound between two words is, so the second is tried with it too. */
static int is_stray(const elo_segment *s) {
    return s->phone != SILENCE && s->label % 2 == 0 && s->end - s->start <= STRAY_FRAMES;
}

/* Shares the decoder's segments out among the slots. */
static int place(const elo_heard *h, int slots, int32_t *said, int32_t *bounds) {
    for (int s = 0; s < slots; s++) said[s] = EMPTY, bounds[s + 1] = 0;
    bounds[0] = max(h->segments[1].start - h->first, 0);
    for (const elo_segment *g = h->segments + 1; g < h->segments + h->count - 1; g++) {
        int s = g->label & ((1 << ELO_SLOT_BITS) - 1);
        if (s >= slots) return 0;
        said[s] = max(said[s], g->phone), bounds[s + 1] = g->end - h->first;
    }
    bounds[1] = max(bounds[0], bounds[1]);
    if (is_stray(h->segments)) bounds[0] = min(max(h->segments[0].start - h->first, 0), bounds[0]);
    for (int s = 0; s < slots; s++) bounds[s + 1] = max(bounds[s], bounds[s + 1]);
    return bounds[slots] <= h->frames;
}

/* The wildcard names no phone, so it is silence as a context, and has no states for a margin. */
static int margin(const elo_topology *t, const elo_segment *neighbour) {
    return neighbour->phone == t->phones ? 0 : max(min(neighbour->end - neighbour->start, MARGIN_FRAMES), 0);
}

static elo_status rescore(const elo_topology *t, const elo_word *w, const elo_heard *h, const int32_t *bounds,
                          elo_slot *slots, float *edits, float *segments) {
    const elo_segment nothing = {0}, *before = is_stray(h->segments) ? &nothing : h->segments;
    const elo_segment *after = h->segments + h->count - 1;
    int count = 2 * w->length + 1;
    int first = max(bounds[0] - margin(t, before), 0), limit = min(bounds[count] + margin(t, after), h->frames);
    for (int s = 0; s < count; s++)
        slots[s] = (elo_slot){
            .left = s < 2 ? before->phone % t->phones : w->phones[s / 2 - 1],
            .right = s > count - 3 ? after->phone % t->phones : w->phones[(s + 1) / 2],
            .start = bounds[s] - first,
            .end = bounds[s + 1] - first,
            .first = max(bounds[s] - SLACK_FRAMES, first) - first,
            .limit = min(bounds[s + 1] + SLACK_FRAMES, limit) - first,
        };
    const float *scores = h->scores + (size_t)first * h->stride;
    elo_status status =
        elo_rescore_edits(t, scores, limit - first, h->stride, slots, count, before->states, after->states, w->costs, edits);
    for (int i = 0; i < w->length; i++) slots[i] = slots[2 * i + 1];
    return status ? status : elo_rescore_segments(t, scores, limit - first, h->stride, slots, w->length, segments);
}

/* How far each kind of error is ahead of the best choice that passes, and which error it would be. */
static void weigh_edits(int choices, const float *edits, const float *costs, const float *passes,
                        const float *distances, float *own, float *instead) {
    float right = -LIMIT, total = 1e-9f;
    for (int c = 0; c < choices; c++)
        if (passes[c]) right = higher(right, edits[c]);
    own[ELO_SUBSTITUTION] = own[ELO_DELETION] = own[ELO_SOUND] = -LIMIT;
    for (int c = 0; c < choices; c++) {
        instead[c] = passes[c] ? -INFINITY : edits[c] - right;
        int kind = c < choices - 1 ? ELO_SUBSTITUTION : ELO_DELETION;
        own[kind] = higher(own[kind], instead[c]);
        if (kind == ELO_SUBSTITUTION && costs[c] < INFINITY) own[ELO_SOUND] = higher(own[ELO_SOUND], instead[c] + costs[c]);
    }
    own[ELO_ERROR] = higher(own[ELO_SUBSTITUTION], own[ELO_DELETION]);
    for (int c = 0; c < choices; c++) {
        float behind = instead[c] - own[ELO_ERROR];
        total += instead[c] = behind > -8 ? expf(behind) : 0;
    }
    for (int c = 0; c < choices; c++) own[ELO_DISTANCE] += (instead[c] /= total) * distances[c];
}

/* Yuan's equations 4 and 5. The numerator is the best of the phones that pass. */
static float weigh_segment(int phones, const float *segment, const float *passes, int frames, float *own) {
    if (frames < 3) return NAN;
    float right = -INFINITY, best = -INFINITY;
    for (int p = 0; p < phones; p++) {
        best = higher(best, segment[p]);
        if (passes[p]) right = higher(right, segment[p]);
    }
    own[ELO_LPP] = right - best, own[ELO_NLPP] = 10 * (right - best) / frames, own[ELO_FIT] = 10 * right / frames;
    return right - best;
}

static float loudest(const elo_heard *h, int start, int end) {
    float level = -120;
    for (int f = start; f < end; f++) level = higher(level, h->measures[f * ELO_MEASURES + ELO_LEVEL]);
    return level;
}

/* Adds the mean of `count` columns of the scores to `out`. */
static void pool(const elo_heard *h, int column, int count, int start, int end, float *restrict out) {
    if (start == end) start = max(start - 2, 0), end = min(end + 2, h->frames); /* Where it should have been. */
    float share = 1.0f / max(end - start, 1);
    for (int f = start; f < end; f++)
        for (int k = 0; k < count; k++) out[k] += share * h->scores[(size_t)f * h->stride + column + k];
}

static int by_value(const void *a, const void *b) { return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b); }

static void find_cues(const elo_heard *h, int start, int end, float *cues) {
    float hz[64];
    int voiced = 0, frames = min(end - start, 64);
    for (const float *m = h->measures + start * ELO_MEASURES, *stop = m + frames * ELO_MEASURES; m < stop; m += ELO_MEASURES)
        if (m[ELO_PERIODICITY] > PERIODIC) hz[voiced++] = m[ELO_PITCH];
    float rise = voiced ? 12 * log2f(hz[voiced - 1 - voiced / 5] / hz[voiced / 5]) : 0;
    qsort(hz, voiced, sizeof *hz, by_value);
    cues[ELO_LOG_FRAMES] = log1pf(end - start);
    cues[ELO_LEVEL_DB] = loudest(h, start, end);
    cues[ELO_SEMITONES] = voiced ? 12 * log2f(hz[voiced / 2]) : 0;
    cues[ELO_RISE] = fabsf(rise) < MAX_RISE ? rise : 0;
    cues[ELO_VOICED] = (float)voiced / max(frames, 1);
}

/* Gives each row the two slots on either side, the word as a whole and the reading so far. */
static void surround(int slots, int width, const float *circumstances, float *past, float *rows) {
    float whole[ELO_ALTERNATIVES - ELO_WHOLE_WORD], keep = expf(-(float)(slots / 2) / PAST_PHONES);
    float *weight = past + ELO_SHARED;
    for (int k = 0; k < ELO_SHARED; k++) {
        float sum = 0, most = -INFINITY, least = INFINITY;
        for (int s = 1; s < slots; s += 2) {
            float value = rows[s * width + k];
            sum += value, most = higher(most, value), least = -higher(-least, -value);
        }
        whole[k] = sum / (slots / 2), whole[ELO_SHARED + k] = most, whole[2 * ELO_SHARED + k] = least;
        whole[3 * ELO_SHARED + k] = past[k] / (*weight + PAST_PRIOR);
        past[k] = keep * past[k] + sum;
    }
    whole[4 * ELO_SHARED] = *weight / (*weight + PAST_PRIOR);
    *weight = keep * *weight + slots / 2;
    memcpy(whole + 4 * ELO_SHARED + 1, circumstances, ELO_CIRCUMSTANCES * sizeof(float));
    for (int s = 0; s < slots; s++) {
        const int others[] = {s - 1, s + 1, s - 2, s + 2};
        float *row = rows + s * width;
        for (int n = 0; n < 4; n++)
            if (others[n] >= 0 && others[n] < slots)
                memcpy(row + ELO_OWN + n * ELO_SHARED, rows + others[n] * width, ELO_SHARED * sizeof(float));
        memcpy(row + ELO_WHOLE_WORD, whole, sizeof whole);
    }
}

static void fill_rows(const elo_topology *t, const elo_word *w, const elo_heard *h, const float *edits,
                      const float *segments, const elo_evidence *out) {
    int slots = 2 * w->length + 1, choices = t->phones + 1;
    int width = ELO_ALTERNATIVES + choices + w->known_width + h->embedding_width;
    float word_level = loudest(h, out->bounds[0], out->bounds[slots]), *cues = out->vowels;
    memset(out->rows, 0, (size_t)slots * width * sizeof(float));
    for (int s = 0; s < slots; s++) {
        int start = out->bounds[s], end = out->bounds[s + 1], said = out->said[s], at = s * choices;
        int expected = s % 2 ? w->phones[s / 2] : EMPTY;
        const float *passes = w->passes + at;
        float *own = out->rows + s * width, confidence = 0;
        weigh_edits(choices, edits + at, w->costs + at, passes, w->distances + at, own, own + ELO_ALTERNATIVES);
        for (int c = 0; c < choices; c++) confidence += passes[c] * out->confusions[at + c];
        own[ELO_CONFIDENCE] = logf(confidence + 1e-3f);
        own[ELO_DURATION] = (end - start) / 4.0f;
        own[ELO_ABSENT] = start == end;
        own[ELO_RULED] = said != SILENCE && (said >= t->phones || !passes[said < 0 ? t->phones : said]);
        own[ELO_VARIED] = !own[ELO_RULED] && said != expected;
        own[ELO_LOUDNESS] = start == end ? 0 : (loudest(h, start, end) - word_level) / 10;
        if (s % 2) {
            out->lpp[s / 2] = weigh_segment(t->phones, segments + s / 2 * t->phones, passes, end - start, own) / t->scale;
            if (h->marks >= 0) pool(h, h->marks + expected, 1, start, end, own + ELO_MARK);
            if (w->vowels[s / 2]) find_cues(h, start, end, cues), cues += ELO_CUES;
        }
        for (int k = 0; k < ELO_OWN; k++) own[k] = own[k] ? copysignf(logf(fabsf(own[k]) + sqrtf(own[k] * own[k] + 1)), own[k]) : 0;
        memcpy(own + ELO_ALTERNATIVES + choices, w->known + s * w->known_width, w->known_width * sizeof(float));
        pool(h, h->stride - h->embedding_width, h->embedding_width, start, end, own + width - h->embedding_width);
    }
    surround(slots, width, h->circumstances, out->past, out->rows);
}

elo_status elo_examine(const elo_topology *t, const elo_phone_loop *loop, const elo_word *w, const elo_heard *h,
                       const elo_evidence *out) {
    int slots = 2 * w->length + 1;
    if (w->length < 1 || slots >= 1 << ELO_SLOT_BITS || w->known_width < 0 || h->count < 3 ||
        h->marks + t->phones > h->stride || h->embedding_width < 0 || h->embedding_width > h->stride ||
        !place(h, slots, out->said, out->bounds))
        return ELO_INVALID;
    for (int i = 0; i < w->length; i++)
        if (w->phones[i] < 0 || w->phones[i] >= t->phones) return ELO_INVALID;
    size_t table = (size_t)slots * (t->phones + 1);
    float *edits = malloc(2 * table * sizeof(float));
    elo_slot *places = malloc(slots * sizeof *places);
    elo_status status = edits && places ? rescore(t, w, h, out->bounds, places, edits, edits + table) : ELO_NO_MEMORY;
    if (status == ELO_OK)
        status = elo_confusions(loop, h->scores + (size_t)out->bounds[0] * h->stride, out->bounds[slots] - out->bounds[0],
                                h->stride, w->alignment_costs, w->length, out->confusions);
    if (status == ELO_OK) fill_rows(t, w, h, edits, edits + table, out);
    free(edits), free(places);
    return status;
}
