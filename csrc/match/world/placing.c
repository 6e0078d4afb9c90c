#include "match/world/placing.h"

#include "match/world/resources.h"
#include "match/world/terrain.h"

#include <stdlib.h>
#include <string.h>

/* Random points that an agent tries, before and after it looks through the slots in order. */
#define TRIES 12
/* Random points jam when they cover about half of the floor. A squad that covers this share takes slots. */
#define CROWDED 0.2F
/* These keep the work linear where there is no room: the slots that a squad looks through for each agent, the
 * agents in a row that find no room before the rest stop looking, and the bodies looked at in one bin. */
#define SLOTS_PER_AGENT 256
#define MAX_FAILURES 64
#define MAX_CHAIN 128

/* Bodies are binned by size, so that one giant does not widen every search among the small. */
enum { SIZES = 3 };
static const float BIN_SIDES[SIZES] = {1, 4, 16};

typedef struct body {
    sw_vec position;
    float radius;
    int32_t next; /* in its bucket: an id plus 1, or 0 */
} body;

struct sw_placing {
    sw_squad **order;
    body *bodies;     /* by id */
    int32_t *buckets; /* a hash table of bins, each with its first id plus 1 */
    size_t bucket_count;
    float largest[SIZES]; /* radius */
};

/* A pattern of points that is the same in every cell, and as dense as small bodies allow: the squares of a
 * board, or only its black ones. */
typedef struct slots {
    int32_t side;
    bool checkered;
} slots;

typedef struct spot {
    sw_vec position;
    int32_t cell;
    float overlap;
} spot;

/* One squad's search for room. */
typedef struct search {
    const sw_squad *squad;
    sw_random random;
    slots slots;
    bool crowded;
    const int32_t *cells; /* that the present agent may take */
    int32_t cell_count;
    int64_t next_slot, slots_left;
    spot best;
} search;

static int32_t choice_of_cells(const sw_squad_plan *plan) {
    return plan->spawns_in_turn ? 1 : plan->spawn_cell_count;
}

/* Those with the least choice go first, and then the largest. The order of the squads plays no part. */
static int compare_squads(const void *first, const void *second) {
    const sw_squad_plan *a = (*(sw_squad *const *)first)->plan, *b = (*(sw_squad *const *)second)->plan;
    if (choice_of_cells(a) != choice_of_cells(b)) {
        return choice_of_cells(a) - choice_of_cells(b);
    }
    if (a->unit.radius != b->unit.radius) {
        return a->unit.radius > b->unit.radius ? -1 : 1;
    }
    return (a->key > b->key) - (a->key < b->key);
}

sw_status sw_placing_create(sw_match *match) {
    sw_placing *placing = match->placing = sw_new_array(match, 1, sizeof *placing);
    SW_TRY(sw_memory_status(match));
    placing->bucket_count = 64;
    while (placing->bucket_count < 2 * (size_t)match->agent_count) {
        placing->bucket_count *= 2;
    }
    placing->order = (sw_squad **)sw_new_array(match, match->squad_count, sizeof(sw_squad *));
    placing->bodies = sw_new_array(match, match->agent_count, sizeof(body));
    placing->buckets = sw_new_array(match, placing->bucket_count, sizeof(int32_t));
    SW_TRY(sw_memory_status(match));
    for (int32_t i = 0; i < match->squad_count; i++) {
        placing->order[i] = &match->squads[i];
    }
    qsort((void *)placing->order, match->squad_count, sizeof(sw_squad *), compare_squads);
    return SW_OK;
}

static int32_t bin_of(float coordinate, int size) {
    return (int32_t)(sw_max(coordinate, 0) / BIN_SIDES[size]);
}

static int32_t *bucket_of(const sw_placing *placing, int size, int32_t x, int32_t y) {
    return &placing->buckets[(sw_mix((uint64_t)y * SIZES + size) + x) & (placing->bucket_count - 1)];
}

static void add_body(sw_placing *placing, int32_t id, sw_vec position, float radius) {
    int size = (2 * radius > BIN_SIDES[0]) + (2 * radius > BIN_SIDES[1]);
    int32_t *bucket = bucket_of(placing, size, bin_of(position.x, size), bin_of(position.y, size));
    placing->bodies[id] = (body){position, radius, *bucket};
    placing->largest[size] = sw_max(placing->largest[size], radius);
    *bucket = id + 1;
}

