#include "match/physics/bodies.h"

#include "match/phases.h"
#include "match/world/terrain.h"

/* Cells a tick at which a body can be pushed, if it is slower by itself. */
#define PUSH_SPEED 0.1F
/* A heading shorter than this stands. */
#define STANDING 0.05F

void sw_set_top_speed(sw_squad *squad, float speed) {
    float stride = (float)fmin(speed * SW_TICK_SECONDS / squad->match->grid->min_cost, 1);
    squad->top_speed = speed;
    squad->max_step =
        speed == 0 ? 0 : sw_min(sw_max(stride, PUSH_SPEED), sw_longest_step(squad->unit)) * 1.001F;
}

void sw_take_speeds(sw_match *match) {
    SW_EACH_SQUAD(match, squad) {
        float top = 0;
        for (int32_t id = squad->first; id < squad->first + squad->plan->count; id++) {
            top = sw_max(top, match->agents.speed[id]);
        }
        sw_set_top_speed(squad, top);
    }
}

static void take_squad(const sw_match *match, const sw_squad *squad) {
    const sw_agents agents = match->agents;
    const uint8_t *moves = squad->ground.grid->moves;
    const uint64_t first_rank = squad->plan->key - (uint64_t)squad->first;
    const bool is_fixed = squad->max_step == 0, makes_room = !is_fixed && squad->plan->control.steering;
    const float share = sw_share_of_tick(squad);
    SW_EACH_LIVING(squad, i, id) {
        float stride = share * sw_stride_of(match, id);
        float pace = sw_length(agents.heading[id]);
        bool stands = pace < STANDING || sw_is_pausing(match, id) || is_fixed;
        match->bodies[id] = (sw_body){
            .rank = first_rank + (uint64_t)id,
            .way = sw_scale(agents.heading[id], stands ? 0 : 1 / pace),
            .pace = stands ? 0 : pace,
            .stride = stride,
            .most_pushed = sw_min(sw_max(stride, share * PUSH_SPEED), squad->max_step),
            .effort = agents.jam[id].effort,
            .slips = !stands && agents.jam[id].slip > 0,
            .by_wall = moves[agents.cell[id]] != UINT8_MAX,
            .is_post = stands && !makes_room,
        };
    }
}

void sw_take_bodies(sw_match *match) {
    SW_EACH_SQUAD(match, squad) {
        if (squad->unit->solid) {
            take_squad(match, squad);
        }
    }
}
