/* The requests of rules, which read and change their draft, and those about layers and scores. */
#include "base/memory.h"
#include "match/control/requests.h"
#include "match/rules/layers.h"
#include "match/rules/objectives.h"
#include "match/rules/world.h"
#include "match/world/terrain.h"

#include <float.h>
#include <string.h>

/* The key of the name "". */
#define NO_NAME 0
/* Of floor that rules lay. */
#define MIN_COST 1e-6
#define MAX_COST 1e6

/* Room for `more` items at the end, or NULL. */
static void *extend(sw_list *list, size_t more, size_t size) {
    if (list->room - list->count < more || list->items == NULL) {
        void *items = sw_allocate(2 * list->count + more + 16, size);
        if (items == NULL) {
            return NULL;
        }
        if (list->items != NULL) {
            memcpy(items, list->items, list->count * size);
        }
        sw_free(list->items);
        *list = (sw_list){items, list->count, 2 * list->count + more + 16};
    }
    list->count += more;
    return (unsigned char *)list->items + (list->count - more) * size;
}

static int32_t team_called(const sw_match *match, uint64_t name) {
    SW_EACH_SQUAD(match, squad) {
        if (squad->plan->team_name == name && !sw_is_neutral(squad)) {
            return squad->plan->team;
        }
    }
    return SW_NOBODY;
}

static bool is_by_id(const sw_match *match, sw_array array, int64_t columns) {
    return sw_has_shape(array, match->agent_count, columns);
}

static bool is_living(const sw_view *view, const double *health, int64_t id) {
    return view->draft->in_play[id] && health[id] >= SW_LEAST_HEALTH;
}

/* Lists the living of a squad, or else of a team, or all for no name. */
static sw_status list_living(sw_asking *asking, sw_array health, uint64_t name, sw_array room) {
    const sw_match *match = asking->view->match;
    bool is_squad = false;
    SW_EACH_SQUAD(match, squad) {
        is_squad |= squad->plan->name == name;
    }
    if (!is_by_id(match, health, SW_ONE_AXIS) || !is_by_id(match, room, SW_ONE_AXIS) ||
        !(name == NO_NAME || is_squad || team_called(match, name) != SW_NOBODY)) {
        return SW_INVALID;
    }
    int64_t *ids = room.data, count = 0;
    SW_EACH_SQUAD(match, squad) {
        if (name == NO_NAME || name == (is_squad ? squad->plan->name : squad->plan->team_name)) {
            for (int32_t id = squad->first; id < squad->first + squad->plan->count; id++) {
                ids[count] = id;
                count += is_living(asking->view, health.data, id);
            }
        }
    }
    asking->answer = (double)count;
    return SW_OK;
}

sw_status sw_answer_ids(sw_asking *asking, const sw_argument *given) {
    return list_living(asking, given[0].array, given[1].name, given[2].array);
}

sw_status sw_answer_near(sw_asking *asking, const sw_argument *given) {
    const sw_view *view = asking->view;
    const double *positions = given[0].array.data, *point = given[2].array.data, radius = given[3].real;
    const double *radii = view->arrays[SW_WORLD_RADII].data;
    if (!is_by_id(view->match, given[0].array, 2) || !sw_has_shape(given[2].array, 2, SW_ONE_AXIS) ||
        !sw_are_finite(point, 2) || !(radius >= 0)) {
        return SW_INVALID;
    }
    SW_TRY(list_living(asking, given[1].array, given[4].name, given[5].array));
    int64_t *ids = given[5].array.data, count = 0;
    for (int64_t i = 0, listed = (int64_t)asking->answer; i < listed; i++) {
        int64_t id = ids[count] = ids[i];
        double x = positions[2 * id] - point[0], y = positions[2 * id + 1] - point[1],
               reach = radius + radii[id];
        count += x * x + y * y <= reach * reach;
    }
    asking->answer = (double)count;
    return SW_OK;
}

sw_status sw_answer_inside(sw_asking *asking, const sw_argument *given) {
    const sw_match *match = asking->view->match;
    const sw_zone *zone = sw_zone_called(match, given[2].name);
    SW_TRY(zone == NULL || !is_by_id(match, given[0].array, 2)
               ? SW_INVALID
               : list_living(asking, given[1].array, NO_NAME, given[3].array));
    const double *positions = given[0].array.data;
    int64_t *ids = given[3].array.data, count = 0;
    for (int64_t i = 0, listed = (int64_t)asking->answer; i < listed; i++) {
        int64_t id = ids[count] = ids[i];
        double x = positions[2 * id], y = positions[2 * id + 1];
        count += x >= 0 && y >= 0 && x < match->grid->width && y < match->grid->height &&
                 sw_zone_has(zone, sw_grid_cell(match->grid, (int32_t)x, (int32_t)y));
    }
    asking->answer = (double)count;
    return SW_OK;
}

static bool is_id(const sw_match *match, int64_t id) {
    return id >= 0 && id < match->agent_count;
}

