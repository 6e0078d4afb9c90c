#include "match/perception/observation.h"

#include "base/bits.h"
#include "match/navigation/distance_table.h"
#include "match/navigation/distances.h"
#include "match/world/resources.h"
#include "match/world/terrain.h"

#include <string.h>

enum {
    OWN_ENTRIES = 9,
    ROUTE_ENTRIES = 3,
    SHOT_ENTRIES = 5,
    NEIGHBOR_ENTRIES = 7,
    TRAIT_ENTRIES = 5,
    TERRAIN_REACH = 3,
    TERRAIN_SIDE = 2 * TERRAIN_REACH + 1,
    TERRAIN_ENTRIES = TERRAIN_SIDE * TERRAIN_SIDE,
    SMALL_GROUP = 32, /* up to here, one query at full range is cheaper than several that widen */
};

enum { MATES, ENEMIES, NEUTRALS };

/* The terrain around a cell, kept for as long as an agent stays there. */
typedef struct surroundings {
    int32_t cell;
    uint64_t revision;
    int8_t halves[TERRAIN_ENTRIES]; /* twice the entries, on a map without costs */
    uint64_t opaque;                /* a bit for each cell, and eight for a row */
} surroundings;

/* The entries about an agent that are the same for all of a team. */
typedef struct looks {
    float presence, velocity[2], health;
} looks;

struct sw_observer {
    int32_t neighbors;
    float top_speed;
    float most[TRAIT_ENTRIES]; /* of each trait, in any squad */
    double *keys;
    surroundings *around; /* by id */
    looks *looks;         /* by id */

    sw_distance_table *table; /* or NULL */
    sw_search *field;         /* to the present squad's goals; NULL if the table serves them */

    sw_neighbors *shots;
    sw_motion shot_motion;
    int32_t *shot_ids;
    int32_t shot_count;
};

int32_t sw_observation_size(sw_observing options) {
    int32_t others = (2 + options.neutrals) * options.neighbors;
    return OWN_ENTRIES + ROUTE_ENTRIES + SHOT_ENTRIES + TERRAIN_ENTRIES + others * NEIGHBOR_ENTRIES +
           (options.traits ? (1 + others) * TRAIT_ENTRIES : 0);
}

static float trait_of(const sw_squad *squad, int trait) {
    const sw_unit *unit = squad->unit;
    return (const float[TRAIT_ENTRIES]){unit->speed, unit->radius, squad->range, sw_damage_of(unit),
                                        unit->health}[trait];
}

static void put_traits(const sw_observer *observer, const sw_squad *squad, float *entries) {
    for (int i = 0; i < TRAIT_ENTRIES; i++) {
        entries[i] = trait_of(squad, i) / observer->most[i];
    }
}

static sw_status create_observer(sw_match *match, bool caches) {
    size_t agents = (size_t)match->agent_count + 8, shots = (size_t)match->shot_capacity + 1;
    sw_observer *made = sw_new_array(match, 1, sizeof *made);
    float *motion = sw_new_array(match, 4 * shots, sizeof(float));
    SW_TRY(sw_memory_status(match));
    *made = (sw_observer){
        .top_speed = 1e-3F,
        .keys = sw_new_array(match, agents, sizeof(double)),
        .around = sw_new_array(match, agents, sizeof(surroundings)),
        .looks = sw_new_array(match, agents, sizeof(looks)),
        .shots = sw_new_index(match, (int32_t)shots, 1),
        .shot_motion = {motion, motion + shots, motion + 2 * shots, motion + 3 * shots},
        .shot_ids = sw_new_array(match, shots, sizeof(int32_t)),
    };
    SW_EACH_SQUAD(match, squad) {
        made->top_speed = sw_max(made->top_speed, squad->unit->speed);
        for (int i = 0; i < TRAIT_ENTRIES; i++) {
            made->most[i] = sw_max(made->most[i], sw_max(trait_of(squad, i), 1e-3F));
        }
    }
    SW_TRY(sw_memory_status(match));
    SW_TRY(caches ? sw_distance_table_create(match, &made->table) : SW_OK);
    match->observer = made;
    return SW_OK;
}

/* Indexes the shots of other teams that this squad's team knows of. */
static void index_shots(sw_observer *observer, const sw_match *match, const sw_squad *squad) {
    int32_t hostile = 0;
    for (int32_t i = 0; i < match->now->shot_count; i++) {
        const sw_shot *shot = &match->shots[i];
        if (sw_knows_enemy_shot(squad, shot)) {
            observer->shot_ids[hostile++] = i;
            observer->shot_motion.x[i] = shot->position.x;
            observer->shot_motion.y[i] = shot->position.y;
        }
    }
    observer->shot_count = hostile;
    sw_neighbors_build(observer->shots, &observer->shot_motion, observer->shot_ids, hostile);
}

