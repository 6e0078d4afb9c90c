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
#define CANDIDATES_BETWEEN_CHECKS 200000
/* A capped search asks whether every lane is full after this many draws. */
#define DRAWS 16

typedef struct flocking_pass {
    sw_f8 squared_radius, squared_separation_radius;
    sw_crowd crowd;
    sw_axis across, down;
    int32_t cap;
    bool folds;
} flocking_pass;

/* Lanes beyond `size` repeat the position of the first, and their results are dropped. */
typedef struct agent_group {
    sw_f8 x, y;
    sw_i8 used;
    int32_t first, size;
} agent_group;

typedef struct neighbor_sums {
    sw_f8 dx, dy, vx, vy, push_x, push_y;
    sw_i8 count;
    sw_i8 coincident; /* how many are on the agent's own point */
} neighbor_sums;

SW_SIMD_INLINE neighbor_sums no_neighbors(void) {
    sw_f8 zero = sw_f8_splat(0);
    return (neighbor_sums){zero, zero, zero, zero, zero, zero, sw_i8_splat(0), sw_i8_splat(0)};
}

SW_SIMD_INLINE sw_f8 squared_length(sw_f8 x, sw_f8 y) {
    return sw_f8_add(sw_f8_multiply(x, x), sw_f8_multiply(y, y));
}

SW_SIMD_INLINE bool any_lane(const agent_group *group, sw_i8 mask) {
    return sw_i8_mask_bits(sw_i8_and(group->used, mask)) != 0;
}

/* Cohesion and alignment. A mask is -1 where it is set, so subtracting it counts. */
SW_SIMD_INLINE void add_pull(neighbor_sums *sums, const sw_crowd *crowd, int32_t slot, sw_i8 seen, sw_f8 dx,
                             sw_f8 dy) {
    sums->count = sw_i8_subtract(sums->count, seen);
    sums->dx = sw_f8_add(sums->dx, sw_f8_keep(seen, dx));
    sums->dy = sw_f8_add(sums->dy, sw_f8_keep(seen, dy));
    sums->vx = sw_f8_add(sums->vx, sw_f8_keep(seen, sw_f8_splat(crowd->vx[slot])));
    sums->vy = sw_f8_add(sums->vy, sw_f8_keep(seen, sw_f8_splat(crowd->vy[slot])));
}

SW_SIMD_INLINE void add_push(neighbor_sums *sums, sw_i8 close, sw_f8 dx, sw_f8 dy, sw_f8 squared) {
    sw_f8 inverse = sw_f8_divide(sw_f8_splat(1), sw_f8_max(squared, sw_f8_splat(CLOSEST_SQUARED)));
    sw_f8 weight = sw_f8_keep(close, inverse);
    sums->push_x = sw_f8_add(sums->push_x, sw_f8_multiply(weight, dx));
    sums->push_y = sw_f8_add(sums->push_y, sw_f8_multiply(weight, dy));
}

/* The usual case. It knows nothing of caps, folding or parting, and takes each agent for its own neighbour
 * until the end. */
SW_SIMD_INLINE neighbor_sums sum_all(const flocking_pass *pass, const agent_group *group,
                                     const sw_candidates *candidates) {
    const sw_crowd *crowd = &pass->crowd;
    neighbor_sums sums = no_neighbors();
    for (const sw_run *run = candidates->runs; run < candidates->runs + candidates->run_count; run++) {
        sw_f8 x = sw_f8_add(group->x, sw_f8_splat(run->shift_x));
        sw_f8 y = sw_f8_add(group->y, sw_f8_splat(run->shift_y));
        for (int32_t slot = run->slots.first; slot < run->slots.last; slot++) {
            sw_f8 dx = sw_f8_subtract(sw_f8_splat(crowd->x[slot]), x);
            sw_f8 dy = sw_f8_subtract(sw_f8_splat(crowd->y[slot]), y);
            sw_f8 squared = squared_length(dx, dy);
            add_pull(&sums, crowd, slot, sw_f8_less(squared, pass->squared_radius), dx, dy);
            add_push(&sums, sw_f8_less(squared, pass->squared_separation_radius), dx, dy, squared);
            sums.coincident = sw_i8_subtract(sums.coincident, sw_f8_equal(squared, sw_f8_splat(0)));
        }
    }
    sums.count = sw_i8_subtract(sums.count, sw_i8_splat(1));
    sums.coincident = sw_i8_subtract(sums.coincident, sw_i8_splat(1));
    sums.vx = sw_f8_subtract(sums.vx, sw_f8_load_unaligned(crowd->vx + group->first));
    sums.vy = sw_f8_subtract(sums.vy, sw_f8_load_unaligned(crowd->vy + group->first));
    return sums;
}

