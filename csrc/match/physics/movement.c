/* Moves the agents along their headings and against the walls, in substeps.
 *
 * Against terrain a body is the square around its disc, moved one axis at a time. That square never overlaps
 * an impassable cell, except in a jump. On its own ground (ground.h), a large body moves as a small one. */
#include "base/compiler.h"
#include "match/perception/nearby.h"
#include "match/phases.h"
#include "match/physics/contacts.h"
#include "match/record/metrics.h"
#include "match/world/terrain.h"

/* A body along one axis. */
typedef struct axis {
    float position, step;
    int32_t stride; /* what the next cell along it adds */
} axis;

typedef enum obstacle { NOTHING, WALL, CORNER } obstacle;

static inline float centre_line(float position) {
    return (float)(int32_t)position + 0.5F;
}

static inline obstacle advance(const sw_grid *grid, int32_t *cell, axis *along, const axis *across,
                               float play) {
    float centre = centre_line(along->position), sign = copysignf(1, along->step);
    float moved = along->position + along->step;
    if ((moved - centre) * sign > play) {
        int32_t ahead = *cell + (along->step > 0 ? along->stride : -along->stride);
        float aside = across->position - centre_line(across->position);
        int32_t side = (aside > play + SW_WALL_MARGIN / 2) - (aside < -play - SW_WALL_MARGIN / 2);
        if (along->step == 0) {
            return NOTHING;
        }
        if (!(grid->terrain[ahead] & grid->terrain[ahead + side * across->stride] & SW_PASSABLE)) {
            along->position = centre + sign * play;
            return sw_is_passable(grid, ahead) ? CORNER : WALL;
        }
        *cell = (int32_t)moved == (int32_t)along->position ? *cell : ahead;
    }
    along->position = moved;
    return NOTHING;
}

/* The main axis goes first. Caught on a corner, the body uses the rest of its step to slide towards its
 * centre line. */
static inline void step_axes(const sw_grid *grid, int32_t *cell, axis *major, axis *minor, float play) {
    float start = major->position;
    if (advance(grid, cell, major, minor, play) == CORNER) {
        float offset = centre_line(minor->position) - minor->position;
        float length = sw_length((sw_vec){major->step, minor->step});
        float rest = sw_max(length - fabsf(major->position - start), 0);
        minor->step = copysignf(sw_min(rest, fabsf(offset)), offset);
    }
    advance(grid, cell, minor, major, play);
}

/* For the neighbours that a body reaches into (bits: east, south, west, north): the moves that must be legal.
 */
static const uint8_t NEEDED_MOVES[16] = {0x00, 0x01, 0x02, 0x13, 0x04, 0x05, 0x26, 0x37,
                                         0x08, 0x89, 0x0a, 0x9b, 0x4c, 0xcd, 0x6e, 0xff};

/* The usual case, decided without a branch: the box round both ends of the step is all floor. */
static inline bool is_unhindered(uint8_t moves, sw_vec position, sw_vec step, float play) {
    sw_vec from = {position.x - centre_line(position.x), position.y - centre_line(position.y)};
    sw_vec to = sw_add(from, step);
    float limit = play + SW_WALL_MARGIN / 4;
    int reached = (sw_max(from.x, to.x) > limit) | (sw_max(from.y, to.y) > limit) << 1 |
                  (sw_min(from.x, to.x) < -limit) << 2 | (sw_min(from.y, to.y) < -limit) << 3;
    return (NEEDED_MOVES[reached] & ~moves) == 0;
}

SW_INLINE sw_vec walk(const sw_grid *grid, int32_t *cell, sw_vec position, sw_vec step, float play) {
    if (is_unhindered(grid->moves[*cell], position, step, play)) {
        position = sw_add(position, step);
        *cell = sw_cell_at(grid, position);
        return position;
    }
    axis x = {position.x, step.x, 1}, y = {position.y, step.y, grid->stride};
    if (fabsf(step.x) >= fabsf(step.y)) {
        step_axes(grid, cell, &x, &y, play);
    } else {
        step_axes(grid, cell, &y, &x, play);
    }
    return (sw_vec){x.position, y.position};
}

/* Shifting back may round the position into the next cell, so the cell is found from the result. */
static sw_vec walk_shifted(const sw_squad *squad, int32_t *cell, sw_vec position, sw_vec step, float play) {
    const sw_grid *grid = squad->ground.grid;
    position = sw_from_ground(squad, walk(grid, cell, sw_to_ground(squad, position), step, play));
    *cell = sw_cell_at(grid, sw_to_ground(squad, position));
    return position;
}

/* Moves an agent, and notes a cell that it enters. */
static inline void place(sw_match *match, sw_squad *squad, int32_t id, sw_vec position, sw_vec velocity,
                         int32_t cell) {
    sw_agents *agents = &match->agents;
    agents->x[id] = position.x;
    agents->y[id] = position.y;
    agents->vx[id] = velocity.x;
    agents->vy[id] = velocity.y;
    if (cell != agents->cell[id]) {
        agents->cell[id] = cell;
        sw_count_visit(squad, id, cell);
    }
}