/* The deepest overlap of a disc with any body, or 0. */
static float overlap_at(const sw_placing *placing, sw_vec at, float radius) {
    float deepest = 0;
    for (int size = 0; size < SIZES; size++) {
        float reach = radius + placing->largest[size];
        for (int32_t y = bin_of(at.y - reach, size); reach > radius && y <= bin_of(at.y + reach, size); y++) {
            for (int32_t x = bin_of(at.x - reach, size); x <= bin_of(at.x + reach, size); x++) {
                int32_t next = *bucket_of(placing, size, x, y);
                for (int seen = 0; next != 0 && seen < MAX_CHAIN; seen++) {
                    const body *other = &placing->bodies[next - 1];
                    float gap = sw_length(sw_subtract(other->position, at));
                    deepest = sw_max(radius + other->radius - gap, deepest);
                    next = other->next;
                }
            }
        }
    }
    return deepest;
}

static slots slots_for(float radius) {
    float spacing = 2 * radius + 0.005F;
    int32_t plain = (int32_t)sw_max(1 / spacing, 1), checkered = 2 * (int32_t)(0.7071F / spacing);
    return checkered * checkered > 2 * plain * plain ? (slots){checkered, true} : (slots){plain, false};
}

/* From the cell's centre. The seed picks the black squares, since either choice would favour a side. */
static sw_vec slot_offset(const search *own, int32_t slot) {
    int32_t side = own->slots.side, column = slot % side, row = slot / side;
    if (own->slots.checkered) {
        column ^= (column + row + (int32_t)(own->squad->match->now->seed & 1)) & 1;
    }
    return (sw_vec){((float)column + 0.5F) / (float)side - 0.5F, ((float)row + 0.5F) / (float)side - 0.5F};
}

static sw_vec random_offset(search *own, float most) {
    sw_vec offset;
    offset.x = most * (2 * sw_random_unit(&own->random) - 1);
    offset.y = most * (2 * sw_random_unit(&own->random) - 1);
    return offset;
}

static sw_vec keep_off_walls(const sw_squad *squad, int32_t cell, sw_vec offset) {
    const sw_grid *grid = squad->ground.grid;
    float play = sw_wall_play(squad);
    int32_t across = offset.x > 0 ? 1 : -1, down = offset.y > 0 ? grid->stride : -grid->stride;
    if (fabsf(offset.x) > play && !sw_is_passable(grid, cell + across)) {
        offset.x = copysignf(play, offset.x);
    }
    bool cuts_corner = fabsf(offset.x) > play && !sw_is_passable(grid, cell + across + down);
    if (fabsf(offset.y) > play && (cuts_corner || !sw_is_passable(grid, cell + down))) {
        offset.y = copysignf(play, offset.y);
    }
    return offset;
}

/* Keeps the spot if it is the best so far. Returns whether it is free. */
static bool try_spot(search *own, int32_t cell, sw_vec offset, bool looks) {
    const sw_squad *squad = own->squad;
    sw_vec position = sw_add(sw_ground_centre(squad, cell), keep_off_walls(squad, cell, offset));
    float overlap = looks ? overlap_at(squad->match->placing, position, squad->unit->radius) : 0;
    if (overlap < own->best.overlap) {
        own->best = (spot){position, cell, overlap};
    }
    return overlap == 0;
}

static int32_t random_cell(search *own) {
    return own->cells[sw_random_below(&own->random, own->cell_count)];
}

/* Unless it `looks` at the other bodies, it takes the first spot. */
static void find_spot(search *own, bool looks) {
    int32_t per_cell = own->slots.side * own->slots.side;
    own->best.overlap = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        int32_t cell = random_cell(own);
        sw_vec offset = own->crowded && looks
                            ? slot_offset(own, (int32_t)sw_random_below(&own->random, per_cell))
                            : random_offset(own, sw_wall_play(own->squad));
        if (try_spot(own, cell, offset, looks)) {
            return;
        }
    }
    while (own->slots_left > 0 && sw_keep_going(own->squad->match, own->slots_left--)) {
        int64_t slot = own->next_slot++;
        int32_t cell = own->cells[slot / per_cell % own->cell_count];
        if (try_spot(own, cell, slot_offset(own, (int32_t)(slot % per_cell)), true)) {
            return;
        }
    }
    for (int i = 0; i < TRIES; i++) {
        int32_t cell = random_cell(own);
        if (try_spot(own, cell, random_offset(own, 0.5F - SW_WALL_MARGIN), true)) {
            return;
        }
    }
}

