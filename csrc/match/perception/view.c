#include "match/perception/view.h"

#include "base/memory.h"
#include "match/perception/knowledge.h"
#include "match/rules/objectives.h"
#include "match/world/resources.h"

#include <string.h>

#define CROWD_SIZE (SW_ENEMY_IDS - SW_OWN_IDS)

static void destroy_view(void *view) {
    sw_free(view == NULL ? NULL : ((sw_view *)view)->block);
    sw_free(view);
}

sw_view *sw_view_of(sw_squad *squad) {
    sw_match *match = squad->match;
    if (match->view == NULL) {
        sw_view *made = sw_own(match, sw_allocate(1, sizeof *made), destroy_view);
        int32_t *aims = sw_new_array(match, match->agent_count, sizeof *aims);
        double *actions = sw_new_array(match, match->agent_count, sizeof *actions);
        if (sw_memory_status(match) != SW_OK) {
            return NULL;
        }
        *made = (sw_view){.match = match, .aims = aims, .actions = actions};
        match->view = made;
    }
    match->view->squad = squad;
    return match->view;
}

/* The first of the arrays in which the squad sees this group. */
static int crowd_of(const sw_squad *squad, const sw_group *group) {
    return group->squad == squad       ? SW_OWN_IDS
           : group->is_neutral         ? SW_NEUTRAL_IDS
           : sw_is_enemy(squad, group) ? SW_ENEMY_IDS
                                       : SW_ALLY_IDS;
}

/* Gives each array room for the most rows that it can have, and leaves it empty. */
static sw_status make_room(sw_view *view, const sw_squad *squad, int32_t goals, int32_t width) {
#define X(prefix, enumerator, name, type, dimensions) (dimensions),
    static const int64_t columns[] = {SW_VIEW_ARRAYS(X)};
#undef X
    int64_t rows[SW_FILLED_COUNT] = {0};
    for (const sw_group *group = squad->known->groups; group < squad->known->end; group++) {
        for (int i = 0, first = crowd_of(squad, group); i < CROWD_SIZE; i++) {
            rows[first + i] += group->count;
        }
    }
    rows[SW_SHOT_POSITIONS] = rows[SW_SHOT_VELOCITIES] = squad->match->now->shot_count;
    rows[SW_VIEW_GOALS] = goals;
    size_t size = (size_t)squad->state->alive * width;
    for (int i = 0; i < SW_VIEW_STATE; i++) {
        size += (size_t)(rows[i] * columns[i]);
    }
    if (size >= view->capacity) {
        sw_free(view->block);
        view->block = sw_allocate(size + size / 4 + 1, sizeof *view->block);
        view->capacity = view->block == NULL ? 0 : size + size / 4 + 1;
        SW_TRY(view->block == NULL ? SW_NO_MEMORY : SW_OK);
    }
    view->used = size;
    double *next = view->block;
    for (int i = 0; i < SW_FILLED_COUNT; i++) {
        view->arrays[i] = (sw_array){next, 0, columns[i]};
        next += rows[i] * columns[i];
    }
    view->arrays[SW_VIEW_STATE].columns = width;
    return SW_OK;
}

static void *add_rows(sw_array *array, int32_t count) {
    double *first = (double *)array->data + array->rows * array->columns;
    array->rows += count;
    return first;
}

static void add_equal(sw_array *array, int32_t count, double value) {
    double *values = add_rows(array, count);
    for (int32_t i = 0; i < count; i++) {
        values[i] = value;
    }
}

static void put_pair(double *pairs, ptrdiff_t row, sw_vec pair) {
    pairs[2 * row] = pair.x;
    pairs[2 * row + 1] = pair.y;
}

/* What an agent has done out of sight is unknown, so it may be ready. */
static double seconds_until_ready(const sw_match *match, const sw_unit *unit, int32_t id, bool seen) {
    if (!sw_is_armed(unit)) {
        return INFINITY;
    }
    int32_t melee = unit->melee_damage > 0 ? match->agents.rested_at[id] : INT32_MAX;
    int32_t shot = unit->shot_damage > 0 ? match->agents.loaded_at[id] : INT32_MAX;
    int32_t ticks = (melee < shot ? melee : shot) - (sw_ticks_played(match) + 1);
    return seen && ticks > 0 ? ticks / (double)SW_TICKS_PER_SECOND : 0;
}

