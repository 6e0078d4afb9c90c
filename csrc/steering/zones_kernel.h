/* The flocking pass for rules with a radius each, a blind angle, or a model other than Reynolds's. It goes
 * through the same groups and candidates as flocking_kernel.h, which includes it. */
#pragma once

typedef struct zone_sums {
    lane_pairs toward, along;
    sw_i8 toward_count, along_count, close_count;
    neighbor_sums close; /* its push alone */
} zone_sums;

SW_SIMD_INLINE sw_f8 pairs_dot(lane_pairs a, lane_pairs b) {
    return sw_f8_add(sw_f8_multiply(a.x, b.x), sw_f8_multiply(a.y, b.y));
}

/* Length 1, or 0 for what has no direction. */
SW_SIMD_INLINE lane_pairs pairs_unit(lane_pairs a) {
    sw_f8 length = sw_f8_sqrt(squared_length(a)), least = sw_f8_splat(1e-15F);
    return pairs_keep(sw_f8_greater(length, least),
                      pairs_scale(a, sw_f8_divide(sw_f8_splat(1), sw_f8_max(length, least))));
}

SW_SIMD_INLINE lane_pairs pairs_mean(lane_pairs sum, sw_i8 count, float weight) {
    return pairs_scale(sum,
                       sw_f8_divide(sw_f8_splat(weight), sw_f8_max(sw_f8_from_ints(count), sw_f8_splat(1))));
}

SW_SIMD_INLINE sw_i8 is_closer(sw_f8 squared, float radius) {
    return sw_f8_less(squared, sw_f8_splat(radius * radius));
}

/* `model` is a constant, so each use keeps only the sums that it needs. */
SW_SIMD_INLINE zone_sums sum_zones(const flocking_pass *pass, const agent_group *group,
                                   const sw_candidates *candidates, sw_flock_model model, bool is_blind) {
    const sw_neighbors *neighbors = pass->neighbors;
    const sw_crowd *crowd = &neighbors->sorted;
    const sw_flocking_rules rules = pass->rules;
    lane_pairs heading = pairs_unit((lane_pairs){sw_f8_load_unaligned(crowd->vx + group->first),
                                                 sw_f8_load_unaligned(crowd->vy + group->first)});
    sw_i8 sees_all = sw_f8_equal(squared_length(heading), sw_f8_splat(0)), none = sw_i8_splat(0);
    zone_sums sums = {pairs_splat(0, 0), pairs_splat(0, 0), none, none, none, no_neighbors()};
    parting_points own = {.known = false};
    for (const sw_run *run = candidates->runs; run < candidates->runs + candidates->run_count; run++) {
        lane_pairs from = pairs_add(group->position, pairs_splat(run->shift_x, run->shift_y));
        for (int32_t slot = run->slots.first; slot < run->slots.last; slot++) {
            lane_pairs offset = pairs_subtract(pairs_splat(crowd->x[slot], crowd->y[slot]), from);
            if (pass->folds) {
                offset = (lane_pairs){fold(offset.x, pass->reach.across.fold),
                                      fold(offset.y, pass->reach.down.fold)};
            }
            sw_f8 squared = squared_length(offset);
            sw_i8 seen = sw_i8_splat(-1),
                  others = sw_i8_and_not(seen,
                                         sw_i8_equal(sw_i8_lane_numbers(), sw_i8_splat(slot - group->first)));
            if (is_blind) {
                sw_f8 edge = sw_f8_multiply(sw_f8_sqrt(squared), sw_f8_splat(rules.view_cosine));
                seen = sw_i8_or(sees_all, sw_f8_greater_equal(pairs_dot(offset, heading), edge));
            }
            /* In Vicsek's and Couzin's models an agent's own heading counts too. */
            seen = model == SW_REYNOLDS ? sw_i8_and(seen, others) : seen;
            sw_i8 aligns = sw_i8_and(seen, is_closer(squared, rules.alignment_radius));
            sums.along =
                pairs_add(sums.along,
                          pairs_keep(aligns, pairs_splat(neighbors->pull_x[slot], neighbors->pull_y[slot])));
            if (model == SW_VICSEK) {
                continue;
            }
            sw_i8 attracts = sw_i8_and(seen, is_closer(squared, rules.cohesion_radius));
            sw_i8 repels =
                sw_i8_and(model == SW_COUZIN ? others : seen, is_closer(squared, rules.separation_radius));
            if (model == SW_COUZIN) {
                offset = pairs_unit(offset);
                attracts = sw_i8_and_not(attracts, aligns);
            }
            sums.toward = pairs_add(sums.toward, pairs_keep(attracts, offset));
            sums.along_count = sw_i8_subtract(sums.along_count, aligns);
            sums.toward_count = sw_i8_subtract(sums.toward_count, attracts);
            sums.close_count = sw_i8_subtract(sums.close_count, repels);
            add_push(&sums.close, repels, offset, model == SW_COUZIN ? sw_f8_splat(1) : squared);
            sw_i8 coincident = sw_i8_and(repels, sw_f8_equal(squared, sw_f8_splat(0)));
            if (SW_UNLIKELY(any_lane(group, coincident))) {
                add_parting(&sums.close, crowd, group, &own, slot, coincident);
            }
        }
    }
    return sums;
}

static SW_NOINLINE SW_SIMD_TARGET void steer_by_zones(const sw_flocking_job *job, const flocking_pass *pass,
                                                      const agent_group *group,
                                                      const sw_candidates *candidates) {
    const sw_flocking_rules *rules = &pass->rules;
    bool is_blind = rules->view_cosine > -1;
    lane_pairs steer;
    if (rules->model == SW_REYNOLDS) {
        zone_sums sums = sum_zones(pass, group, candidates, SW_REYNOLDS, is_blind);
        steer = pairs_add(pairs_mean(sums.toward, sums.toward_count, rules->cohesion),
                          pairs_mean(sums.along, sums.along_count, rules->alignment));
        steer = pairs_subtract(steer, pairs_scale(sums.close.push, sw_f8_splat(rules->separation)));
    } else if (rules->model == SW_VICSEK) {
        steer = pairs_unit(is_blind ? sum_zones(pass, group, candidates, SW_VICSEK, true).along
                                    : sum_zones(pass, group, candidates, SW_VICSEK, false).along);
    } else {
        zone_sums sums = sum_zones(pass, group, candidates, SW_COUZIN, is_blind);
        sw_i8 none = sw_i8_splat(0), is_repelled = sw_i8_less(none, sums.close_count);
        steer = pairs_add(pairs_unit(sums.toward),
                          pairs_keep(sw_i8_less(sw_i8_splat(1), sums.along_count), pairs_unit(sums.along)));
        steer = pairs_keep(sw_i8_equal(sums.close_count, none), steer);
        steer = pairs_unit(pairs_subtract(steer, pairs_keep(is_repelled, sums.close.push)));
    }
    write_steering(job, group, steer);
}