/* Each id has a point of its own. Two agents that coincide part along the line through theirs. */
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
    sw_f8 dx = sw_f8_subtract(sw_f8_splat(x), sw_f8_load_unaligned(own->x));
    sw_f8 dy = sw_f8_subtract(sw_f8_splat(y), sw_f8_load_unaligned(own->y));
    sw_f8 length = sw_f8_sqrt(sw_f8_max(squared_length(dx, dy), sw_f8_splat(1e-20F)));
    sw_f8 scale = sw_f8_divide(sw_f8_splat(CLOSEST), length);
    add_push(sums, coincident, sw_f8_multiply(dx, scale), sw_f8_multiply(dy, scale), sw_f8_splat(0));
}

SW_SIMD_INLINE sw_f8 fold(sw_f8 offset, float period) {
    sw_f8 whole = sw_f8_splat(period);
    sw_f8 back = sw_f8_keep(sw_f8_greater(offset, sw_f8_splat(0.5F * period)), whole);
    sw_f8 forth = sw_f8_keep(sw_f8_less(offset, sw_f8_splat(-0.5F * period)), whole);
    return sw_f8_add(sw_f8_subtract(offset, back), forth);
}

SW_SIMD_INLINE void add_candidate(neighbor_sums *sums, const flocking_pass *pass, const agent_group *group,
                                  parting_points *own, const sw_run *run, int32_t slot) {
    const sw_crowd *crowd = &pass->crowd;
    sw_f8 dx = sw_f8_subtract(sw_f8_splat(crowd->x[slot]), sw_f8_add(group->x, sw_f8_splat(run->shift_x)));
    sw_f8 dy = sw_f8_subtract(sw_f8_splat(crowd->y[slot]), sw_f8_add(group->y, sw_f8_splat(run->shift_y)));
    if (pass->folds) {
        dx = fold(dx, pass->across.fold);
        dy = fold(dy, pass->down.fold);
    }
    sw_f8 squared = squared_length(dx, dy);
    sw_i8 itself = sw_i8_equal(sw_i8_lane_numbers(), sw_i8_splat(slot - group->first));
    sw_i8 wanted = sw_i8_and_not(sw_i8_less(sums->count, sw_i8_splat(pass->cap)), itself);
    sw_i8 seen = sw_i8_and(wanted, sw_f8_less(squared, pass->squared_radius));
    sw_i8 close = sw_i8_and(wanted, sw_f8_less(squared, pass->squared_separation_radius));
    add_pull(sums, crowd, slot, seen, dx, dy);
    add_push(sums, close, dx, dy, squared);
    sw_i8 coincident = sw_i8_and(close, sw_f8_equal(squared, sw_f8_splat(0)));
    if (SW_UNLIKELY(any_lane(group, coincident))) {
        add_parting(sums, crowd, group, own, slot, coincident);
    }
}

/* Every case. Candidates come in random order, and an agent takes neighbours until it has its cap. That
 * favours no direction, and in a clump it ends after a few draws. */
static SW_NOINLINE SW_SIMD_TARGET void sum_sample(neighbor_sums *result, const flocking_pass *pass,
                                                  const agent_group *group, const sw_candidates *candidates,
                                                  uint64_t salt) {
    int32_t ends[SW_MAX_RUNS];
    for (int32_t i = 0, total = 0; i < candidates->run_count; i++) {
        total += candidates->runs[i].slots.last - candidates->runs[i].slots.first;
        ends[i] = total;
    }
    sw_shuffle shuffle = sw_shuffle_of(candidates->total, sw_random_stream(salt, (uint64_t)group->first));
    neighbor_sums sums = no_neighbors();
    parting_points own = {.known = false};
    for (uint32_t place = 0;
         place <= shuffle.mask && any_lane(group, sw_i8_less(sums.count, sw_i8_splat(pass->cap)));
         place += DRAWS) {
        int32_t drawn[DRAWS], runs[DRAWS] = {0}, kept[DRAWS], count = 0;
        for (uint32_t i = 0; i < DRAWS; i++) {
            drawn[i] = (int32_t)sw_shuffle_at(&shuffle, place + i);
        }
        for (int32_t run = 0; run < candidates->run_count; run++) {
            for (int32_t i = 0; i < DRAWS; i++) {
                runs[i] += drawn[i] >= ends[run];
            }
        }
        for (int32_t i = 0; i < DRAWS; i++) {
            kept[count] = i;
            count += runs[i] < candidates->run_count;
        }
        for (int32_t i = 0; i < count; i++) {
            int32_t draw = kept[i];
            const sw_run *run = &candidates->runs[runs[draw]];
            add_candidate(&sums, pass, group, &own, run, run->slots.last - (ends[runs[draw]] - drawn[draw]));
        }
    }
    *result = sums;
}

SW_SIMD_INLINE neighbor_sums sum_neighbors(const flocking_pass *pass, const agent_group *group,
                                           const sw_candidates *candidates, uint64_t salt) {
    /* Among few candidates a cap is seldom reached, so the usual case is worth a try. */
    if (!pass->folds && (candidates->total - 64) / 4 <= pass->cap) {
        neighbor_sums sums = sum_all(pass, group, candidates);
        sw_i8 over_cap = sw_i8_less(sw_i8_splat(pass->cap), sums.count);
        if (!any_lane(group, sw_i8_or(over_cap, sw_i8_less(sw_i8_splat(0), sums.coincident)))) {
            return sums;
        }
    }
    neighbor_sums sample;
    sum_sample(&sample, pass, group, candidates, salt);
    return sample;
}

