/* A pack closes on one prey by shrinking the area that it can safely reach (escape.h).
 *
 * Nobody is given a role. A hunter gains nothing by covering what another covers, so they spread round the
 * prey. Hunters that are too far off to matter take the best route to it. */
#include "base/memory.h"
#include "match/control/strategy.h"
#include "match/navigation/distances.h"
#include "match/record/recording.h"
#include "match/strategies/escape.h"
#include "match/strategies/loops.h"
#include "match/strategies/nearest.h"
#include "match/world/resources.h"

/* Only this many hunters plan, the nearest to the prey. */
#define MAX_PLANNERS SW_NEAREST_ROOM
#define NO_HEADING (-1)
/* The prey is taken to be where it will be in this many seconds. */
#define FORESIGHT 0.17F
/* The pull straight to the prey while the area shrinks, as a share of a hunter's votes. */
#define BASE_PRESS 0.02F
/* The share of its votes for which a hunter keeps its course. */
#define LOYALTY 0.07F
/* After so many ticks in which the nearest hunter hardly gains on the prey, it looks for a loop to close. */
#define STERN_CHASE 90
/* A prey that has kept its velocity for so many ticks is taken to go on. */
#define STEADY 20

typedef struct settings {
    int32_t interval, pack;
    float horizon, falloff, margin, doubt, doubt_growth, press, pounce;
} settings;

/* clang-format off */
static const sw_parameter parameters[] = {
    {"net.interval", offsetof(settings, interval), SW_TICKS, 0.2, 0, 1e6,
     "Seconds between plans. A hunter that has gone a whole cell plans sooner."},
    {"net.pack", offsetof(settings, pack), SW_WHOLE, SW_MAX_PACK, 1, SW_MAX_PACK,
     "The most hunters that plan together. 1 switches cooperation off."},
    {"net.horizon", offsetof(settings, horizon), SW_REAL, 40, 2, 64,
     "How far from the prey its area is counted."},
    {"net.falloff", offsetof(settings, falloff), SW_REAL, 35, 1, 1000,
     "A cell this far from the prey counts half."},
    {"net.margin", offsetof(settings, margin), SW_REAL, 1, 0, 10,
     "A hunter that is this many cells late has an even chance of stopping the prey."},
    {"net.doubt", offsetof(settings, doubt), SW_REAL, 0.4, 0.05, 10,
     "The cells of lateness over which that chance changes."},
    {"net.doubt_growth", offsetof(settings, doubt_growth), SW_REAL, 0.025, 0, 1,
     "What each cell from the prey adds to net.doubt."},
    {"net.press", offsetof(settings, press), SW_REAL, 0.03, 0, 100,
     "How fast the pull straight to the prey grows in a stand-off, each second."},
    {"net.pounce", offsetof(settings, pounce), SW_REAL, 4, 0, 32,
     "A hunter this near the prey, and in the open, goes to intercept it."},
    {0},
};
/* clang-format on */

typedef struct course {
    int32_t heading; /* or NO_HEADING */
    sw_vec planned_at;
    bool goes_round;
} course;

typedef struct memory {
    int32_t next_plan, quarry; /* an id */
    int32_t route_goal;        /* the cell that far hunters head for */
    int32_t progress_tick;     /* when the area last shrank by a tenth, or doubled */
    float progress_area;
    int32_t far_side;  /* the cell for which those who go round a loop head */
    int32_t gained_at; /* when the nearest hunter last gained on the prey */
    float gap;         /* its distance then */
    int32_t turned_at; /* when the prey last changed its velocity */
    sw_vec velocity;
    course courses[];
} memory;

typedef struct workspace {
    sw_travel_cache travel;
    sw_escape *escape;
    sw_loops loops;
} workspace;

static size_t memory_size(const sw_squad *squad) {
    return sizeof(memory) + squad->plan->count * sizeof(course);
}

static int32_t at_most(int32_t count, int32_t limit) {
    return count < limit ? count : limit;
}

