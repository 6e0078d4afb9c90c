/* The flocking pass, compiled once for each form of base/simd.h.
 *
 * The lanes hold a group of up to eight agents that are next to each other in a row, and candidates pass by
 * one at a time. So no sum crosses lanes, and eight agents share each search and each mispredicted loop. */
#pragma once

#include "base/simd.h"
#include "steering/candidates.h"
#include "steering/flocking.h"

/* Separation is strongest at this distance. */
#define CLOSEST 0.01F
#define CLOSEST_SQUARED 0.0001F
#define CANDIDATES_BETWEEN_CHECKS (1 << 17)
/* A capped search asks whether every lane is full after this many draws. */
#define DRAWS 16
/* A group's own run is summed in one loop if it is shorter than this. */
#define LONG_RUN 96

typedef struct flocking_pass {
    sw_f8 squared_radius, squared_separation_radius;
    const sw_neighbors *neighbors;
    sw_flocking_rules rules;
    sw_axes reach;
    const sw_interrupt *interrupt;
    uint64_t salt;
    int32_t cap;
    bool folds;
} flocking_pass;

typedef struct lane_pairs {
    sw_f8 x, y;
} lane_pairs;

/* Lanes beyond `size` repeat the position of the first, and their results are dropped. */
typedef struct agent_group {
    lane_pairs position;
    sw_i8 used;
    int32_t first, size;
} agent_group;

typedef struct neighbor_sums {
    lane_pairs pull; /* Σ cohesion · d + alignment · v */
    lane_pairs push; /* Σ d / max(|d|², 0.0001) */
    sw_i8 count;
    sw_i8 coincident; /* how many are on the agent's own point */
} neighbor_sums;

SW_SIMD_INLINE lane_pairs pairs_splat(float x, float y) {
    return (lane_pairs){sw_f8_splat(x), sw_f8_splat(y)};
}

SW_SIMD_INLINE lane_pairs pairs_add(lane_pairs a, lane_pairs b) {
    return (lane_pairs){sw_f8_add(a.x, b.x), sw_f8_add(a.y, b.y)};
}

SW_SIMD_INLINE lane_pairs pairs_subtract(lane_pairs a, lane_pairs b) {
    return (lane_pairs){sw_f8_subtract(a.x, b.x), sw_f8_subtract(a.y, b.y)};
}

SW_SIMD_INLINE lane_pairs pairs_scale(lane_pairs a, sw_f8 factor) {
    return (lane_pairs){sw_f8_multiply(a.x, factor), sw_f8_multiply(a.y, factor)};
}

SW_SIMD_INLINE lane_pairs pairs_keep(sw_i8 mask, lane_pairs a) {
    return (lane_pairs){sw_f8_keep(mask, a.x), sw_f8_keep(mask, a.y)};
}

SW_SIMD_INLINE sw_f8 squared_length(lane_pairs a) {
    return sw_f8_add(sw_f8_multiply(a.x, a.x), sw_f8_multiply(a.y, a.y));
}

SW_SIMD_INLINE agent_group group_at(const sw_crowd *crowd, int32_t first, int32_t last) {
    int32_t size = last - first < SW_LANES ? last - first : SW_LANES;
    sw_i8 used = sw_i8_first_lanes(size);
    sw_f8 x = sw_f8_select(used, sw_f8_load_unaligned(crowd->x + first), sw_f8_splat(crowd->x[first]));
    sw_f8 y = sw_f8_select(used, sw_f8_load_unaligned(crowd->y + first), sw_f8_splat(crowd->y[first]));
    return (agent_group){{x, y}, used, first, size};
}

SW_SIMD_INLINE sw_box box_around(const agent_group *group) {
    lane_pairs at = group->position;
    return (sw_box){sw_f8_min_lane(at.x), sw_f8_min_lane(at.y), sw_f8_max_lane(at.x), sw_f8_max_lane(at.y)};
}

SW_SIMD_INLINE bool any_lane(const agent_group *group, sw_i8 mask) {
    return sw_i8_mask_bits(sw_i8_and(group->used, mask)) != 0;
}