static void place(sw_match *match, const sw_squad *squad, const int32_t *ids, int32_t count,
                  sw_random random) {
    const sw_squad_plan *plan = squad->plan;
    const float radius = squad->unit->radius;
    float covered = 3.1416F * radius * radius * (float)plan->count / (float)plan->spawn_cell_count;
    search own = {.squad = squad,
                  .random = random,
                  .slots = slots_for(radius),
                  .crowded =
                      plan->count > (plan->spawns_in_turn ? plan->spawn_cell_count : 1) && covered > CROWDED,
                  .cells = plan->spawn_cells,
                  .cell_count = choice_of_cells(plan)};
    int64_t slot_count = (int64_t)own.cell_count * own.slots.side * own.slots.side;
    int64_t budget = (int64_t)SLOTS_PER_AGENT * plan->count;
    own.slots_left = slot_count < budget ? slot_count : budget;
    own.next_slot = sw_random_below(&own.random, own.cell_count) * (slot_count / own.cell_count);
    int32_t failures = 0;
    SW_EACH_ID(match, ids, count, i, id) {
        if (plan->spawns_in_turn) {
            own.cells = &plan->spawn_cells[(id - squad->first) % plan->spawn_cell_count];
            own.slots_left = slot_count;
        }
        bool looks = squad->unit->solid && failures < MAX_FAILURES;
        find_spot(&own, looks);
        if (looks) {
            failures = own.best.overlap > 0 ? failures + 1 : 0;
            add_body(match->placing, id, own.best.position, radius);
        }
        match->agents.x[id] = own.best.position.x;
        match->agents.y[id] = own.best.position.y;
        match->agents.cell[id] = own.best.cell;
        if (!sw_is_passable(squad->ground.grid, own.best.cell)) { /* rules have shut it */
            sw_put_on_floor(squad, id, own.best.position);
        }
    }
}

static void list_bodies(sw_match *match) {
    sw_placing *placing = match->placing;
    memset(placing->buckets, 0, placing->bucket_count * sizeof *placing->buckets);
    memset(placing->largest, 0, sizeof placing->largest);
    for (int32_t k = 0; k < match->squad_count; k++) {
        const sw_squad *squad = placing->order[k];
        if (squad->unit->solid) {
            SW_EACH_LIVING(squad, i, id) {
                add_body(placing, id, sw_position(match, id), squad->unit->radius);
            }
        }
    }
}

void sw_place_entrants(sw_match *match) {
    bool listed = false;
    for (int32_t i = 0; i < match->squad_count && sw_keep_going(match, i); i++) {
        const sw_squad *squad = match->placing->order[i];
        if (squad->plan->enter == match->now->tick) {
            if (!listed) {
                list_bodies(match);
                listed = true;
            }
            place(match, squad, squad->living, squad->plan->count, sw_squad_stream(squad, SW_SPAWN_STREAM));
        }
    }
}

void sw_place_again(const sw_squad *squad, const int32_t *ids, int32_t count) {
    sw_match *match = squad->match;
    list_bodies(match);
    place(match, squad, ids, count,
          sw_random_stream(sw_squad_stream(squad, SW_SPAWN_STREAM).state, (uint64_t)match->now->tick));
}

void sw_put_on_floor(const sw_squad *squad, int32_t id, sw_vec position) {
    const sw_agents *agents = &squad->match->agents;
    int32_t cell =
        sw_nearest_floor(&squad->ground, (const double[]){position.x, position.y}, SW_ANY_REGION, NULL);
    sw_vec centre = sw_ground_centre(squad, cell), offset = sw_subtract(position, centre);
    float most = 0.5F - SW_WALL_MARGIN;
    bool inside = offset.x >= -0.5F && offset.x < 0.5F && offset.y >= -0.5F && offset.y < 0.5F;
    sw_vec kept = keep_off_walls(
        squad, cell,
        inside ? offset
               : (sw_vec){sw_max(sw_min(offset.x, most), -most), sw_max(sw_min(offset.y, most), -most)});
    agents->x[id] = kept.x == offset.x ? position.x : centre.x + kept.x;
    agents->y[id] = kept.y == offset.y ? position.y : centre.y + kept.y;
    agents->cell[id] = cell;
    agents->jumping[id] = false;
}