static sw_status make_workspace(sw_squad *squad) {
    const settings *own = squad->plan->settings;
    sw_match *match = squad->match;
    workspace *work = squad->workspace = sw_new_array(match, 1, sizeof *work);
    SW_TRY(sw_memory_status(match));
    work->escape =
        sw_own(match, sw_escape_create(squad->ground.grid, at_most(squad->plan->count, own->pack)), sw_free);
    work->loops = sw_loops_open(squad);
    work->travel = sw_travel_cache_open(squad, at_most(squad->plan->count, MAX_PLANNERS) + 2);
    return sw_memory_status(match);
}

static course *course_of(const sw_squad *squad, int32_t id) {
    return &((memory *)squad->memory)->courses[id - squad->first];
}

static int32_t enemy_at(const sw_squad *squad, sw_vec position) {
    int32_t best = SW_NOBODY;
    float squared = INFINITY;
    SW_EACH_ENEMY(squad->known, squad, group) {
        for (int32_t i = 0; i < group->count; i++) {
            sw_vec offset = sw_subtract(sw_known_position(squad, group->ids[i]), position);
            best = sw_dot(offset, offset) < squared ? group->ids[i] : best;
            squared = sw_min(sw_dot(offset, offset), squared);
        }
    }
    return best;
}

/* The goal nearest the squad's middle, of those that its first hunter can reach if there are any. The pack
 * leaves its quarry only for one at half the distance. */
static int32_t choose_quarry(const sw_squad *squad, int32_t last) {
    const sw_match *match = squad->match;
    sw_vec middle = {0, 0};
    SW_EACH_LIVING(squad, i, id) {
        middle = sw_add_scaled(middle, sw_position(match, id), 1 / (float)squad->state->alive);
    }
    int32_t region = squad->ground.grid->region[match->agents.cell[squad->living[0]]], best = -1;
    sw_places goals = sw_goals_of(squad);
    float least = INFINITY;
    for (int32_t i = 0; i < goals.count; i++) {
        float gap = sw_length(sw_subtract(goals.positions[i], middle));
        gap *= last != SW_NOBODY && goals.cells[i] == sw_known_cell(squad, last) ? 0.5F : 1;
        gap += squad->ground.grid->region[goals.cells[i]] == region ? 0 : 2 * SW_GRID_MAX_SIDE;
        best = gap < least ? i : best;
        least = sw_min(gap, least);
    }
    return best < 0 ? SW_NOBODY : enemy_at(squad, goals.positions[best]);
}

/* Lists the hunters within the prey's reach, the nearest first, and takes the others' headings away. */
static sw_nearest find_planners(const sw_squad *squad, const sw_travel_times *prey) {
    const sw_match *match = squad->match;
    sw_nearest nearest = {.capacity = MAX_PLANNERS};
    SW_EACH_LIVING(squad, i, id) {
        int32_t cell = match->agents.cell[id];
        int32_t way =
            sw_way_to(prey, sw_grid_x(squad->ground.grid, cell), sw_grid_y(squad->ground.grid, cell));
        int32_t left_out = way < SW_NO_WAY ? sw_keep_nearest(&nearest, id, way) : id;
        if (left_out != SW_NOBODY) {
            course_of(squad, left_out)->heading = NO_HEADING;
        }
    }
    return nearest;
}

/* The pull straight to the prey, which breaks a stand-off. */
static float pressure(const sw_squad *squad, float area) {
    const settings *own = squad->plan->settings;
    memory *last = squad->memory;
    if (area < 0.9F * last->progress_area || area > 2 * last->progress_area) {
        last->progress_area = area;
        last->progress_tick = squad->match->now->tick;
    }
    return BASE_PRESS + own->press * (float)(squad->match->now->tick - last->progress_tick) * SW_TICK_SECONDS;
}