static sw_status note_deed(sw_draft *draft, sw_deed deed) {
    sw_deed *last = extend(&draft->deeds, 1, sizeof deed);
    SW_TRY(last == NULL ? SW_NO_MEMORY : SW_OK);
    *last = deed;
    draft->in_play[deed.agent] = deed.kind != SW_EVENT_KILL;
    return SW_OK;
}

sw_status sw_answer_damage(sw_asking *asking, const sw_argument *given) {
    const sw_match *match = asking->view->match;
    sw_draft *draft = asking->view->draft;
    double *health = given[0].array.data, amount = given[2].real;
    int64_t id = given[1].whole, attacker = given[3].whole;
    if (!is_by_id(match, given[0].array, SW_ONE_AXIS) || !is_id(match, id) ||
        !(attacker == SW_NOBODY || is_id(match, attacker)) || !(amount >= 0)) {
        return SW_INVALID;
    }
    bool can_be_shielded = sw_squad_of(match, (int32_t)id)->unit->invulnerable > 0;
    if (!is_living(asking->view, health, id) || amount == 0 || (can_be_shielded && draft->shielded[id])) {
        return SW_OK;
    }
    double life = fmin(health[id], SW_MAX_HEALTH), dealt = fmin(amount, life);
    bool kills = life - dealt < SW_LEAST_HEALTH;
    SW_TRY(note_deed(draft,
                     (sw_deed){kills ? SW_EVENT_KILL : SW_EVENT_HIT, (int32_t)id, (int32_t)attacker, dealt}));
    health[id] = kills ? 0 : life - dealt;
    draft->shielded[id] = true;
    return SW_OK;
}

sw_status sw_answer_revive(sw_asking *asking, const sw_argument *given) {
    const sw_match *match = asking->view->match;
    int64_t id = given[2].whole;
    if (!is_by_id(match, given[0].array, 2) || !is_by_id(match, given[1].array, SW_ONE_AXIS) ||
        !is_id(match, id) || !sw_has_shape(given[3].array, 2, SW_ONE_AXIS) ||
        !sw_are_finite(given[3].array.data, 2) ||
        match->now->tick <= sw_squad_of(match, (int32_t)id)->plan->enter) {
        return SW_INVALID;
    }
    SW_TRY(note_deed(asking->view->draft, (sw_deed){SW_EVENT_SPAWN, (int32_t)id, SW_NOBODY, 0}));
    memmove((double *)given[0].array.data + 2 * id, given[3].array.data, 2 * sizeof(double));
    ((double *)given[1].array.data)[id] = sw_squad_of(match, (int32_t)id)->unit->health;
    return SW_OK;
}

sw_status sw_answer_set_cells(sw_asking *asking, const sw_argument *given) {
    const sw_grid *grid = asking->view->match->grid;
    const int64_t *pairs = given[0].array.data, count = sw_pair_count(given[0].array);
    bool valid = count >= 0 && given[2].real >= MIN_COST && given[2].real <= MAX_COST,
         passable = given[1].whole != 0;
    for (int64_t i = 0; valid && i < count; i++) {
        valid = pairs[2 * i] >= 0 && pairs[2 * i + 1] >= 0 && pairs[2 * i] < grid->width &&
                pairs[2 * i + 1] < grid->height;
    }
    SW_TRY(valid ? SW_OK : SW_INVALID);
    sw_change *changes = extend(&asking->view->draft->changes, (size_t)count, sizeof *changes);
    SW_TRY(changes == NULL ? SW_NO_MEMORY : SW_OK);
    for (int64_t i = 0; i < count; i++) {
        int32_t cell = sw_grid_cell(grid, (int32_t)pairs[2 * i], (int32_t)pairs[2 * i + 1]);
        changes[i] =
            (sw_change){cell, passable ? SW_PASSABLE | SW_TRANSPARENT : 0, passable ? given[2].real : 1};
    }
    return SW_OK;
}

/* The index of the layer, if the array has the shape of the map; else -1. */
static int32_t layer_for(const sw_match *match, const sw_argument *given) {
    return sw_has_shape(given[1].array, match->grid->height, match->grid->width)
               ? sw_layer_called(match, given[0].name)
               : -1;
}

sw_status sw_answer_layer(sw_asking *asking, const sw_argument *given) {
    const sw_match *match = asking->caller->match; /* a fork has none of its own */
    int32_t index = layer_for(match, given);
    SW_TRY(index < 0 || !sw_has_rules(match) ? SW_INVALID : SW_OK);
    memcpy(given[1].array.data, match->layers + index * sw_map_area(match),
           sw_map_area(match) * sizeof(double));
    return SW_OK;
}