SW_SIMD_INLINE neighbor_sums no_neighbors(void) {
    return (neighbor_sums){pairs_splat(0, 0), pairs_splat(0, 0), sw_i8_splat(0), sw_i8_splat(0)};
}

/* A mask is -1 where it is set, so subtracting it counts. */
SW_SIMD_INLINE void add_pull(neighbor_sums *sums, sw_i8 seen, lane_pairs pull) {
    sums->count = sw_i8_subtract(sums->count, seen);
    sums->pull = pairs_add(sums->pull, pairs_keep(seen, pull));
}

SW_SIMD_INLINE void add_push(neighbor_sums *sums, sw_i8 close, lane_pairs offset, sw_f8 squared) {
    sw_f8 inverse = sw_f8_divide(sw_f8_splat(1), sw_f8_max(squared, sw_f8_splat(CLOSEST_SQUARED)));
    sums->push = pairs_add(sums->push, pairs_scale(offset, sw_f8_keep(close, inverse)));
}

enum { PULLS = 1, PUSHES = 2 };

/* Pulls are the prepared ones, measured from the origin. Returns whether any push was left out. */
SW_SIMD_INLINE bool add_run(neighbor_sums *sums, const flocking_pass *pass, const agent_group *group,
                            const sw_run *run, int rules) {
    const sw_neighbors *neighbors = pass->neighbors;
    lane_pairs shift = pairs_splat(run->shift_x, run->shift_y), from = pairs_add(group->position, shift);
    sw_i8 count_before = sums->count;
    sw_f8 nearest = sw_f8_splat(INFINITY);
    for (ptrdiff_t slot = run->slots.first; slot < run->slots.last; slot++) {
        lane_pairs offset =
            pairs_subtract(pairs_splat(neighbors->sorted.x[slot], neighbors->sorted.y[slot]), from);
        sw_f8 squared = squared_length(offset);
        if (rules & PULLS) {
            add_pull(sums, sw_f8_less(squared, pass->squared_radius),
                     pairs_splat(neighbors->pull_x[slot], neighbors->pull_y[slot]));
        }
        if (rules & PUSHES) {
            add_push(sums, sw_f8_less(squared, pass->squared_separation_radius), offset, squared);
            sums->coincident = sw_i8_subtract(sums->coincident, sw_f8_equal(squared, sw_f8_splat(0)));
        } else {
            nearest = sw_f8_min(nearest, squared);
        }
    }
    if ((rules & PULLS) && neighbors->wrap) {
        sw_f8 added = sw_f8_from_ints(sw_i8_subtract(sums->count, count_before));
        sums->pull = pairs_subtract(
            sums->pull, pairs_scale(shift, sw_f8_multiply(added, sw_f8_splat(pass->rules.cohesion))));
    }
    return sw_i8_mask_bits(sw_f8_less(nearest, pass->squared_separation_radius)) != 0;
}

/* The part of a run that is near enough, across, to push the group. */
SW_SIMD_INLINE sw_run narrowed(const flocking_pass *pass, const agent_group *group, sw_run run) {
    int32_t row = sw_bins_row(pass->neighbors, pass->neighbors->sorted.y[run.slots.first]);
    float left = (sw_f8_min_lane(group->position.x) + run.shift_x) - pass->rules.separation_radius;
    float right = (sw_f8_max_lane(group->position.x) + run.shift_x) + pass->rules.separation_radius;
    run.slots = sw_bins_between(pass->neighbors, row, left, right);
    return run;
}

/* Takes the agents out of their own sums, and measures the pulls from them instead of from the origin. */
SW_SIMD_INLINE void leave_out_selves(neighbor_sums *sums, const flocking_pass *pass,
                                     const agent_group *group) {
    const sw_neighbors *neighbors = pass->neighbors;
    sums->count = sw_i8_subtract(sums->count, sw_i8_splat(1));
    sums->coincident = sw_i8_subtract(sums->coincident, sw_i8_splat(1));
    lane_pairs own = {sw_f8_load_unaligned(neighbors->pull_x + group->first),
                      sw_f8_load_unaligned(neighbors->pull_y + group->first)};
    sw_f8 weight = sw_f8_multiply(sw_f8_from_ints(sums->count), sw_f8_splat(pass->rules.cohesion));
    sums->pull = pairs_subtract(pairs_subtract(sums->pull, own), pairs_scale(group->position, weight));
}