/* Of the headings with a vote, the one that goes furthest with all the votes. */
static int32_t elect_heading(float votes[SW_STAY + 1], int32_t to_prey, float press, int32_t last) {
    if (to_prey == SW_STAY) {
        return NO_HEADING;
    }
    float total = 1e-12F;
    for (int32_t heading = 0; heading <= SW_STAY; heading++) {
        total += votes[heading];
    }
    votes[to_prey] += press * total;
    sw_vec sum = {0, 0};
    for (int32_t heading = 0; heading < SW_HEADING_COUNT; heading++) {
        sum = sw_add_scaled(sum, SW_HEADINGS[heading], votes[heading]);
    }
    int32_t best = to_prey;
    float most = -INFINITY;
    for (int32_t heading = 0; heading < SW_HEADING_COUNT; heading++) {
        float worth = sw_dot(sum, SW_HEADINGS[heading]);
        worth += last < 0 ? 0 : LOYALTY * total * sw_dot(SW_HEADINGS[last], SW_HEADINGS[heading]);
        if (votes[heading] > 0 && worth > most) {
            best = heading;
            most = worth;
        }
    }
    return best;
}

/* Only the pack nearest the prey draws its area, and keeps the time of a stand-off. */
static void plan_packs(sw_match *match, sw_squad *squad, const sw_travel_times *prey,
                       const sw_escape_rules *rules) {
    const settings *own = squad->plan->settings;
    workspace *work = squad->workspace;
    sw_nearest planners = find_planners(squad, prey);
    int32_t count = planners.count, to_prey[SW_MAX_PACK];
    int32_t x = prey->window.x + prey->tree[0].x, y = prey->window.y + prey->tree[0].y;
    float press = 0;
    for (int32_t first = 0; first < count; first += own->pack) {
        int32_t size = at_most(count - first, own->pack), *pack = planners.ids + first;
        sw_escape_begin(work->escape, prey, rules);
        for (int32_t i = 0; i < size; i++) {
            sw_travel_times hunter;
            sw_travel_from(&work->travel, squad, match->agents.cell[pack[i]], sw_position(match, pack[i]),
                           &hunter);
            sw_escape_add_hunter(work->escape, &hunter);
            int32_t way = sw_way_to(&hunter, x, y);
            to_prey[i] = way < SW_NO_WAY ? sw_way_heading(way) : SW_STAY;
        }
        if (first == 0) {
            press = pressure(squad, sw_escape_area(work->escape));
            sw_escape_draw(work->escape, match, squad);
        }
        for (int32_t i = 0; i < size; i++) {
            float votes[SW_STAY + 1];
            sw_escape_votes(work->escape, i, votes);
            course *taken = course_of(squad, pack[i]);
            taken->heading = elect_heading(votes, to_prey[i], press, taken->heading);
            taken->planned_at = sw_position(match, pack[i]);
        }
    }
}

static void drop_headings(const sw_squad *squad) {
    SW_EACH_LIVING(squad, i, id) {
        course_of(squad, id)->heading = NO_HEADING;
    }
}

static void plan(sw_match *match, sw_squad *squad) {
    const settings *own = squad->plan->settings;
    memory *last = squad->memory;
    if (last->next_plan == 0) {
        last->quarry = SW_NOBODY;
        drop_headings(squad);
    }
    last->next_plan = match->now->tick + own->interval;
    last->quarry = sw_goal_kind_of(squad) == SW_GOAL_ENEMIES ? choose_quarry(squad, last->quarry) : SW_NOBODY;
    sw_record_erase(match, sw_index_of(squad));
    /* A lone hunter has nobody to close a net with, and could guard two exits in turn for ever. */
    if (last->quarry == SW_NOBODY || squad->state->alive == 1) {
        drop_headings(squad);
        return;
    }
    float speed = sw_squad_of(match, last->quarry)->unit->speed;
    sw_escape_rules rules = {.chase = sw_speed_ratio(squad->unit->speed, speed),
                             .horizon = own->horizon,
                             .margin = own->margin,
                             .doubt = own->doubt,
                             .doubt_growth = own->doubt_growth,
                             .falloff = own->falloff};
    sw_vec soon = sw_add_scaled(sw_known_position(squad, last->quarry),
                                sw_known_velocity(squad, last->quarry), FORESIGHT);
    sw_travel_times prey;
    sw_travel_from(&((workspace *)squad->workspace)->travel, squad, sw_known_cell(squad, last->quarry), soon,
                   &prey);
    plan_packs(match, squad, &prey, &rules);
}