/* How far off an agent is shown others, and their shots. */
static float range_of(const sw_squad *squad) {
    return squad->match->scenario->fog ? sw_max(squad->unit->sight, squad->plan->vision) : squad->unit->sight;
}

static void put_pair(float *entries, sw_vec value, float unit) {
    entries[0] = sw_max(sw_min(value.x / unit, 1), -1);
    entries[1] = sw_max(sw_min(value.y / unit, 1), -1);
}

static void list_looks(const sw_observer *observer, const sw_squad *squad) {
    for (const sw_group *group = squad->known->groups; group < squad->known->end; group++) {
        for (int32_t i = 0; i < group->count; i++) {
            int32_t id = group->ids[i];
            looks *listed = &observer->looks[id];
            listed->presence = 1 / (1 + sw_age_of(squad, id));
            put_pair(listed->velocity, sw_known_velocity(squad, id), observer->top_speed);
            listed->health = sw_min((float)squad->known->health[id] / group->unit->health, 1);
        }
    }
}

static void put_own(const sw_observer *observer, const sw_match *match, int32_t id, float *entries) {
    const sw_unit *unit = sw_squad_of(match, id)->unit;
    sw_vec position = sw_position(match, id);
    int32_t next_tick = match->now->tick + 1;
    entries[0] = 2 * position.x / (float)match->grid->width - 1;
    entries[1] = 2 * position.y / (float)match->grid->height - 1;
    entries[2] = 2 * (position.x - (float)(int32_t)position.x) - 1;
    entries[3] = 2 * (position.y - (float)(int32_t)position.y) - 1;
    memcpy(entries + 4, observer->looks[id].velocity, sizeof observer->looks->velocity);
    entries[6] = observer->looks[id].health;
    entries[7] = (float)(unit->melee_damage > 0 && next_tick >= match->agents.rested_at[id]);
    entries[8] = (float)(unit->shot_damage > 0 && next_tick >= match->agents.loaded_at[id]);
}

static void put_route(const sw_observer *observer, const sw_match *match, int32_t id, float *entries) {
    int32_t cell = match->agents.cell[id];
    sw_route_start route = observer->field == NULL
                               ? sw_distance_table_read(observer->table, id, cell)
                               : (sw_route_start){sw_distance_at(observer->field, cell, INFINITY),
                                                  sw_distance_steps(observer->field, cell)};
    put_pair(entries, sw_take_step(sw_squad_of(match, id), id, route.steps), 1);
    double span = match->grid->width + match->grid->height;
    entries[2] = route.cost < INFINITY ? (float)(route.cost / (route.cost + span)) : 1;
}

static void put_shot(const sw_observer *observer, const sw_match *match, int32_t id, float *entries) {
    sw_vec position = sw_position(match, id);
    float range = range_of(sw_squad_of(match, id)), squared = range * range;
    int32_t nearest = sw_neighbors_nearest(observer->shots, position.x, position.y, &squared);
    if (nearest != SW_NOBODY) {
        entries[0] = 1;
        put_pair(entries + 1, sw_subtract(match->shots[nearest].position, position), range);
        put_pair(entries + 3, sw_normalize(match->shots[nearest].step), 1);
    }
}

static void survey(const sw_grid *grid, int32_t own_x, int32_t own_y, surroundings *around) {
    int8_t *halves = around->halves;
    uint64_t opaque = 0;
    for (int32_t row = 0; row < TERRAIN_SIDE; row++) {
        /* The outside is read from the border, which is wall. */
        int32_t y = own_y - TERRAIN_REACH + row;
        const uint8_t *terrain = grid->terrain + sw_grid_cell(grid, 0, y >= 0 && y < grid->height ? y : -1);
        for (int32_t column = 0; column < TERRAIN_SIDE; column++) {
            static const int8_t HALVES[4] = {-2, 2, -1, 2};
            int32_t x = own_x - TERRAIN_REACH + column;
            uint8_t kind = terrain[(uint32_t)x < (uint32_t)grid->width ? x : -1];
            *halves++ = HALVES[kind & (SW_PASSABLE | SW_TRANSPARENT)];
            opaque |= (uint64_t) !(kind & SW_TRANSPARENT) << (8 * row + column);
        }
    }
    around->opaque = opaque;
}