/* The usual case, with no cap, no folding and no agents on one point. Pushes cost a division and mostly come
 * from the group's own run, so the other runs are only watched for them. */
SW_SIMD_INLINE neighbor_sums sum_all(const flocking_pass *pass, const agent_group *group,
                                     const sw_candidates *candidates) {
    neighbor_sums sums = no_neighbors();
    for (const sw_run *run = candidates->runs; run < candidates->runs + candidates->run_count; run++) {
        int32_t length = run->slots.last - run->slots.first, place = group->first - run->slots.first;
        if (place >= 0 && place < length && length < LONG_RUN) {
            add_run(&sums, pass, group, run, PULLS | PUSHES);
        } else if (add_run(&sums, pass, group, run, PULLS)) {
            sw_run close = narrowed(pass, group, *run);
            add_run(&sums, pass, group, &close, PUSHES);
        }
    }
    leave_out_selves(&sums, pass, group);
    return sums;
}

/* Each id has a point of its own. Two agents that coincide move apart along the line through theirs. */
typedef struct parting_points {
    bool known;
    float x[SW_LANES], y[SW_LANES];
} parting_points;

SW_SIMD_INLINE void add_parting(neighbor_sums *sums, const sw_crowd *crowd, const agent_group *group,
                                parting_points *own, int32_t slot, sw_i8 coincident) {
    for (int32_t lane = 0; !own->known && lane < group->size; lane++) {
        sw_flocking_point_in_disc((uint64_t)crowd->ids[group->first + lane], &own->x[lane], &own->y[lane]);
    }
    own->known = true;
    float x, y;
    sw_flocking_point_in_disc((uint64_t)crowd->ids[slot], &x, &y);
    lane_pairs line = pairs_subtract(
        pairs_splat(x, y), (lane_pairs){sw_f8_load_unaligned(own->x), sw_f8_load_unaligned(own->y)});
    sw_f8 length = sw_f8_sqrt(sw_f8_max(squared_length(line), sw_f8_splat(1e-20F)));
    add_push(sums, coincident, pairs_scale(line, sw_f8_divide(sw_f8_splat(CLOSEST), length)), sw_f8_splat(0));
}

SW_SIMD_INLINE sw_f8 fold(sw_f8 offset, float period) {
    sw_f8 whole = sw_f8_splat(period);
    sw_f8 back = sw_f8_keep(sw_f8_greater(offset, sw_f8_splat(0.5F * period)), whole);
    sw_f8 forth = sw_f8_keep(sw_f8_less(offset, sw_f8_splat(-0.5F * period)), whole);
    return sw_f8_add(sw_f8_subtract(offset, back), forth);
}

SW_SIMD_INLINE void add_candidate(neighbor_sums *sums, const flocking_pass *pass, const agent_group *group,
                                  parting_points *own, const sw_run *run, int32_t slot) {
    const sw_crowd *crowd = &pass->neighbors->sorted;
    lane_pairs from = pairs_add(group->position, pairs_splat(run->shift_x, run->shift_y));
    lane_pairs offset = pairs_subtract(pairs_splat(crowd->x[slot], crowd->y[slot]), from);
    if (pass->folds) {
        offset = (lane_pairs){fold(offset.x, pass->reach.across.fold), fold(offset.y, pass->reach.down.fold)};
    }
    sw_f8 squared = squared_length(offset);
    sw_i8 itself = sw_i8_equal(sw_i8_lane_numbers(), sw_i8_splat(slot - group->first));
    sw_i8 wanted = sw_i8_and_not(sw_i8_less(sums->count, sw_i8_splat(pass->cap)), itself);
    sw_i8 seen = sw_i8_and(wanted, sw_f8_less(squared, pass->squared_radius));
    sw_i8 close = sw_i8_and(wanted, sw_f8_less(squared, pass->squared_separation_radius));
    lane_pairs heading =
        pairs_scale(pairs_splat(crowd->vx[slot], crowd->vy[slot]), sw_f8_splat(pass->rules.alignment));
    add_pull(sums, seen, pairs_add(pairs_scale(offset, sw_f8_splat(pass->rules.cohesion)), heading));
    add_push(sums, close, offset, squared);
    sw_i8 coincident = sw_i8_and(close, sw_f8_equal(squared, sw_f8_splat(0)));
    if (SW_UNLIKELY(any_lane(group, coincident))) {
        add_parting(sums, crowd, group, own, slot, coincident);
    }
}