/* Takes off if a chasm lies in the way, and carries on a jump. Returns whether the agent was in the air. */
static bool leap(sw_match *match, sw_squad *squad, int32_t id) {
    sw_agents *agents = &match->agents;
    sw_vec position = sw_position(match, id), heading = agents->heading[id];
    /* A unit that is only jostled towards the edge stays where it is. */
    if (!agents->jumping[id] &&
        (sw_dot(heading, heading) < 0.25F || match->grid->moves[agents->cell[id]] == UINT8_MAX ||
         !sw_find_landing(squad, position, sw_normalize(heading), &agents->landing[id]))) {
        return false;
    }
    float seconds = sw_share_of_tick(squad) * SW_TICK_SECONDS;
    sw_vec landing = agents->landing[id], rest = sw_subtract(landing, position);
    agents->jumping[id] = sw_length(rest) > agents->speed[id] * seconds;
    sw_vec step = agents->jumping[id] ? sw_scale(sw_normalize(rest), agents->speed[id] * seconds) : rest;
    /* Far out on a large map, the rounding of many substeps may bend a jump into a wall's corner. */
    if (!(match->grid->terrain[sw_cell_at(match->grid, sw_add(position, step))] & SW_TRANSPARENT)) {
        agents->jumping[id] = false;
    }
    place(match, squad, id, agents->jumping[id] ? sw_add(position, step) : landing,
          sw_scale(step, 1 / seconds), sw_cell_at(match->grid, landing));
    return true;
}

static void move_squad(sw_match *match, sw_squad *squad) {
    const sw_grid *grid = squad->ground.grid;
    const sw_agents *agents = &match->agents;
    const sw_unit *unit = squad->unit;
    const float play = sw_wall_play(squad), share = sw_share_of_tick(squad);
    const float per_second = SW_TICKS_PER_SECOND / share;
    const bool shifted = squad->ground.shift != 0, leaps = sw_leaps(squad) && squad->top_speed > 0;
    const bool collides = unit->solid && squad->max_step > 0;
    const sw_knowledge *near =
        collides ? sw_near(&match->world, squad, unit->radius + sw_nearby_largest_radius(match) + 1) : NULL;
    SW_EACH_LIVING(squad, i, id) {
        bool pauses = sw_is_pausing(match, id);
        if (leaps && !pauses && leap(match, squad, id)) {
            continue;
        }
        int32_t cell = agents->cell[id];
        sw_vec from = sw_position(match, id);
        sw_vec wanted = sw_scale(agents->heading[id], pauses ? 0 : share * sw_stride_of(match, id));
        sw_limits limits;
        wanted = collides ? sw_fit_step(squad, near, id, wanted, &limits) : wanted;
        if (wanted.x == 0 && wanted.y == 0) {
            agents->vx[id] = agents->vy[id] = 0;
            continue;
        }
        /* Far from the origin, float32 would round a slow agent's steps away. What it loses is carried on. */
        sw_vec owed = sw_add(wanted, agents->rounding[id]), step = sw_subtract(sw_add(from, owed), from);
        agents->rounding[id] = sw_subtract(owed, step);
        sw_vec to =
            shifted ? walk_shifted(squad, &cell, from, step, play) : walk(grid, &cell, from, step, play);
        sw_vec hindrance = sw_subtract(sw_subtract(to, from), step);
        sw_vec taken = sw_add(wanted, hindrance);
        if (!collides || sw_avoids_enemies(&limits, taken)) {
            place(match, squad, id, to, sw_scale(taken, per_second), cell);
        } else {
            agents->vx[id] = agents->vy[id] = 0;
        }
    }
}

void sw_move(sw_match *match) {
    sw_take_bodies(match);
    SW_EACH_SQUAD(match, squad) {
        if (squad->step.end == match->substep.end) {
            move_squad(match, squad);
        }
    }
}

static float longest_stride(const sw_match *match, const sw_squad *squad) {
    const sw_grid *grid = match->grid;
    const sw_unit *unit = squad->unit;
    float longest = squad->top_speed * SW_TICK_SECONDS;
    if (grid->cost == NULL) {
        return squad->state->alive > 0 ? longest : 0;
    }
    /* If it would be slow even on the cheapest ground, it does not matter how slow. */
    if (longest <= grid->min_cost * sw_longest_step(unit)) {
        return 0;
    }
    longest = 0;
    SW_EACH_LIVING(squad, i, id) {
        longest = sw_max(longest, sw_stride_of(match, id));
    }
    return longest;
}

static void start_step(const sw_match *match, sw_squad *squad, int32_t start) {
    squad->stride = longest_stride(match, squad);
    squad->directed = false;
    /* The slack keeps rounding from halving it. */
    float longest = 1.0001F * SW_TICK_PARTS * sw_longest_step(squad->unit);
    int32_t parts = start == 0 ? SW_TICK_PARTS : start & -start;
    while (squad->stride * (float)parts > longest && parts > 1) {
        parts /= 2;
    }
    squad->step.start = start;
    squad->step.end = start + parts;
}

void sw_time_substep(sw_match *match, int32_t start) {
    int32_t end = SW_TICK_PARTS;
    SW_EACH_SQUAD(match, squad) {
        if (start == 0 || squad->step.end == start) {
            start_step(match, squad, start);
        }
        end = squad->step.end < end ? squad->step.end : end;
    }
    match->substep = (sw_substep){start, end, .first = start == 0, .last = end == SW_TICK_PARTS};
}
