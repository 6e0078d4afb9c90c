/* Keeps away from enemies by route distance, and prefers places with exits.
 *
 * Each agent weighs every cell within its horizon: how far it is from the enemies, how narrowly the agent
 * would beat them along the way, and how many ways lead on. It knows where enemies are and how fast they can
 * run, but nothing of their strategy. One that has a goal makes for it, and looks for a refuge only when cut
 * off. */
#include "base/compiler.h"
#include "match/control/strategy.h"
#include "match/navigation/distances.h"
#include "match/navigation/routes.h"
#include "match/strategies/safe_routes.h"
#include "match/world/resources.h"

#include <string.h>

/* A lead of this many cells over the enemies is safe. Each cell less costs a refuge RISK cells of distance.
 */
#define SAFE_LEAD 2.0F
#define RISK 3.0F
/* What a cell of travel costs, so that an agent at rest does not wander between equals. */
#define EFFORT 0.05F
/* A straight run of this many cells is a whole exit. */
#define EXIT_LENGTH 5

typedef struct settings {
    int32_t interval;
    float distance, horizon, exits;
} settings;

/* clang-format off */
static const sw_parameter parameters[] = {
    {"evade.interval", offsetof(settings, interval), SW_TICKS, 0.3, 0, 1e6,
     "Seconds between choices of refuge."},
    {"evade.distance", offsetof(settings, distance), SW_REAL, 9, 1, 1000,
     "The route distance from enemies that counts as safe."},
    {"evade.horizon", offsetof(settings, horizon), SW_REAL, 8, 1, 64,
     "How far to look for a refuge."},
    {"evade.exits", offsetof(settings, exits), SW_REAL, 2, 0, 100,
     "The cells of distance from enemies that one more exit is worth."},
    {0},
};
/* clang-format on */

typedef struct refuge {
    int32_t cell, previous;
    float travel; /* cells from the agent */
    float lead;   /* the least along the way */
} refuge;

typedef struct workspace {
    refuge *refuges;
    uint32_t stamp, *stamps; /* by cell: the last flood that reached it */
    uint8_t *open_cells;     /* by cell: what count_open_cells gives, or 0 until that is needed */
    uint64_t revision;       /* of the terrain that they were counted on */
    sw_safe_routes safe;
} workspace;

static sw_status make_workspace(sw_squad *squad) {
    const settings *own = squad->plan->settings;
    sw_match *match = squad->match;
    size_t side = 2 * (size_t)own->horizon + 3;
    workspace *work = squad->workspace = sw_new_array(match, 1, sizeof *work);
    SW_TRY(sw_memory_status(match));
    work->refuges = sw_new_array(match, side * side, sizeof(refuge));
    work->stamps = sw_new_array(match, squad->ground.grid->cell_count, sizeof(uint32_t));
    work->open_cells = sw_new_array(match, squad->ground.grid->cell_count, 1);
    work->revision = match->scenario->revision;
    sw_safe_routes_open(&work->safe, squad);
    return sw_memory_status(match);
}

static float route_length(const sw_squad_plan *plan) {
    const settings *own = plan->settings;
    return own->horizon + 3;
}

static uint8_t count_open_cells(const sw_grid *grid, int32_t cell) {
    int open = 0;
    for (int direction = 0; direction < 4; direction++) {
        int32_t at = cell;
        for (int i = 0; i < EXIT_LENGTH; i++) {
            int goes_on = grid->moves[at] >> direction & 1;
            open += goes_on;
            at += goes_on * grid->step[direction];
        }
    }
    return (uint8_t)open;
}

static float exits(const sw_grid *grid, uint8_t *counted, int32_t cell) {
    counted[cell] = counted[cell] == 0 ? count_open_cells(grid, cell) : counted[cell];
    return (float)counted[cell] / EXIT_LENGTH;
}

/* Floods outwards from the agent, and returns the index of the best refuge. `chase` is the cells that an
 * enemy covers while the agent covers one. */
