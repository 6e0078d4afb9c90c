#include "steering/flocking.h"

#include "base/vector.h"
#include "steering/flocking_kernel.h"

static void weigh_pulls(sw_flocking_rules rules, sw_slots slots, const float *restrict positions,
                        const float *restrict velocities, float *restrict pulls) {
    for (int32_t slot = slots.first; slot < slots.last; slot++) {
        pulls[slot] = rules.cohesion * positions[slot] + rules.alignment * velocities[slot];
    }
}

void sw_flocking_prepare(const sw_neighbors *neighbors, const sw_flocking_rules *rules, sw_slots slots) {
    const sw_crowd *crowd = &neighbors->sorted;
    if (rules->by_zones) { /* the pull is what others align with */
        for (int32_t slot = slots.first; slot < slots.last; slot++) {
            sw_vec velocity = {crowd->vx[slot], crowd->vy[slot]};
            float scale = rules->model == SW_REYNOLDS ? 1 : 1 / sw_max(sw_length(velocity), 1e-15F);
            neighbors->pull_x[slot] = velocity.x * scale;
            neighbors->pull_y[slot] = velocity.y * scale;
        }
        return;
    }
    weigh_pulls(*rules, slots, crowd->x, crowd->vx, neighbors->pull_x);
    weigh_pulls(*rules, slots, crowd->y, crowd->vy, neighbors->pull_y);
}

sw_status sw_flocking_run(const sw_flocking_job *job, const sw_interrupt *interrupt) {
    if (!(job->rules->radius >= 0 && job->rules->radius <= job->neighbors->radius)) {
        return SW_INVALID;
    }
#if SW_HAS_AVX2_PATH
    if (sw_dispatch_avx2()) {
        return sw_flocking_run_avx2(job, interrupt);
    }
#endif
    return run_job(job, interrupt);
}

sw_status sw_flocking_steer(sw_neighbors *neighbors, const sw_flocking_rules *rules, uint64_t salt,
                            float *steer_x, float *steer_y, const sw_interrupt *interrupt) {
    sw_flocking_prepare(neighbors, rules, (sw_slots){0, neighbors->count});
    sw_flocking_job job = {neighbors, rules, salt, 0, neighbors->count, false, steer_x, steer_y};
    return sw_flocking_run(&job, interrupt);
}

int32_t sw_flocking_boundary(const sw_neighbors *neighbors, int32_t slot) {
    if (slot >= neighbors->count) {
        return neighbors->count;
    }
    int32_t first = sw_bins_whole_row(neighbors, sw_bins_row(neighbors, neighbors->sorted.y[slot])).first;
    return slot - (slot - first) % SW_LANES;
}

void sw_flocking_point_in_disc(uint64_t key, float *x, float *y) {
    sw_random random = {sw_mix(key)};
    float squared;
    do {
        *x = 2 * sw_random_unit(&random) - 1;
        *y = 2 * sw_random_unit(&random) - 1;
        squared = *x * *x + *y * *y;
    } while (squared >= 1 || squared == 0);
}
