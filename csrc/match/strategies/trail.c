/* Runs along the longest trail on which it stays ahead of every enemy, towards open ground.
 *
 * The trail is from Moldenhauer and Sturtevant (2009), "Evaluating strategies for running from the cops". By
 * itself it leads into corners, so a trail is also judged by the room at its end and its narrowest escape. */
#include "match/control/strategy.h"
#include "match/navigation/distances.h"
#include "match/navigation/travel_times.h"
#include "match/perception/knowledge.h"
#include "match/strategies/nearest.h"
#include "match/world/resources.h"
#include "match/world/terrain.h"

#include <string.h>

/* It minds only this many enemies, the nearest. */
#define MAX_THREATS 16
/* Agents choose in order of place, and neighbours mind the same enemies, so a large squad keeps their trees.
 */
#define MAX_KEPT 640
/* No trail goes on where an enemy would be this many cells ahead of the agent. */
#define HOPELESS_LEAD (-1.0F)
/* Room is the number of cells within this distance. */
#define ROOM_CELLS 10
/* Distance from the enemies is worth 1 a cell, up to this. The other weights are in the same unit. */
#define CALM_DISTANCE 5.0F
/* A trail that ends this near the last one's end is worth LOYALTY more. */
#define LOYAL_CELLS 4
#define LOYALTY 1.5F
/* What a cell of travel costs an agent at ease, so that it rests at its goal, and keeps to one of two equal
 * ways. */
#define EFFORT 0.05F

typedef struct settings {
    int32_t interval;
    float horizon, lead, safety, length, room, haste;
} settings;

/* clang-format off */
static const sw_parameter parameters[] = {
    {"trail.interval", offsetof(settings, interval), SW_TICKS, 0.2, 0, 1e6,
     "Seconds between choices of trail. An agent that has gone a whole cell chooses sooner."},
    {"trail.horizon", offsetof(settings, horizon), SW_REAL, 25, 1, 32,
     "The longest trail that it considers."},
    {"trail.lead", offsetof(settings, lead), SW_REAL, 1.1, 0, 32,
     "The lead over every enemy, in cells, that counts as safe."},
    {"trail.safety", offsetof(settings, safety), SW_REAL, 60, 0, 1000,
     "What a trail loses for each cell by which its narrowest escape is short of that."},
    {"trail.length", offsetof(settings, length), SW_REAL, 1.6, 0, 1000,
     "What each cell of a trail is worth, up to four fifths of the horizon."},
    {"trail.room", offsetof(settings, room), SW_REAL, 14, 0, 1000,
     "What it is worth to end in the most open place within reach."},
    {"trail.haste", offsetof(settings, haste), SW_REAL, 2, 0, 1000,
     "For a squad with a goal: what each cell nearer to it is worth."},
    {0},
};
/* clang-format on */

typedef struct course {
    int32_t next_choice, heading;
    int32_t end; /* a cell */
    sw_vec chosen_at;
} course;

/* The arrays have an entry for the trail to each cell of the agent's tree. */
typedef struct workspace {
    sw_travel_cache travel;
    sw_row_cache *rooms;
    sw_branch tree[SW_WINDOW_CELLS]; /* a copy, if it needs one more trail */
    int32_t ways[SW_WINDOW_CELLS], enemy_ways[SW_WINDOW_CELLS];
    float distances[SW_WINDOW_CELLS]; /* from the enemies, as the fastest of them would run them */
    float leads[SW_WINDOW_CELLS];     /* the worst on the way */
    float room[SW_WINDOW_CELLS];
} workspace;

static size_t memory_size(const sw_squad *squad) {
    return squad->plan->count * sizeof(course);
}

static sw_status make_workspace(sw_squad *squad) {
    sw_match *match = squad->match;
    workspace *work = squad->workspace = sw_new_array(match, 1, sizeof *work);
    SW_TRY(sw_memory_status(match));
    work->travel = sw_travel_cache_open(
        squad, MAX_THREATS + 2 + (squad->plan->count < MAX_KEPT ? squad->plan->count : MAX_KEPT));
    work->rooms = sw_row_cache_open(match, &squad->ground, "room", sizeof(float), 1);
    return sw_memory_status(match);
}