static bool must_plan(const sw_match *match, const sw_squad *squad) {
    const memory *last = squad->memory;
    if (match->now->tick >= last->next_plan || squad->state->afresh) {
        return true;
    }
    bool stale = last->quarry != SW_NOBODY && squad->known->health[last->quarry] <= 0;
    SW_EACH_LIVING(squad, i, id) {
        sw_vec gone = sw_subtract(sw_position(match, id), course_of(squad, id)->planned_at);
        stale |= last->quarry != SW_NOBODY && course_of(squad, id)->heading != NO_HEADING &&
                 sw_dot(gone, gone) > 1;
    }
    return stale;
}

/* Matches the prey's speed across the line of sight, and closes with the rest: a constant bearing. */
static sw_vec intercept(sw_vec offset, sw_vec velocity, float speed) {
    sw_vec along = sw_normalize(offset), across = {-along.y, along.x};
    float sideways = sw_max(sw_min(sw_dot(velocity, across) / sw_max(speed, 1e-6F), 0.95F), -0.95F);
    return sw_add_scaled(sw_scale(across, sideways), along, sqrtf(1 - sideways * sideways));
}

/* The best route. A whole field is dear on a large map, so from afar its goal may lag behind the prey. */
static sw_vec approach(sw_match *match, sw_squad *squad, int32_t id) {
    const sw_grid *grid = squad->ground.grid;
    memory *last = squad->memory;
    int32_t cell = last->quarry == SW_NOBODY ? 0 : sw_known_cell(squad, last->quarry);
    if (grid->region[cell] != grid->region[match->agents.cell[id]]) {
        return sw_downhill(squad, sw_distances_to(squad, sw_goals_of(squad)), id);
    }
    sw_vec centre = sw_cell_centre(grid, cell);
    float lag = sw_length(sw_subtract(centre, sw_cell_centre(grid, last->route_goal)));
    if (grid->region[last->route_goal] != grid->region[cell] ||
        8 * lag > sw_length(sw_subtract(centre, sw_position(match, id)))) {
        last->route_goal = cell;
    }
    sw_places goal = {1, NULL, &last->route_goal};
    return sw_downhill(squad, sw_distances_to(squad, goal), id);
}

/* Sends the rear half of the pack the other way round, if the prey is leading it round a long loop. */
static void close_loop(sw_match *match, sw_squad *squad) {
    memory *last = squad->memory;
    int32_t cell = sw_known_cell(squad, last->quarry);
    sw_search *field = sw_distances_to(squad, (sw_places){cell != 0, NULL, &cell});
    sw_nearest pack = {.capacity = MAX_PLANNERS};
    bool any_goes_round = false;
    SW_EACH_LIVING(squad, i, id) {
        double distance = sw_distance_at(field, match->agents.cell[id], INFINITY) / match->grid->min_cost;
        sw_keep_nearest(&pack, id, (int32_t)fmin(distance, 1e9));
        any_goes_round |= course_of(squad, id)->goes_round;
    }
    bool gains = last->gap - (float)pack.distances[0] > sw_min(0.1F * last->gap, 3) || last->gained_at == 0;
    last->gap = (float)pack.distances[0];
    last->gained_at = match->now->tick;
    if (!gains && !any_goes_round) {
        last->far_side =
            sw_far_side_of_loop(&((workspace *)squad->workspace)->loops, squad, field, pack.ids[0], cell);
        for (int32_t i = (pack.count + 1) / 2; last->far_side != 0 && i < pack.count; i++) {
            course_of(squad, pack.ids[i])->goes_round = true;
        }
    }
}

