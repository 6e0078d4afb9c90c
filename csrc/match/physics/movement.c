/* Moves the agents against the walls.
 *
 * Against terrain a body is the square around its disc, moved one axis at a time. That square never overlaps
 * an impassable cell, except in a jump. */
#include "base/compiler.h"
#include "match/control/strategy.h"
#include "match/phases.h"
#include "match/record/metrics.h"
#include "match/world/terrain.h"

/* A longer move is cut into steps, so that no step can pass a whole cell. */
#define MAX_STEP 0.5F
/* Cells a tick, however cheap the ground. */
#define MAX_MOVE 64.0F
/* A stride of a cell misses no turning, even when smoothed over this many ticks. The slack is for rounding.
 */
#define SURE_STRIDE 1.001F
#define SURE_SMOOTHING 3.0F
/* Shares of a coordinate. Rounding may take a sixteenth of the first, and under a hundredth of the second. */
#define LOST_STRIDE 0x1p-20F
#define SAVED_STRIDE 0x1p-17F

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

/* The main axis goes first. Caught on a corner, the body slides at full speed towards its centre line. */
static inline void step_axes(const sw_grid *grid, int32_t *cell, axis *major, axis *minor, float play) {
    if (advance(grid, cell, major, minor, play) == CORNER) {
        float offset = centre_line(minor->position) - minor->position;
        float length = sw_length((sw_vec){major->step, minor->step});
        minor->step = copysignf(sw_min(length, fabsf(offset)), offset);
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

static void place(sw_match *match, int32_t id, sw_vec position) {
    sw_agents *agents = &match->agents;
    agents->vx[id] = (position.x - agents->x[id]) * SW_TICKS_PER_SECOND;
    agents->vy[id] = (position.y - agents->y[id]) * SW_TICKS_PER_SECOND;
    agents->x[id] = position.x;
    agents->y[id] = position.y;
}

/* Takes off if a chasm lies in the way, and carries on a jump. Returns whether the agent was in the air. */
static bool leap(sw_match *match, sw_squad *squad, int32_t id) {
    sw_agents *agents = &match->agents;
    sw_vec position = sw_position(match, id), heading = agents->heading[id];
    if (!agents->jumping[id]) {
        /* A unit that is only jostled towards the edge stays where it is. */
        if (sw_dot(heading, heading) < 0.25F || match->grid->moves[agents->cell[id]] == UINT8_MAX ||
            !sw_find_landing(match->grid, squad->unit, position, sw_normalize(heading),
                             &agents->landing[id])) {
            return false;
        }
        agents->cell[id] = sw_cell_at(match->grid, agents->landing[id]);
        sw_count_visit(squad, id, agents->cell[id]);
    }
    sw_vec rest = sw_subtract(agents->landing[id], position);
    float stride = squad->unit->speed * SW_TICK_SECONDS;
    agents->jumping[id] = sw_length(rest) > stride;
    place(match, id,
          agents->jumping[id] ? sw_add_scaled(position, sw_normalize(rest), stride) : agents->landing[id]);
    return true;
}

/* The cells that a unit covers in a tick on this ground. */
static inline float stride_on(const sw_grid *grid, float full_stride, int32_t cell) {
    return grid->cost == NULL ? full_stride : (float)fmin(full_stride / grid->cost[cell], MAX_MOVE);
}

static inline void enter(sw_match *match, sw_squad *squad, int32_t id, int32_t cell) {
    if (cell != match->agents.cell[id]) {
        match->agents.cell[id] = cell;
        sw_count_visit(squad, id, cell);
    }
}

SW_INLINE void go_straight(sw_match *match, sw_squad *squad, int32_t id, sw_vec heading, float stride,
                           float play) {
    int32_t cell = match->agents.cell[id], steps = 1;
    if (stride > MAX_STEP) {
        steps = (int32_t)(stride / MAX_STEP) + 1;
        stride /= (float)steps;
    }
    sw_vec position = sw_position(match, id), step = sw_scale(heading, stride);
    for (; steps > 0; steps--) {
        position = walk(match->grid, &cell, position, step, play);
        enter(match, squad, id, cell);
    }
    place(match, id, position);
}

/* With a longer stride than this, a hunter may miss the same turning for ever. */
static float longest_sure_stride(const sw_unit *unit) {
    return SURE_STRIDE * sw_min(1, SURE_SMOOTHING / sw_max((float)unit->smoothing, 1));
}

void sw_limit_charge(sw_match *match, const sw_squad *squad, int32_t id, int32_t enemy) {
    const sw_unit *unit = squad->unit;
    const sw_squad *other = sw_squad_of(match, enemy);
    float stride = stride_on(match->grid, unit->speed * SW_TICK_SECONDS, match->agents.cell[id]);
    /* It steps right over a body this wide or, with the lag of smoothing, circles it. */
    float across =
        2 * (unit->radius + other->unit->radius) * sw_min(1, 2 / sw_max((float)unit->smoothing, 1));
    if (stride < across && stride <= longest_sure_stride(unit)) {
        return;
    }
    sw_vec offset = sw_subtract(sw_known_position(squad, enemy), sw_position(match, id));
    /* Two that each went the whole way would only swap places. Anyone else is met where it will be. */
    offset = other->plan->strategy->hunts
                 ? sw_scale(offset, 0.5F)
                 : sw_add_scaled(offset, sw_known_velocity(squad, enemy), SW_TICK_SECONDS);
    match->agents.charge[id] = sw_max(sw_length(offset), 1e-6F);
}

/* This tick's heading alone. At a long stride, the lag of smoothing is itself a way to overshoot. */
static sw_vec sharp_heading(const sw_match *match, const sw_squad *squad, int32_t id) {
    int32_t span = squad->unit->smoothing;
    return span > 1 ? squad->history[(size_t)(id - squad->first) * span + match->now->tick % span]
                    : match->agents.heading[id];
}

/* Follows the route through the tick, asking the way in each new cell and taking each at its own pace. */
static void race(sw_match *match, sw_squad *squad, int32_t id) {
    sw_agents *agents = &match->agents;
    const sw_strategy *strategy = squad->plan->strategy;
    const float play = sw_wall_play(squad->unit), full_stride = squad->unit->speed * SW_TICK_SECONDS;
    sw_vec start = sw_position(match, id), position = start, heading = sharp_heading(match, squad, id);
    float pace = sw_length(heading);
    for (float time = 1; time > 0;) {
        int32_t from = agents->cell[id], cell = from;
        float stride = stride_on(match->grid, full_stride, from), rest = time * stride;
        time = rest > MAX_STEP ? time - MAX_STEP / stride : 0;
        position = walk(match->grid, &cell, position, sw_scale(heading, sw_min(rest, MAX_STEP)), play);
        enter(match, squad, id, cell);
        if (cell != from && time > 0 && (strategy->onward != NULL || stride > SURE_STRIDE)) {
            agents->x[id] = position.x, agents->y[id] = position.y;
            sw_vec goal = strategy->onward == NULL ? (sw_vec){0, 0} : strategy->onward(match, squad, id);
            heading = sw_scale(goal, pace);
            time = goal.x == 0 && goal.y == 0 ? 0 : time;
        }
    }
    agents->x[id] = start.x, agents->y[id] = start.y;
    place(match, id, position);
}

/* Moves a hunter whose stride would overshoot its enemy or its route. Returns whether it was one. */
static SW_NOINLINE bool hurry(sw_match *match, sw_squad *squad, int32_t id, float stride, float charge) {
    const sw_agents *agents = &match->agents;
    if (charge == 0 && stride <= longest_sure_stride(squad->unit)) {
        return false;
    }
    if (!agents->engaged[id] && (agents->goal[id].x != 0 || agents->goal[id].y != 0)) {
        race(match, squad, id);
    } else {
        go_straight(match, squad, id, sharp_heading(match, squad, id),
                    charge > 0 ? sw_min(stride, charge) : stride, sw_wall_play(squad->unit));
    }
    return true;
}

/* Saves up strides that float32 would round away, and takes them together. Returns whether this is one. */
static SW_NOINLINE bool creep(sw_match *match, sw_squad *squad, int32_t id, float stride) {
    sw_agents *agents = &match->agents;
    float far = sw_max(agents->x[id], agents->y[id]);
    if (stride == 0 || stride >= far * LOST_STRIDE) {
        return false;
    }
    int32_t ticks = 1;
    while (stride * (float)ticks < far * SAVED_STRIDE && ticks < INT32_MAX / 2) {
        ticks *= 2;
    }
    if (match->now->tick % ticks == 0) {
        go_straight(match, squad, id, agents->heading[id], stride * (float)ticks, sw_wall_play(squad->unit));
        agents->vx[id] /= (float)ticks;
        agents->vy[id] /= (float)ticks;
    } else if (sw_length(sw_velocity(match, id)) > 2 * stride * SW_TICKS_PER_SECOND) {
        place(match, id, sw_position(match, id)); /* it has just come off faster ground */
    }
    return true;
}

static void move_squad(sw_match *match, sw_squad *squad) {
    const sw_grid *grid = match->grid;
    const sw_unit *unit = squad->unit;
    const float play = sw_wall_play(unit), full_stride = unit->speed * SW_TICK_SECONDS;
    const bool leaps = unit->jump > 0 && full_stride > 0;
    /* Both err towards yes, and spare an ordinary squad the tests for each agent. */
    const bool may_hurry =
        squad->plan->strategy->hunts &&
        full_stride >= grid->min_cost * longest_sure_stride(unit) * sw_min(unit->radius, 0.5F);
    const bool may_creep =
        full_stride < grid->max_cost * sw_max((float)grid->width, (float)grid->height) * LOST_STRIDE;
    SW_EACH_LIVING(squad, i, id) {
        float charge = 0;
        if (may_hurry) {
            charge = match->agents.charge[id];
            match->agents.charge[id] = 0;
        }
        if (match->now->tick < match->agents.moves_at[id]) {
            place(match, id, sw_position(match, id));
            continue;
        }
        if (leaps && leap(match, squad, id)) {
            continue;
        }
        float stride = stride_on(grid, full_stride, match->agents.cell[id]);
        if (!(may_hurry && hurry(match, squad, id, stride, charge)) &&
            !(may_creep && creep(match, squad, id, stride))) {
            go_straight(match, squad, id, match->agents.heading[id], stride, play);
        }
    }
}

void sw_move(sw_match *match) {
    SW_EACH_SQUAD(match, squad) {
        if (!squad->plan->strategy->stands) {
            move_squad(match, squad);
        }
    }
}
