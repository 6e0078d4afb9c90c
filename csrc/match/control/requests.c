/* Passes requests on, and answers the short ones. */
#include "match/control/requests.h"

#include "base/memory.h"
#include "match/control/controller.h"
#include "match/control/fork_requests.h"
#include "match/perception/knowledge.h"
#include "match/perception/observation.h"
#include "match/record/recording.h"
#include "match/rules/world.h"
#include "match/world/terrain.h"

/* Values of a field that are drawn at a time. */
#define CHUNK 2048

double sw_request(sw_view *caller, int64_t fork, int64_t request, const sw_argument *arguments) {
#define X(name, arguments, slow) sw_answer_##name,
    static sw_status (*const answers[])(sw_asking *, const sw_argument *) = {SW_REQUESTS(X)};
#undef X
    sw_asking asking = {.caller = caller, .view = caller};
    bool is_for_rules = request >= SW_REQUEST_ids && request < SW_REQUEST_toward;
    bool suits = request < SW_REQUEST_ids || is_for_rules == (caller->squad == NULL);
    sw_status status = !suits || (fork == 0 && request >= SW_REQUEST_look) ? SW_INVALID : SW_OK;
    status = status == SW_OK && fork != 0 ? sw_turn_to_fork(&asking, fork) : status;
    status = status == SW_OK ? answers[request](&asking, arguments) : status;
    if (status != SW_OK && status != SW_INVALID) {
        caller->failure = status;
    }
    return status == SW_OK ? asking.answer : NAN;
}

uint64_t sw_name_key(const void *text, int64_t length, int64_t width) {
    uint64_t key = (uint64_t)length;
    for (int64_t i = 0; i < length; i++) {
        uint32_t point = width == 1   ? ((const uint8_t *)text)[i]
                         : width == 2 ? ((const uint16_t *)text)[i]
                                      : ((const uint32_t *)text)[i];
        key = (key ^ point) * 0x9e3779b97f4a7c15U;
    }
    return key;
}

sw_status sw_answer_visible(sw_asking *asking, const sw_argument *given) {
    const double *a = given[0].array.data, *b = given[1].array.data;
    if (!sw_has_shape(given[0].array, 2, SW_ONE_AXIS) || !sw_has_shape(given[1].array, 2, SW_ONE_AXIS) ||
        !sw_are_finite(a, 2) || !sw_are_finite(b, 2)) {
        return SW_INVALID;
    }
    asking->answer = sw_can_see(asking->view->match->grid, sw_pair_at(a), sw_pair_at(b));
    return SW_OK;
}

sw_status sw_answer_random(sw_asking *asking, const sw_argument *given) {
    (void)given;
    asking->answer = (double)(sw_random_word(&asking->view->random) >> 11) * 0x1p-53;
    return SW_OK;
}

sw_status sw_answer_zone(sw_asking *asking, const sw_argument *given) {
    const sw_match *match = asking->view->match;
    const sw_zone *zone = sw_zone_called(match, given[0].name);
    SW_TRY(zone == NULL ? SW_INVALID : SW_OK);
    int64_t *pairs = given[1].array.data;
    for (int32_t i = 0; sw_has_shape(given[1].array, zone->cell_count, 2) && i < zone->cell_count; i++) {
        *pairs++ = sw_grid_x(match->grid, zone->cells[i]);
        *pairs++ = sw_grid_y(match->grid, zone->cells[i]);
    }
    asking->answer = zone->cell_count;
    return SW_OK;
}

sw_status sw_answer_numpy_seed(sw_asking *asking, const sw_argument *given) {
    (void)given;
    asking->answer = (double)(sw_squad_stream(asking->view->squad, SW_NUMPY_STREAM).state >> 11);
    return SW_OK;
}

sw_status sw_answer_is_recording(sw_asking *asking, const sw_argument *given) {
    (void)given;
    asking->answer = sw_is_recording(asking->view->match);
    return SW_OK;
}

sw_status sw_answer_draw_line(sw_asking *asking, const sw_argument *given) {
    const sw_view *view = asking->view;
    int64_t count = sw_pair_count(given[0].array);
    if (count < 0 || count >= INT32_MAX) { /* the recording adds a point */
        return SW_INVALID;
    }
    sw_vec *line = sw_allocate((size_t)count, sizeof *line);
    if (line == NULL) {
        return SW_NO_MEMORY;
    }
    for (int64_t i = 0; i < count; i++) {
        line[i] = sw_pair_at((const double *)given[0].array.data + 2 * i);
    }
    sw_record_line(view->match, sw_author_of(view), line, (int32_t)count);
    *sw_has_drawn(view) = true;
    sw_free(line);
    return SW_OK;
}