static void add_group(sw_array *crowd, const sw_squad *squad, const sw_group *group) {
    const sw_match *match = squad->match;
    int32_t count = group->count;
    int64_t *ids = add_rows(&crowd[SW_OWN_IDS], count), *squads = add_rows(&crowd[SW_OWN_SQUADS], count);
    double *positions = add_rows(&crowd[SW_OWN_POSITIONS], count);
    double *velocities = add_rows(&crowd[SW_OWN_VELOCITIES], count);
    double *health = add_rows(&crowd[SW_OWN_HEALTH], count), *speeds = add_rows(&crowd[SW_OWN_SPEEDS], count);
    double *ready = add_rows(&crowd[SW_OWN_READY], count), *ages = add_rows(&crowd[SW_OWN_AGES], count);
    double *marks = add_rows(&crowd[SW_OWN_MARKS], count);
    bool hostile = group->team != squad->plan->team;
    for (int32_t i = 0; i < count; i++) {
        int32_t id = group->ids[i];
        float age = hostile ? sw_age_of(squad, id) : 0;
        ids[i] = id;
        put_pair(positions, i, sw_known_position(squad, id));
        put_pair(velocities, i, sw_known_velocity(squad, id));
        health[i] = squad->known->health[id];
        speeds[i] = age == 0 ? match->agents.speed[id] : group->unit->speed;
        marks[i] = squad->known->mark[id];
        squads[i] = match->agents.squad[id];
        ready[i] = seconds_until_ready(match, group->unit, id, age == 0);
        ages[i] = age;
    }
    add_equal(&crowd[SW_OWN_RADII], count, group->unit->radius);
    add_equal(&crowd[SW_OWN_RANGES], count, group->squad->range);
    add_equal(&crowd[SW_OWN_DAMAGE], count, sw_damage_of(group->unit));
    add_equal(&crowd[SW_OWN_FULL_HEALTH], count, group->unit->health);
}

/* That of the squad's i-th living agent. */
static double *state_row(const sw_squad *squad, ptrdiff_t i) {
    return (double *)squad->memory +
           (ptrdiff_t)(squad->living[i] - squad->first) * squad->plan->control.state_columns;
}

sw_status sw_view_fill(sw_view *view) {
    const sw_squad *squad = view->squad;
    int32_t width = squad->plan->control.state_columns;
    const sw_match *match = squad->match;
    sw_array *arrays = view->arrays;
    sw_places goals = sw_goals_of(squad);
    SW_TRY(make_room(view, squad, goals.count, width));
    for (const sw_group *group = squad->known->groups; group < squad->known->end; group++) {
        add_group(&arrays[crowd_of(squad, group)], squad, group);
    }
    for (const sw_shot *shot = match->shots; shot < match->shots + match->now->shot_count; shot++) {
        if (sw_knows_enemy_shot(squad, shot)) {
            put_pair(add_rows(&arrays[SW_SHOT_POSITIONS], 1), 0, shot->position);
            put_pair(add_rows(&arrays[SW_SHOT_VELOCITIES], 1), 0, sw_scale(shot->step, SW_TICKS_PER_SECOND));
        }
    }
    double *pairs = add_rows(&arrays[SW_VIEW_GOALS], goals.count);
    for (int32_t i = 0; i < goals.count; i++) {
        put_pair(pairs, i, goals.positions[i]);
    }
    double *rows = add_rows(&arrays[SW_VIEW_STATE], squad->state->alive);
    for (ptrdiff_t i = 0; width > 0 && i < squad->state->alive; i++) {
        memcpy(rows + i * width, state_row(squad, i), width * sizeof *rows);
    }
    arrays[SW_VIEW_TICK].rows = sw_ticks_played(match);
    arrays[SW_VIEW_WINNER].rows = match->parent != NULL ? sw_verdict_for(squad) : 0;
    arrays[SW_VIEW_CALLER] = (sw_array){view, 0, 0};
    return SW_OK;
}

sw_status sw_view_take_state(sw_view *view, sw_array state) {
    const sw_array *own = &view->arrays[SW_VIEW_STATE];
    if (own->columns > 0) {
        SW_TRY(state.rows == own->rows && state.columns == own->columns ? SW_OK : SW_INVALID);
        memmove(own->data, state.data, (size_t)(own->rows * own->columns) * sizeof(double));
    }
    return SW_OK;
}

void sw_view_keep_state(const sw_view *view) {
    const sw_array *state = &view->arrays[SW_VIEW_STATE];
    for (ptrdiff_t i = 0; state->columns > 0 && i < state->rows; i++) {
        memcpy(state_row(view->squad, i), (double *)state->data + i * state->columns,
               state->columns * sizeof(double));
    }
}
