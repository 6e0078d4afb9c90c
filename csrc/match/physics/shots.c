/* Shots in flight. Each sweeps its whole step, so none passes through a wall or a body at any speed. */
#include "match/perception/knowledge.h"
#include "match/phases.h"
#include "match/record/recording.h"
#include "match/world/terrain.h"

void sw_fire(sw_match *match, const sw_squad *squad, int32_t shooter, int32_t target) {
    const sw_unit *unit = squad->unit;
    sw_vec position = sw_position(match, shooter);
    sw_vec aim = sw_predict(squad, shooter, target, unit->shot_speed);
    float stride = unit->shot_speed * SW_TICK_SECONDS;
    match->shots[match->now->shot_count++] = (sw_shot){
        .position = position,
        .step = sw_scale(sw_normalize(sw_subtract(aim, position)), stride),
        .shooter = shooter,
        .target = target,
        .ticks_left = unit->sight / stride,
    };
    sw_record_event(match, SW_EVENT_SHOT, shooter, target, unit->shot_damage);
}

/* When, in ticks, a point that moves by `step` a tick from `offset` enters a disc at the origin. */
static float entry_time(sw_vec offset, sw_vec step, float radius) {
    float outside = sw_dot(offset, offset) - radius * radius, closing = -sw_dot(offset, step);
    if (outside < 0) {
        return 0;
    }
    float discriminant = closing * closing - sw_dot(step, step) * outside;
    return closing > 0 && discriminant > 0 ? outside / (closing + sqrtf(discriminant)) : INFINITY;
}

/* The first enemy that the shot meets before *time, which it lowers. */
static int32_t first_victim(sw_match *match, const sw_shot *shot, float *time) {
    const sw_squad *squad = sw_squad_of(match, shot->shooter);
    sw_vec middle = sw_add_scaled(shot->position, shot->step, *time / 2);
    float half_step = squad->unit->shot_speed * SW_TICK_SECONDS * *time / 2;
    int32_t victim = SW_NOBODY;
    const sw_squad *aimed_at = sw_squad_of(match, shot->target);
    for (const sw_group *enemy = match->world.groups; enemy < match->world.end; enemy++) {
        if (!sw_is_enemy(squad, enemy) && enemy->squad != aimed_at) { /* it passes other neutrals */
            continue;
        }
        float reach = half_step + enemy->unit->radius + enemy->squad->top_speed * SW_TICK_SECONDS;
        int32_t count = sw_neighbors_within(enemy->index, middle.x, middle.y, reach, match->found,
                                            match->found_distances);
        for (int32_t i = 0; i < count; i++) {
            int32_t id = match->found[i];
            sw_vec step = sw_add_scaled(shot->step, sw_velocity(match, id), -SW_TICK_SECONDS);
            float entry =
                entry_time(sw_subtract(shot->position, sw_position(match, id)), step, enemy->unit->radius);
            if (entry < *time) {
                *time = entry;
                victim = id;
            }
        }
    }
    return victim;
}

/* Returns whether the shot flies on. */
static bool fly(sw_match *match, sw_shot *shot) {
    float time = sw_min(shot->ticks_left, 1);
    int32_t victim = first_victim(match, shot, &time);
    sw_vec end = sw_add_scaled(shot->position, shot->step, time);
    if (!sw_can_see(match->grid, shot->position, end)) {
        return false;
    }
    /* A large body may reach through a wall, but is not hit through it. */
    if (victim != SW_NOBODY && sw_can_see(match->grid, end, sw_position(match, victim))) {
        sw_queue_hit(match, shot->shooter, victim, sw_squad_of(match, shot->shooter)->unit->shot_damage);
    }
    shot->position = end;
    shot->ticks_left--;
    return victim == SW_NOBODY && shot->ticks_left > 0;
}

void sw_fly_shots(sw_match *match) {
    int32_t flying = 0;
    for (int32_t i = 0; i < match->now->shot_count && sw_keep_going(match, i); i++) {
        if (fly(match, &match->shots[i])) {
            match->shots[flying++] = match->shots[i];
        }
    }
    match->now->shot_count = flying;
}
