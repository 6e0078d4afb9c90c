/* Steps out of the way of shots. */
#include "match/perception/knowledge.h"
#include "match/phases.h"
#include "match/world/terrain.h"

/* A shot that would miss the body by less than this counts as a hit. */
#define GRAZE 0.12F
/* With an enemy this near, an agent that strikes takes the hit and goes on. */
#define CHARGE_CELLS 1.5F

/* A direction across the shot's path, or zero if the agent may keep to its intent. */
static sw_vec sidestep(const sw_match *match, const sw_squad *squad, int32_t id, const sw_shot *shot) {
    const sw_unit *unit = squad->unit;
    sw_vec position = sw_position(match, id), offset = sw_subtract(position, shot->position);
    sw_vec closing = sw_add_scaled(shot->step, match->agents.intent[id], -unit->speed * SW_TICK_SECONDS);
    float ticks = sw_dot(offset, closing) / sw_max(sw_dot(closing, closing), 1e-12F);
    float clear = unit->radius + GRAZE;
    sw_vec miss = sw_add_scaled(offset, closing, -ticks);
    if (ticks <= 0 || ticks > sw_min((float)unit->dodge_time, shot->ticks_left + 1) ||
        sw_dot(miss, miss) >= clear * clear ||
        (unit->melee_damage > 0 && sw_has_enemy_within(squad, position, CHARGE_CELLS))) {
        return (sw_vec){0, 0};
    }
    /* It takes the side that it is on already, unless a wall leaves no room there. */
    sw_vec side = sw_normalize((sw_vec){-shot->step.y, shot->step.x});
    float aside = sw_dot(offset, side);
    side = sw_scale(side, copysignf(1, aside));
    sw_vec far_edge = sw_add_scaled(position, side, sw_max(clear - fabsf(aside), 0) + sw_wall_radius(squad));
    return sw_can_walk(match->grid, position, far_edge) ? side : sw_scale(side, -1);
}

void sw_dodge(sw_match *match, const sw_squad *squad) {
    const sw_unit *unit = squad->unit;
    for (int32_t i = 0; i < match->now->shot_count && sw_keep_going(match, i); i++) {
        const sw_shot *shot = &match->shots[i];
        if (!sw_knows_enemy_shot(squad, shot)) {
            continue;
        }
        float ticks = sw_min((float)unit->dodge_time, shot->ticks_left + 1);
        sw_vec middle = sw_add_scaled(shot->position, shot->step, ticks / 2);
        float reach =
            (sw_length(shot->step) / 2 + unit->speed * SW_TICK_SECONDS) * ticks + unit->radius + GRAZE;
        int32_t count = sw_neighbors_within(squad->index, middle.x, middle.y, reach, match->found,
                                            match->found_distances);
        for (int32_t k = 0; k < count; k++) {
            int32_t id = match->found[k];
            sw_vec step = sidestep(match, squad, id, shot);
            match->agents.steer_x[id] += unit->dodge * step.x;
            match->agents.steer_y[id] += unit->dodge * step.y;
        }
    }
}