static void measure_room(void *tree, int32_t cell, void *row) {
    const sw_tree_node *nodes;
    *(float *)row = (float)sw_route_tree_grow(tree, cell, ROOM_CELLS, &nodes);
}

static sw_nearest find_threats(const sw_squad *squad, sw_vec position) {
    sw_nearest nearest = {.capacity = MAX_THREATS};
    SW_EACH_ENEMY(squad->known, squad, group) {
        for (int32_t i = 0; i < group->count; i++) {
            sw_vec offset = sw_subtract(sw_known_position(squad, group->ids[i]), position);
            if (sw_dot(offset, offset) < SW_WINDOW_CELLS && sw_known_cell(squad, group->ids[i]) != 0 &&
                sw_age_of(squad, group->ids[i]) <= SW_FEARED_FOR) {
                sw_keep_nearest(&nearest, group->ids[i], (int32_t)(sw_dot(offset, offset) * SW_TREE_UNIT));
            }
        }
    }
    return nearest;
}

static void measure_danger(const sw_squad *squad, int32_t id, const sw_travel_times *own, int32_t count,
                           float fastest) {
    workspace *work = squad->workspace;
    for (int32_t i = 0; i < count; i++) {
        work->distances[i] = SW_TREE_MAX_COST;
    }
    sw_nearest threats = find_threats(squad, sw_position(squad->match, id));
    for (const int32_t *enemy = threats.ids; enemy < threats.ids + threats.count; enemy++) {
        sw_travel_times times;
        sw_travel_from(&work->travel, squad, sw_known_cell(squad, *enemy), sw_known_position(squad, *enemy),
                       &times);
        sw_ways_over(&times, own, count, work->enemy_ways);
        float slowness = sw_speed_ratio(fastest, sw_squad_of(squad->match, *enemy)->unit->speed);
        for (int32_t i = 0; i < count; i++) {
            work->distances[i] = sw_min(sw_way_distance(work->enemy_ways[i]) * slowness, work->distances[i]);
        }
    }
}

/* Finds each trail's worst lead and, if it is worth trying, its room. Returns the most room. */
static float measure_trails(const sw_squad *squad, const sw_travel_times *times, int32_t count, float chase) {
    const settings *own = squad->plan->settings;
    workspace *work = squad->workspace;
    float most_room = 1;
    for (int32_t i = 0; i < count; i++) {
        /* Where it stands cannot be helped, and must not make every trail look alike. */
        float before = times->tree[i].parent == 0 ? own->lead : work->leads[times->tree[i].parent];
        work->leads[i] = sw_min(work->distances[i] - chase * sw_way_distance(work->ways[i]), before);
        work->room[i] = 0;
        if (before >= HOPELESS_LEAD) {
            int32_t cell = sw_branch_cell(squad->match->grid, times, i);
            work->room[i] =
                *(const float *)sw_cached_row(work->rooms, cell, measure_room, work->travel.full_tree);
            most_room = sw_max(work->room[i], most_room);
        }
    }
    return most_room;
}

/* The index of the best trail. An agent with a goal cares for length and room only with an enemy near. */
static int32_t best_trail(const sw_squad *squad, sw_search *to_goal, const sw_travel_times *times,
                          int32_t count, float most_room, int32_t last_end) {
    const sw_grid *grid = squad->match->grid;
    const settings *own = squad->plan->settings;
    const workspace *work = squad->workspace;
    double scale = sw_route_tree_scale(work->travel.full_tree);
    float fear = to_goal == NULL ? 1 : sw_min(sw_max(2 - work->distances[0] / CALM_DISTANCE, 0), 1);
    float per_room = fear * own->room / most_room, per_length = fear * own->length,
          effort = (1 - fear) * EFFORT, most = -INFINITY;
    int32_t last_x = sw_grid_x(grid, last_end) - times->window.x,
            last_y = sw_grid_y(grid, last_end) - times->window.y, best = 0;
    for (int32_t i = 0; i < count; i++) {
        int32_t x = times->tree[i].x - last_x, y = times->tree[i].y - last_y;
        float length = sw_way_distance(work->ways[i]);
        float worth = own->safety * work->leads[i] + per_room * work->room[i] +
                      per_length * sw_min(length, 0.8F * own->horizon) - effort * length +
                      sw_min(work->distances[i], CALM_DISTANCE) +
                      (x * x + y * y <= LOYAL_CELLS * LOYAL_CELLS ? fear * LOYALTY : 0);
        if (to_goal != NULL) {
            worth -=
                own->haste *
                (float)fmin(scale * sw_distance_at(to_goal, sw_branch_cell(grid, times, i), INFINITY), 1e6);
        }
        best = worth > most ? i : best;
        most = sw_max(worth, most);
    }
    return best;
}