/* Adds the next DRAWS candidates in shuffled order. `ends` holds the running total of the runs' lengths. */
SW_SIMD_INLINE void add_draws(neighbor_sums *sums, const flocking_pass *pass, const agent_group *group,
                              parting_points *own, const sw_candidates *candidates, const int32_t *ends,
                              const sw_shuffle *shuffle, uint32_t place) {
    int32_t drawn[DRAWS], runs[DRAWS] = {0}, kept[DRAWS], count = 0;
    for (uint32_t i = 0; i < DRAWS; i++) {
        drawn[i] = (int32_t)sw_shuffle_at(shuffle, place + i);
    }
    for (int32_t run = 0; run < candidates->run_count; run++) {
        for (int32_t i = 0; i < DRAWS; i++) {
            runs[i] += drawn[i] >= ends[run];
        }
    }
    for (int32_t i = 0; i < DRAWS; i++) { /* the shuffle also yields numbers past the last candidate */
        kept[count] = i;
        count += runs[i] < candidates->run_count;
    }
    for (int32_t i = 0; i < count; i++) {
        int32_t draw = kept[i];
        const sw_run *run = &candidates->runs[runs[draw]];
        add_candidate(sums, pass, group, own, run, run->slots.last - (ends[runs[draw]] - drawn[draw]));
    }
}

/* Every case. Candidates come in random order, and an agent takes neighbours until it has its cap. That
 * favours no direction, and in a clump it ends after a few draws. */
static SW_NOINLINE SW_SIMD_TARGET sw_status sum_sample(neighbor_sums *result, const flocking_pass *pass,
                                                       const agent_group *group,
                                                       const sw_candidates *candidates) {
    int32_t ends[SW_MAX_RUNS];
    for (int32_t i = 0, total = 0; i < candidates->run_count; i++) {
        total += candidates->runs[i].slots.last - candidates->runs[i].slots.first;
        ends[i] = total;
    }
    sw_shuffle shuffle =
        sw_shuffle_of(candidates->total, sw_random_stream(pass->salt, (uint64_t)group->first));
    neighbor_sums sums = no_neighbors();
    parting_points own = {.known = false};
    sw_i8 cap = sw_i8_splat(pass->cap);
    for (uint32_t place = 0; place <= shuffle.mask && any_lane(group, sw_i8_less(sums.count, cap));
         place += DRAWS) {
        add_draws(&sums, pass, group, &own, candidates, ends, &shuffle, place);
        SW_TRY(sw_poll((place + DRAWS) % CANDIDATES_BETWEEN_CHECKS == 0, pass->interrupt));
    }
    *result = sums;
    return SW_OK;
}

SW_SIMD_INLINE sw_status sum_neighbors(neighbor_sums *sums, const flocking_pass *pass,
                                       const agent_group *group, const sw_candidates *candidates) {
    /* Among few candidates a cap is seldom reached, so the usual case is worth a try. */
    if (!pass->folds && (candidates->total - 64) / 4 <= pass->cap) {
        *sums = sum_all(pass, group, candidates);
        sw_i8 over_cap = sw_i8_less(sw_i8_splat(pass->cap), sums->count);
        if (!any_lane(group, sw_i8_or(over_cap, sw_i8_less(sw_i8_splat(0), sums->coincident)))) {
            return SW_OK;
        }
    }
    neighbor_sums sample; /* apart from `sums`, which can then stay in registers */
    SW_TRY(sum_sample(&sample, pass, group, candidates));
    *sums = sample;
    return SW_OK;
}