static void put_terrain(const sw_match *match, sw_vec position, surroundings *around,
                        float *restrict entries) {
    const sw_grid *grid = match->grid;
    int32_t x = (int32_t)position.x, y = (int32_t)position.y;
    if (around->cell != sw_grid_cell(grid, x, y) || around->revision != match->now->revision) {
        around->revision = match->now->revision;
        around->cell = sw_grid_cell(grid, x, y);
        survey(grid, x, y, around);
    }
    for (int i = 0; i < TERRAIN_ENTRIES; i++) {
        entries[i] = 0.5F * (float)around->halves[i];
    }
    for (int i = 0; grid->cost != NULL && i < TERRAIN_ENTRIES; i++) {
        if (around->halves[i] > 0) {
            int32_t right = i % TERRAIN_SIDE - TERRAIN_REACH, down = i / TERRAIN_SIDE - TERRAIN_REACH;
            entries[i] = (float)(grid->min_cost / grid->cost[sw_grid_cell(grid, x + right, y + down)]);
        }
    }
}

/* A line stays within the box around the cells of its ends, so it need not be walked if that is clear. */
static bool can_see(const sw_grid *grid, const surroundings *around, sw_vec from, sw_vec to) {
    static const uint8_t COLUMNS[TERRAIN_SIDE] = {0x0f, 0x0e, 0x0c, 0x08, 0x18, 0x38, 0x78};
    static const uint64_t ROWS[TERRAIN_SIDE] = {0x01010101,   0x01010100,     0x01010000,      0x01000000,
                                                0x0101000000, 0x010101000000, 0x01010101000000};
    uint32_t column = (uint32_t)((int32_t)to.x - (int32_t)from.x + TERRAIN_REACH);
    uint32_t row = (uint32_t)((int32_t)to.y - (int32_t)from.y + TERRAIN_REACH);
    bool clear =
        column < TERRAIN_SIDE && row < TERRAIN_SIDE && !(around->opaque & COLUMNS[column] * ROWS[row]);
    return clear || sw_can_see(grid, from, to);
}

/* It sorts by distance, and then by id. It is a double, since their min and max need no branch, and never a
 * subnormal one, since a process may have set those to count as 0. */
static double key_of(float squared_distance, int32_t id) {
    return sw_double_from_bits((uint64_t)(sw_float_bits(squared_distance) + (1 << 20)) << 32 | (uint32_t)id);
}

/* Appends keys for the nearest of those that the team sees, and returns the new count. In a crowd the circle
 * widens only until it holds enough, so the cost does not grow with the range. */
static int32_t add_seen(const sw_observer *observer, const sw_group *group, int32_t id, sw_vec position,
                        float range, int32_t key_count) {
    const sw_match *match = group->squad->match;
    float radius = group->count <= SMALL_GROUP ? range : range / 16;
    int32_t count;
    for (;;) {
        count = sw_neighbors_within(group->index, position.x, position.y, radius, match->found,
                                    match->found_distances);
        if (count > observer->neighbors || radius >= range) {
            break;
        }
        radius = radius > 0 ? sw_min(2 * radius, range) : range;
    }
    for (int32_t i = 0; i < count; i++) {
        observer->keys[key_count] = key_of(match->found_distances[i], match->found[i]);
        key_count += match->found[i] != id;
    }
    return key_count;
}

/* The same for enemies that it only remembers, which are in no index. */
static int32_t add_remembered(const sw_observer *observer, const sw_squad *squad, const sw_group *group,
                              sw_vec position, float range, int32_t key_count) {
    for (int32_t i = 0; i < group->count; i++) {
        sw_vec offset = sw_subtract(sw_known_position(squad, group->ids[i]), position);
        float squared = sw_dot(offset, offset);
        if (squared < range * range && sw_age_of(squad, group->ids[i]) > 0) {
            observer->keys[key_count++] = key_of(squared, group->ids[i]);
        }
    }
    return key_count;
}