/* Adds the trail to `end` if the first `count` lack it, and returns the new count. The tree is thinned anew
 * in each cell, so an agent could otherwise lose its best trail by following it, and swing between two for
 * ever. */
static int32_t keep_trail(const sw_squad *squad, sw_travel_times *times, int32_t count, int32_t end) {
    workspace *work = squad->workspace;
    for (int32_t i = count; i < times->cell_count; i++) {
        if (sw_branch_cell(squad->match->grid, times, i) == end) {
            sw_branch last = times->tree[i];
            while (last.parent >= count) {
                last.parent = times->tree[last.parent].parent;
            }
            memcpy(work->tree, times->tree, (size_t)count * sizeof last);
            work->tree[count] = last;
            work->ways[count] = sw_way_within(times, last.y * times->window.width + last.x);
            times->tree = work->tree;
            return count + 1;
        }
    }
    return count;
}

/* NULL if the squad has no goal that can be reached from the cell. */
static sw_search *distances_to_goal(sw_squad *squad, int32_t cell) {
    sw_search *to_goal = sw_distances_to_destination(squad);
    return to_goal != NULL && sw_distance_at(to_goal, cell, INFINITY) < INFINITY ? to_goal : NULL;
}

static course choose_course(sw_match *match, sw_squad *squad, int32_t id, int32_t last_end) {
    const settings *own = squad->plan->settings;
    workspace *work = squad->workspace;
    int32_t cell = match->agents.cell[id];
    sw_travel_times times;
    sw_travel_from(&work->travel, squad, cell, sw_position(match, id), &times);
    int32_t count = sw_ways_out(&times, own->horizon, work->ways);
    sw_search *to_goal = distances_to_goal(squad, cell);
    if (to_goal != NULL) {
        /* One that has come to rest tries the next step, which on dear ground may be beyond its horizon. */
        count = keep_trail(squad, &times, count,
                           last_end == cell ? sw_next_cell(squad, to_goal, cell) : last_end);
    }
    float fastest = sw_fastest_enemy(squad);
    measure_danger(squad, id, &times, count, fastest);
    float most_room = measure_trails(squad, &times, count, sw_speed_ratio(fastest, squad->unit->speed));
    int32_t best = best_trail(squad, to_goal, &times, count, most_room, last_end);
    return (course){match->now->tick + own->interval, sw_way_heading(work->ways[best]),
                    sw_branch_cell(match->grid, &times, best), sw_position(match, id)};
}

static void direct(sw_match *match, sw_squad *squad) {
    SW_EACH_BY_PLACE(squad, i, id) {
        course *taken = (course *)squad->memory + (id - squad->first);
        sw_vec gone = sw_subtract(sw_position(match, id), taken->chosen_at);
        if (match->now->tick >= taken->next_choice || sw_dot(gone, gone) > 1 || squad->state->afresh) {
            *taken = choose_course(match, squad, id, taken->end);
        }
        match->agents.order[id] = sw_take_heading(squad, id, taken->heading);
    }
}

const sw_strategy sw_trail_strategy = {
    .name = "trail",
    .parameters = parameters,
    .steering = true,
    .memory_size = memory_size,
    .make_workspace = make_workspace,
    .direct = direct,
};