/* Whether the hunter is still on its way to the far side. It is done once the prey is nearer that way. */
static bool go_round(sw_match *match, sw_squad *squad, int32_t id) {
    memory *last = squad->memory;
    course *taken = course_of(squad, id);
    if (taken->goes_round) {
        sw_places goal = {sw_is_passable(squad->ground.grid, last->far_side), NULL, &last->far_side};
        sw_vec way = sw_downhill(squad, sw_distances_to(squad, goal), id);
        taken->goes_round = last->quarry != SW_NOBODY && sw_dot(way, way) > 0 &&
                            sw_dot(way, approach(match, squad, id)) < 0.7F;
        match->agents.order[id] = way;
    }
    return taken->goes_round;
}

/* Whether the hunter can meet a prey that keeps its course, with no wall in the way of either. */
static bool can_intercept(const sw_squad *squad, sw_vec position, sw_vec prey, sw_vec velocity) {
    sw_vec offset = sw_subtract(prey, position), way = intercept(offset, velocity, squad->unit->speed);
    float closing =
        sw_dot(sw_add_scaled(sw_scale(way, squad->unit->speed), velocity, -1), sw_normalize(offset));
    sw_vec meeting = sw_add_scaled(prey, velocity, sw_length(offset) / sw_max(closing, 1e-3F));
    return closing > 0 && sw_can_walk(squad->match->grid, prey, meeting) &&
           sw_body_can_walk(squad, position, meeting);
}

static bool keeps_its_course(const sw_squad *squad) {
    memory *last = squad->memory;
    sw_vec velocity = sw_known_velocity(squad, last->quarry);
    if (sw_length(sw_subtract(velocity, last->velocity)) >= 0.02F * sw_length(velocity)) {
        last->velocity = velocity;
        last->turned_at = squad->match->now->tick;
    }
    return squad->match->now->tick >= last->turned_at + STEADY;
}

static void direct(sw_match *match, sw_squad *squad) {
    const settings *own = squad->plan->settings;
    const memory *last = squad->memory;
    if (must_plan(match, squad)) {
        plan(match, squad);
    }
    if (last->quarry != SW_NOBODY && own->pack > 1 && squad->state->alive > 1 &&
        match->now->tick >= last->gained_at + STERN_CHASE) {
        close_loop(match, squad);
    }
    bool is_steady = last->quarry != SW_NOBODY && keeps_its_course(squad);
    SW_EACH_LIVING(squad, i, id) {
        int32_t quarry = last->quarry,
                heading = quarry == SW_NOBODY ? NO_HEADING : course_of(squad, id)->heading;
        sw_vec position = sw_position(match, id),
               prey = quarry == SW_NOBODY ? position : sw_known_position(squad, quarry);
        sw_vec offset = sw_subtract(prey, position);
        if (go_round(match, squad, id)) {
            continue;
        }
        if (quarry != SW_NOBODY && ((sw_dot(offset, offset) < own->pounce * own->pounce &&
                                     sw_body_can_walk(squad, position, prey)) ||
                                    (is_steady && can_intercept(squad, position, prey, last->velocity)))) {
            match->agents.order[id] = intercept(offset, sw_known_velocity(squad, quarry), squad->unit->speed);
        } else {
            match->agents.order[id] =
                heading == NO_HEADING ? approach(match, squad, id) : sw_take_heading(squad, id, heading);
        }
    }
}

const sw_strategy sw_net_strategy = {
    .name = "net",
    .parameters = parameters,
    .steering = true,
    .tactics = true,
    .distance_count = 3, /* to the quarry, for those who cannot reach it, and to the far side of a loop */
    .memory_size = memory_size,
    .make_workspace = make_workspace,
    .direct = direct,
};