sw_status sw_answer_open_layer(sw_asking *asking, const sw_argument *given) {
    const sw_match *match = asking->view->match;
    sw_draft *draft = asking->view->draft;
    int32_t index = sw_layer_called(match, given[0].name);
    SW_TRY(index < 0 ? SW_INVALID : SW_OK);
    size_t area = sw_map_area(match);
    if (!(draft->opened_layers >> index & 1)) {
        memcpy(draft->layers + index * area, match->layers + index * area, area * sizeof(double));
        draft->opened_layers |= 1U << index;
    }
    asking->answer = index;
    return SW_OK;
}

sw_status sw_answer_write_layer(sw_asking *asking, const sw_argument *given) {
    const sw_match *match = asking->view->match;
    int32_t index = layer_for(match, given);
    SW_TRY(index < 0 ? SW_INVALID : SW_OK);
    memcpy(asking->view->draft->layers + index * sw_map_area(match), given[1].array.data,
           sw_map_area(match) * sizeof(double));
    asking->view->draft->opened_layers |= 1U << index;
    return SW_OK;
}

sw_status sw_answer_score(sw_asking *asking, const sw_argument *given) {
    const sw_view *view = asking->view;
    int32_t team = team_called(view->match, given[0].name);
    SW_TRY(team == SW_NOBODY ? SW_INVALID : SW_OK);
    asking->answer = view->draft == NULL ? view->match->teams[team].points : view->draft->points[team];
    return SW_OK;
}

sw_status sw_answer_add_score(sw_asking *asking, const sw_argument *given) {
    SW_TRY(sw_answer_score(asking, given));
    double sum = asking->answer + given[1].real;
    SW_TRY(fabs(sum) <= SW_FIELD_MAX_STRENGTH ? SW_OK : SW_INVALID);
    asking->view->draft->points[team_called(asking->view->match, given[0].name)] = sum;
    return SW_OK;
}

sw_status sw_answer_end(sw_asking *asking, const sw_argument *given) {
    sw_draft *draft = asking->view->draft;
    int32_t team = team_called(asking->view->match, given[0].name);
    SW_TRY(team == SW_NOBODY && given[0].name != NO_NAME ? SW_INVALID : SW_OK);
    /* Two teams that win in one call draw, or the order of the rules' lines would favour one. */
    draft->winner = draft->ends && draft->winner != team ? SW_NOBODY : team;
    draft->ends = true;
    return SW_OK;
}

/* It applies the changes to a copy only if they are as many as the cells of floor. */
static sw_status check_floor_is_left(const sw_view *view) {
    const sw_grid *grid = view->match->grid;
    const sw_change *changes = view->draft->changes.items;
    size_t count = view->draft->changes.count, floor = 0;
    for (int32_t cell = 0; count > 0 && floor <= count && cell < grid->cell_count; cell++) {
        floor += sw_is_passable(grid, cell);
    }
    if (count == 0 || floor > count) {
        return SW_OK;
    }
    uint8_t *terrain = sw_allocate((size_t)grid->cell_count, 1);
    SW_TRY(terrain == NULL ? SW_NO_MEMORY : SW_OK);
    memcpy(terrain, grid->terrain, (size_t)grid->cell_count);
    for (size_t i = 0; i < count; i++) {
        terrain[changes[i].cell] = changes[i].terrain;
    }
    bool any = false;
    for (int32_t cell = 0; cell < grid->cell_count; cell++) {
        any |= terrain[cell] & SW_PASSABLE;
    }
    sw_free(terrain);
    return any ? SW_OK : SW_INVALID;
}

sw_status sw_answer_commit(sw_asking *asking, const sw_argument *given) {
    static const double lows[] = {-DBL_MAX, -DBL_MAX, 0, -DBL_MAX},
                        highs[] = {DBL_MAX, DBL_MAX, SW_MAX_SPEED, DBL_MAX};
    sw_view *view = asking->view;
    for (int i = 0; i < 4; i++) {
        const sw_array *own = &view->arrays[SW_WORLD_POSITIONS + i];
        size_t count = (size_t)(own->rows * own->columns);
        SW_TRY(is_by_id(view->match, given[i].array, i == 1 || i == 2 ? SW_ONE_AXIS : own->columns)
                   ? SW_OK
                   : SW_INVALID);
        if (own->data != given[i].array.data) {
            memcpy(own->data, given[i].array.data, count * sizeof(double));
        }
        SW_TRY(sw_are_within(own->data, (int64_t)count, lows[i], highs[i]) ? SW_OK : SW_INVALID);
    }
    size_t area = sw_map_area(view->match);
    for (uint32_t opened = view->draft->opened_layers; opened != 0; opened &= opened - 1) {
        const double *layer = view->draft->layers + sw_trailing_zeros(opened) * area;
        SW_TRY(sw_are_within(layer, (int64_t)area, -SW_FIELD_MAX_STRENGTH, SW_FIELD_MAX_STRENGTH)
                   ? SW_OK
                   : SW_INVALID);
    }
    SW_TRY(check_floor_is_left(view));
    view->submitted = true;
    return SW_OK;
}