/* Sorts the four least keys to the front. Their order is unpredictable, so it takes no branch on it. */
static void bring_four_forward(double *keys, int32_t count) {
    double least[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
    for (int32_t i = 0; i < count; i++) {
        double key = keys[i];
        for (int place = 0; place < 4; place++) {
            double held = least[place];
            least[place] = held < key ? held : key;
            key = held > key ? held : key;
        }
        keys[i] = key;
    }
    memcpy(keys, least, sizeof least);
}

/* `traits` and `targets` may be NULL. */
static void put_neighbors(const sw_observer *observer, const sw_match *match, int32_t id, int kind,
                          float *restrict entries, float *traits, int64_t *targets) {
    const sw_squad *squad = sw_squad_of(match, id);
    sw_vec position = sw_position(match, id);
    float range = range_of(squad);
    int32_t count = 0;
    for (const sw_group *group = squad->known->groups; group < squad->known->end; group++) {
        if ((group->team == squad->plan->team ? MATES : group->is_neutral ? NEUTRALS : ENEMIES) == kind) {
            count = add_seen(observer, group, id, position, range, count);
            if (kind != MATES && match->scenario->fog) {
                count = add_remembered(observer, squad, group, position, range, count);
            }
        }
    }
    for (int32_t i = 0; i < count && i < observer->neighbors; i++, entries += NEIGHBOR_ENTRIES) {
        if (i % 4 == 0) {
            bring_four_forward(observer->keys + i, count - i);
        }
        int32_t other = (int32_t)(uint32_t)sw_double_bits(observer->keys[i]);
        sw_vec there = sw_known_position(squad, other);
        const looks *listed = &observer->looks[other];
        entries[0] = listed->presence;
        entries[1] = (there.x - position.x) / range;
        entries[2] = (there.y - position.y) / range;
        memcpy(entries + 3, listed->velocity, sizeof listed->velocity);
        entries[5] = listed->health;
        entries[6] = (float)can_see(match->grid, &observer->around[id], position, there);
        if (traits != NULL) {
            put_traits(observer, sw_squad_of(match, other), traits + (ptrdiff_t)i * TRAIT_ENTRIES);
        }
        if (targets != NULL && sw_is_armed(squad->unit) && entries[0] == 1 && entries[6] == 1 &&
            (squad->unit->shot_damage > 0 || sw_can_cross(squad, position, there))) {
            targets[i] = other;
        }
    }
}

static void put_row(const sw_observer *observer, const sw_match *match, int32_t id, bool has_traits,
                    float *entries, int64_t *targets) {
    put_own(observer, match, id, entries);
    entries += OWN_ENTRIES;
    put_route(observer, match, id, entries);
    entries += ROUTE_ENTRIES;
    if (observer->shot_count > 0) {
        put_shot(observer, match, id, entries);
    }
    entries += SHOT_ENTRIES;
    put_terrain(match, sw_position(match, id), &observer->around[id], entries);
    entries += TERRAIN_ENTRIES;
    ptrdiff_t count = observer->neighbors, kinds = match->scenario->has_neutrals ? 3 : 2;
    float *traits = entries + kinds * count * NEIGHBOR_ENTRIES;
    if (has_traits) {
        put_traits(observer, sw_squad_of(match, id), traits);
    }
    for (int kind = 0; kind < kinds; kind++) {
        put_neighbors(observer, match, id, kind, entries + kind * count * NEIGHBOR_ENTRIES,
                      has_traits ? traits + (1 + kind * count) * TRAIT_ENTRIES : NULL,
                      kind == ENEMIES ? targets : NULL);
    }
}

/* Gets ready for the rows of a squad. `last` is the one before it, or NULL. */
static sw_status turn_to(sw_observer *observer, sw_squad *squad, const sw_squad *last,
                         const sw_interrupt *interrupt) {
    if (last == NULL || last->known != squad->known) {
        list_looks(observer, squad);
    }
    if (last == NULL || last->plan->team != squad->plan->team) {
        index_shots(observer, squad->match, squad);
    }
    sw_places goals = sw_goals_of(squad);
    observer->field = NULL;
    if (!sw_is_large(squad) && sw_distance_table_aim(observer->table, goals)) {
        return SW_OK;
    }
    sw_end_round(squad);
    return sw_request_field(squad, goals.cells, goals.count, interrupt, &observer->field);
}

sw_status sw_observe(sw_match *match, sw_observing options, const int32_t *ids, int32_t count, float *rows,
                     int64_t *targets, const sw_interrupt *interrupt) {
    SW_TRY(match->observer == NULL ? create_observer(match, options.caches) : SW_OK);
    sw_observer *observer = match->observer;
    observer->neighbors = options.neighbors;
    size_t size = (size_t)sw_observation_size(options);
    const sw_squad *last = NULL;
    for (ptrdiff_t i = 0; targets != NULL && i < (ptrdiff_t)count * options.neighbors; i++) {
        targets[i] = SW_NOBODY;
    }
    for (int32_t i = 0; i < count; i++, rows += size) {
        memset(rows, 0, size * sizeof *rows);
        if (sw_is_alive(match, ids[i])) {
            sw_squad *squad = sw_squad_of(match, ids[i]);
            SW_TRY(squad == last ? SW_OK : turn_to(observer, squad, last, interrupt));
            last = squad;
            put_row(observer, match, ids[i], options.traits, rows,
                    targets == NULL ? NULL : targets + (ptrdiff_t)i * options.neighbors);
            SW_TRY(observer->field != NULL && sw_search_was_interrupted(observer->field) ? SW_INTERRUPTED
                                                                                         : SW_OK);
        }
        SW_TRY(sw_poll_row(i, interrupt));
    }
    return SW_OK;
}