SW_SIMD_INLINE lane_pairs steering_of(const flocking_pass *pass, const neighbor_sums *sums) {
    sw_f8 share = sw_f8_divide(sw_f8_splat(1), sw_f8_max(sw_f8_from_ints(sums->count), sw_f8_splat(1)));
    lane_pairs push = pairs_scale(sums->push, sw_f8_splat(pass->rules.separation));
    return pairs_keep(sw_i8_less(sw_i8_splat(0), sums->count),
                      pairs_subtract(pairs_scale(sums->pull, share), push));
}

SW_SIMD_INLINE void write_steering(const sw_flocking_job *job, const agent_group *group, lane_pairs steer) {
    if (job->by_slot && group->first + SW_LANES <= job->last) { /* the next group overwrites any idle lanes */
        sw_f8_store_unaligned(job->steer_x + group->first, steer.x);
        sw_f8_store_unaligned(job->steer_y + group->first, steer.y);
        return;
    }
    float x[SW_LANES], y[SW_LANES];
    sw_f8_store_unaligned(x, steer.x);
    sw_f8_store_unaligned(y, steer.y);
    for (int32_t lane = 0, slot = group->first; lane < group->size; lane++, slot++) {
        int32_t index = job->by_slot ? slot : job->neighbors->sorted.ids[slot];
        job->steer_x[index] = x[lane];
        job->steer_y[index] = y[lane];
    }
}

#include "steering/zones_kernel.h"

SW_SIMD_INLINE flocking_pass pass_of(const sw_flocking_job *job, const sw_interrupt *interrupt) {
    const sw_neighbors *neighbors = job->neighbors;
    sw_flocking_rules rules = *job->rules;
    if (rules.separation_radius > rules.radius) {
        rules.separation_radius = rules.radius;
    }
    if (rules.separation == 0 && rules.model == SW_REYNOLDS) {
        rules.separation_radius = 0;
    }
    sw_axes reach = sw_axes_of(neighbors, rules.radius);
    return (flocking_pass){
        .squared_radius = sw_f8_splat(rules.radius * rules.radius),
        .squared_separation_radius = sw_f8_splat(rules.separation_radius * rules.separation_radius),
        .neighbors = neighbors,
        .rules = rules,
        .reach = reach,
        .interrupt = interrupt,
        .salt = job->salt,
        .cap = rules.max_neighbors > 0 ? rules.max_neighbors : INT32_MAX,
        .folds = reach.across.fold < INFINITY || reach.down.fold < INFINITY,
    };
}

SW_SIMD_INLINE sw_status run_job(const sw_flocking_job *job, const sw_interrupt *interrupt) {
    const sw_neighbors *neighbors = job->neighbors;
    const flocking_pass pass = pass_of(job, interrupt);
    const bool by_zones = job->rules->by_zones;
    bool must_search = neighbors->wrap || !sw_bins_is_single(neighbors);
    sw_candidates candidates;
    candidates.total = neighbors->count;
    candidates.run_count = 1;
    candidates.runs[0] = (sw_run){.slots = {0, neighbors->count}};
    int32_t row_end = must_search ? 0 : neighbors->count;
    int64_t work = 0;
    for (int32_t slot = job->first; slot < job->last;) {
        if (slot >= row_end) {
            row_end = sw_bins_whole_row(neighbors, sw_bins_row(neighbors, neighbors->sorted.y[slot])).last;
        }
        agent_group group = group_at(&neighbors->sorted, slot, row_end);
        if (must_search) {
            sw_candidates_find(&candidates, neighbors, &pass.reach, box_around(&group));
        }
        if (SW_UNLIKELY(by_zones)) {
            const flocking_pass copy = pass; /* or the usual case could not keep these in registers */
            const agent_group members = group;
            steer_by_zones(job, &copy, &members, &candidates);
        } else {
            neighbor_sums sums;
            SW_TRY(sum_neighbors(&sums, &pass, &group, &candidates));
            write_steering(job, &group, steering_of(&pass, &sums));
        }
        slot += group.size;
        work += candidates.total;
        if (SW_UNLIKELY(work > CANDIDATES_BETWEEN_CHECKS)) {
            work = 0;
            SW_TRY(sw_poll(true, interrupt));
        }
    }
    return SW_OK;
}