static int32_t find_refuge(sw_squad *squad, sw_search *danger, int32_t start, float chase) {
    const sw_grid *grid = squad->ground.grid;
    const settings *own = squad->plan->settings;
    workspace *work = squad->workspace;
    refuge *refuges = work->refuges;
    if (++work->stamp == 0) {
        memset(work->stamps, 0, grid->cell_count * sizeof *work->stamps);
        work->stamp = 1;
    }
    uint32_t *stamps = work->stamps, stamp = work->stamp;
    refuges[0] = (refuge){.cell = start, .previous = -1, .lead = SAFE_LEAD};
    stamps[start] = stamp;
    int32_t best = 0;
    float best_value = -INFINITY;
    for (int32_t i = 0, count = 1; i < count; i++) {
        refuge here = refuges[i];
        float distance = (float)sw_distance_at(danger, here.cell, own->distance);
        float lead = sw_min(here.lead, distance - chase * here.travel);
        float value = sw_min(distance, own->distance) + RISK * lead - EFFORT * here.travel;
        if (value + 4 * own->exits > best_value) {
            value += own->exits * exits(grid, work->open_cells, here.cell);
            best = value > best_value ? i : best;
            best_value = sw_max(value, best_value);
        }
        /* Where it stands cannot be helped, and must not make every way look alike. */
        lead = i == 0 ? SAFE_LEAD : lead;
        if (here.travel >= own->horizon || own->distance + RISK * lead + 4 * own->exits <= best_value) {
            continue;
        }
        for (unsigned moves = grid->moves[here.cell]; moves != 0; moves &= moves - 1) {
            int direction = sw_trailing_zeros(moves);
            int32_t cell = here.cell + grid->step[direction];
            if (stamps[cell] != stamp) {
                stamps[cell] = stamp;
                float length = (direction < 4 ? 1 : 1.41421356F);
                refuges[count++] = (refuge){cell, i, here.travel + length, lead};
            }
        }
    }
    return best;
}

static void head_for_refuge(sw_match *match, sw_squad *squad, sw_search *danger, int32_t id, float chase) {
    const settings *own = squad->plan->settings;
    const refuge *refuges = ((workspace *)squad->workspace)->refuges;
    int32_t best = find_refuge(squad, danger, match->agents.cell[id], chase), length = 0;
    for (int32_t i = best; i >= 0; i = refuges[i].previous) {
        length++;
    }
    int32_t *cells = sw_route_cells(squad, id);
    for (int32_t i = best, slot = length; i >= 0; i = refuges[i].previous) {
        cells[--slot] = refuges[i].cell;
    }
    sw_set_route(match, squad, id, length, own->interval);
}

static void choose_refuges(sw_match *match, sw_squad *squad) {
    workspace *work = squad->workspace;
    if (work->revision != match->now->revision) {
        work->revision = match->now->revision;
        memset(work->open_cells, 0, (size_t)squad->ground.grid->cell_count);
    }
    sw_search *danger = sw_distances_to(squad, sw_threats_to(squad));
    float chase = sw_fastest_enemy(squad) / sw_max(squad->unit->speed, 1e-3F);
    const settings *own = squad->plan->settings;
    sw_search *ways = sw_safe_ways(&work->safe, squad, danger, own->distance);
    SW_EACH_LIVING(squad, i, id) {
        if (ways == NULL || !sw_take_safe_way(squad, ways, danger, id, chase, own->interval)) {
            head_for_refuge(match, squad, danger, id, chase);
        }
    }
}

static void direct(sw_match *match, sw_squad *squad) {
    const settings *own = squad->plan->settings;
    bool is_time = own->interval <= 1 || squad->state->afresh ||
                   (match->now->tick - squad->plan->enter) % own->interval == 1;
    if (is_time && match->substep.first) {
        choose_refuges(match, squad);
    }
    SW_EACH_LIVING(squad, i, id) {
        match->agents.order[id] = sw_follow_route(match, squad, id);
    }
}

const sw_strategy sw_evade_strategy = {
    .name = "evade",
    .parameters = parameters,
    .steering = true,
    .distance_count = 1,
    .route_length = route_length,
    .make_workspace = make_workspace,
    .direct = direct,
};