SW_SIMD_INLINE sw_f8 weigh(const sw_flocking_rules *rules, sw_i8 count, sw_f8 offset, sw_f8 velocity,
                           sw_f8 push) {
    sw_f8 pull = sw_f8_add(sw_f8_multiply(sw_f8_splat(rules->cohesion), offset),
                           sw_f8_multiply(sw_f8_splat(rules->alignment), velocity));
    sw_f8 mean = sw_f8_divide(pull, sw_f8_max(sw_f8_from_ints(count), sw_f8_splat(1)));
    sw_f8 steer = sw_f8_subtract(mean, sw_f8_multiply(sw_f8_splat(rules->separation), push));
    return sw_f8_keep(sw_i8_less(sw_i8_splat(0), count), steer);
}

SW_SIMD_INLINE void write_lanes(const sw_flocking_job *job, const agent_group *group, sw_f8 steer,
                                float *to) {
    if (job->by_slot && group->first + SW_LANES <= job->last) {
        sw_f8_store_unaligned(to + group->first, steer); /* the next group overwrites any idle lanes */
        return;
    }
    float lanes[SW_LANES];
    sw_f8_store_unaligned(lanes, steer);
    for (int32_t lane = 0, slot = group->first; lane < group->size; lane++, slot++) {
        to[job->by_slot ? slot : job->neighbors->sorted.ids[slot]] = lanes[lane];
    }
}

SW_SIMD_INLINE agent_group group_at(const sw_crowd *crowd, int32_t first, int32_t last) {
    int32_t size = last - first < SW_LANES ? last - first : SW_LANES;
    sw_i8 used = sw_i8_first_lanes(size);
    sw_f8 x = sw_f8_select(used, sw_f8_load_unaligned(crowd->x + first), sw_f8_splat(crowd->x[first]));
    sw_f8 y = sw_f8_select(used, sw_f8_load_unaligned(crowd->y + first), sw_f8_splat(crowd->y[first]));
    return (agent_group){x, y, used, first, size};
}

SW_SIMD_INLINE sw_box box_around(const agent_group *group) {
    return (sw_box){sw_f8_least(group->x), sw_f8_least(group->y), sw_f8_greatest(group->x),
                    sw_f8_greatest(group->y)};
}

SW_SIMD_INLINE flocking_pass pass_of(const sw_neighbors *neighbors, const sw_flocking_rules *rules) {
    float separation = rules->separation_radius < rules->radius ? rules->separation_radius : rules->radius;
    sw_axis across = sw_axis_of(neighbors->width, rules->radius, neighbors->wrap);
    sw_axis down = sw_axis_of(neighbors->height, rules->radius, neighbors->wrap);
    return (flocking_pass){
        .squared_radius = sw_f8_splat(rules->radius * rules->radius),
        .squared_separation_radius = sw_f8_splat(separation * separation),
        .crowd = neighbors->sorted,
        .across = across,
        .down = down,
        .cap = rules->max_neighbors > 0 ? rules->max_neighbors : INT32_MAX,
        .folds = across.fold < INFINITY || down.fold < INFINITY,
    };
}

SW_SIMD_INLINE sw_status run_job(const sw_flocking_job *job, const sw_interrupt *interrupt) {
    const sw_neighbors *neighbors = job->neighbors;
    const flocking_pass pass = pass_of(neighbors, job->rules);
    bool must_search = neighbors->wrap || !sw_bins_is_single(neighbors);
    sw_candidates candidates;
    candidates.total = neighbors->count;
    candidates.run_count = 1;
    candidates.runs[0] = (sw_run){.slots = {0, neighbors->count}};
    int32_t row_end = 0;
    int64_t work = 0;
    for (int32_t slot = job->first; slot < job->last;) {
        if (slot >= row_end) {
            row_end = sw_bins_whole_row(neighbors, sw_bins_row(neighbors, pass.crowd.y[slot])).last;
        }
        agent_group group = group_at(&pass.crowd, slot, row_end);
        if (must_search) {
            sw_candidates_find(&candidates, neighbors, &pass.across, &pass.down, box_around(&group));
        }
        neighbor_sums sums = sum_neighbors(&pass, &group, &candidates, job->salt);
        write_lanes(job, &group, weigh(job->rules, sums.count, sums.dx, sums.vx, sums.push_x), job->steer_x);
        write_lanes(job, &group, weigh(job->rules, sums.count, sums.dy, sums.vy, sums.push_y), job->steer_y);
        slot += group.size;
        work += candidates.total;
        if (SW_UNLIKELY(work > CANDIDATES_BETWEEN_CHECKS)) {
            work = 0;
            if (sw_interrupted(interrupt)) {
                return SW_INTERRUPTED;
            }
        }
    }
    return SW_OK;
}