sw_status sw_answer_draw_field(sw_asking *asking, const sw_argument *given) {
    const sw_view *view = asking->view;
    const sw_grid *grid = view->match->grid;
    if (!sw_has_shape(given[0].array, grid->height, grid->width)) {
        return SW_INVALID;
    }
    const double *values = given[0].array.data;
    int32_t cells[CHUNK], size = grid->height * grid->width;
    float chunk[CHUNK];
    for (int32_t start = 0; start < size; start += CHUNK) {
        int32_t count = size - start < CHUNK ? size - start : CHUNK;
        for (int32_t i = 0; i < count; i++) {
            cells[i] = sw_grid_cell(grid, (start + i) % grid->width, (start + i) / grid->width);
            chunk[i] = (float)values[start + i];
        }
        sw_record_field(view->match, sw_author_of(view), cells, chunk, count);
    }
    *sw_has_drawn(view) = true;
    return SW_OK;
}

static bool are_targets(const sw_squad *squad, sw_array ids) {
    bool valid = ids.columns == SW_ONE_AXIS && (ids.rows == 1 || ids.rows == squad->state->alive);
    for (int64_t i = 0; valid && i < ids.rows; i++) {
        valid = sw_may_attack(squad, ((const int64_t *)ids.data)[i]);
    }
    return valid;
}

sw_status sw_answer_act(sw_asking *asking, const sw_argument *given) {
    sw_view *view = asking->view;
    sw_array values = given[0].array;
    int32_t alive = view->squad->state->alive;
    if (values.columns != SW_ONE_AXIS || (values.rows != 1 && values.rows != alive) ||
        !sw_are_finite(values.data, values.rows)) {
        return SW_INVALID;
    }
    for (int32_t i = 0; i < alive; i++) {
        view->actions[i] = ((const double *)values.data)[values.rows == 1 ? 0 : i];
    }
    view->has_actions = true;
    return SW_OK;
}

sw_status sw_answer_attack(sw_asking *asking, const sw_argument *given) {
    sw_view *view = asking->view;
    const int64_t *ids = given[0].array.data;
    SW_TRY(are_targets(view->squad, given[0].array) ? SW_OK : SW_INVALID);
    for (int32_t i = 0; i < view->squad->state->alive; i++) {
        view->aims[i] = (int32_t)ids[given[0].array.rows == 1 ? 0 : i];
    }
    view->has_aims = true;
    return SW_OK;
}

sw_status sw_answer_submit(sw_asking *asking, const sw_argument *given) {
    sw_view *view = asking->view;
    const sw_squad *squad = view->squad;
    const double *directions = given[0].array.data;
    int32_t alive = squad->state->alive;
    if (!sw_has_shape(given[0].array, alive, 2) || !sw_are_finite(directions, 2 * (int64_t)alive)) {
        return SW_INVALID;
    }
    SW_TRY(sw_view_take_state(view, given[1].array));
    for (ptrdiff_t i = 0; i < alive; i++) {
        sw_give_order(squad->match, squad->living[i], directions + 2 * i);
        squad->match->agents.action[squad->living[i]] = view->has_actions ? view->actions[i] : 0;
    }
    sw_give_aims(view);
    view->submitted = true;
    return SW_OK;
}

sw_status sw_answer_observe(sw_asking *asking, const sw_argument *given) {
    const sw_squad *squad = asking->view->squad;
    int32_t alive = squad->state->alive;
    if (given[0].whole < 0 || given[0].whole > SW_MAX_OBSERVED_NEIGHBORS) {
        return SW_INVALID;
    }
    sw_observing options = {.neighbors = (int32_t)given[0].whole,
                            .traits = given[1].whole != 0,
                            .neutrals = squad->match->scenario->has_neutrals};
    asking->answer = sw_observation_size(options);
    if (sw_has_shape(given[2].array, 0, SW_ONE_AXIS)) {
        return SW_OK;
    }
    if (!sw_has_shape(given[2].array, alive, sw_observation_size(options)) ||
        !sw_has_shape(given[3].array, alive, options.neighbors)) {
        return SW_INVALID;
    }
    return sw_observe(squad->match, options, squad->living, alive, given[2].array.data, given[3].array.data,
                      asking->view->interrupt);
}

sw_status sw_answer_close_in(sw_asking *asking, const sw_argument *given) {
    const sw_squad *squad = asking->view->squad;
    const int64_t *ids = given[0].array.data;
    double *directions = given[1].array.data;
    if (!are_targets(squad, given[0].array) || !sw_has_shape(given[1].array, given[0].array.rows, 2)) {
        return SW_INVALID;
    }
    for (ptrdiff_t i = 0; i < given[0].array.rows; i++) {
        if (ids[i] != SW_NOBODY) {
            sw_vec way = sw_close_in(squad, squad->living[i], (int32_t)ids[i]);
            directions[2 * i] = way.x;
            directions[2 * i + 1] = way.y;
        }
    }
    return SW_OK;
}
