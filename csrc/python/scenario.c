/* _core.Scenario: the core's copy of what a match is played from. */
#include "python/match.h"

#include "base/memory.h"
#include "match/control/strategy.h"
#include "match/world/terrain.h"
#include "python/fuzzy.h"
#include "python/grid.h"

#include <string.h>

#define CELLS_BETWEEN_CHECKS 65536

static bool fail(sw_status status) {
    sw_py_raise(status);
    return false;
}

/* None, or (system, the cue of each input as bytes, the output that counts). */
static bool read_decision(sw_py_scenario *self, PyObject *description, size_t outputs,
                          sw_decision *decision) {
    if (description == Py_None) {
        return true;
    }
    PyObject *system;
    const char *cues;
    Py_ssize_t count;
    if (!PyTuple_Check(description)) {
        return fail(SW_INVALID);
    }
    if (!PyArg_ParseTuple(description, "Oy#i", &system, &cues, &count, &decision->output) ||
        (decision->system = sw_py_fuzzy_system(system)) == NULL || PyList_Append(self->systems, system) < 0) {
        return false;
    }
    const sw_fuzzy_model *model = sw_fuzzy_model_of(decision->system);
    bool valid = count <= SW_CUE_COUNT && (size_t)count == model->input_count &&
                 model->output_count == outputs && (size_t)decision->output < outputs;
    for (int i = 0; valid && i < count; i++) {
        decision->cues[decision->cue_count++] = (unsigned char)cues[i];
        valid = (unsigned char)cues[i] < SW_CUE_COUNT;
    }
    return valid || fail(SW_INVALID);
}

/* Pairs of (x, y): in reading order, if they are a region. The scenario frees the cells, even after a
 * failure. */
static bool read_cells(const sw_grid *grid, PyObject *array, bool is_region, bool only_floor,
                       const int32_t **result, int32_t *count) {
    npy_intp shape[2] = {-1, 2};
    const int32_t *pairs = sw_py_array(array, NPY_INT32, 2, shape);
    if (pairs == NULL || shape[0] == 0 || shape[0] > (is_region ? grid->cell_count : SW_MAX_AGENTS)) {
        return fail(SW_INVALID);
    }
    int32_t *cells = sw_allocate(shape[0], sizeof *cells);
    if (cells == NULL) {
        return fail(SW_NO_MEMORY);
    }
    *result = cells;
    *count = (int32_t)shape[0];
    for (npy_intp i = 0; i < shape[0]; i++) {
        if (i % CELLS_BETWEEN_CHECKS == 0 && PyErr_CheckSignals() < 0) {
            return false;
        }
        cells[i] = (only_floor ? sw_grid_floor_cell : sw_grid_map_cell)(grid, pairs[2 * i], pairs[2 * i + 1]);
        if (cells[i] == 0 || (is_region && i > 0 && cells[i] <= cells[i - 1])) {
            return fail(SW_INVALID);
        }
    }
    return true;
}

/* The name of a built-in strategy, or a user's (every, columns of state, steering, tactics). */
static bool read_strategy(PyObject *description, PyObject *parameters, sw_squad_plan *plan) {
    const sw_strategy *strategy = PyTuple_Check(description) ? &sw_external_strategy : NULL;
    for (const sw_strategy *const *entry = sw_strategies; PyUnicode_Check(description) && *entry != NULL;
         entry++) {
        strategy = PyUnicode_CompareWithASCIIString(description, (*entry)->name) == 0 ? *entry : strategy;
    }
    npy_intp count = -1;
    const double *values = sw_py_array(parameters, NPY_DOUBLE, 1, &count);
    sw_status status = values == NULL || strategy == NULL
                           ? SW_INVALID
                           : sw_plan_set_strategy(plan, strategy, values, (size_t)count);
    if (status != SW_OK || strategy != &sw_external_strategy) {
        return status == SW_OK || fail(status);
    }
    int every, columns, steering, tactics;
    if (!PyArg_ParseTuple(description, "iipp", &every, &columns, &steering, &tactics) || every < 1 ||
        every > SW_MAX_SECONDS * SW_TICKS_PER_SECOND || columns < 0 || columns > SW_MAX_STATE) {
        return fail(SW_INVALID);
    }
    plan->control = (sw_control){every, columns, steering, tactics};
    return true;
}

static bool is_index_or_none(int32_t index, int32_t count) {
    return index >= SW_NOBODY && index < count;
}

static bool is_time(double seconds) {
    return seconds >= 0 && seconds <= SW_MAX_SECONDS;
}

/* The squad's `name` is followed by a dot and the salt. */
static bool set_ground(sw_scenario *scenario, sw_squad_plan *plan, const char *name) {
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_status status = sw_plan_set_ground(scenario, plan, &call.interrupt);
    sw_py_acquire_gil(&call);
    if (status != SW_INVALID) {
        return status == SW_OK || fail(status);
    }
    PyObject *squad = PyUnicode_FromStringAndSize(name, (Py_ssize_t)strcspn(name, "."));
    int side = (int)sw_ground_side(&plan->unit);
    if (squad != NULL) {
        PyErr_Format(PyExc_ValueError,
                     "%U.spawn has no room for so large a body, which needs %d by %d cells of floor; "
                     "move it, or lower %U.radius",
                     squad, side, side, squad);
        Py_DECREF(squad);
    }
    return false;
}

/* See _squad in swarmai/_simulation/scenario/compiling.py. */
static bool read_squad(sw_py_scenario *self, PyObject *description, sw_squad_plan *plan) {
    sw_scenario *scenario = &self->scenario;
    const char *name;
    Py_ssize_t name_size;
    PyObject *strategy, *parameters, *spawn, *target_choice, *attack_choice, *own_name, *team_name;
    int squad, zone, vital, in_turn;
    double enter, respawn;
    if (!PyTuple_Check(description) ||
        !PyArg_ParseTuple(description, "s#iiOOOOOiidpfpdUU", &name, &name_size, &plan->team, &plan->count,
                          &strategy, &parameters, &spawn, &target_choice, &attack_choice, &squad, &zone,
                          &enter, &vital, &plan->vision, &in_turn, &respawn, &own_name, &team_name) ||
        !is_time(respawn) || plan->count < 0 || plan->team < 0 || plan->team > scenario->team_count ||
        !is_index_or_none(squad, scenario->squad_count) || !is_index_or_none(zone, scenario->zone_count) ||
        (squad >= 0 && zone >= 0) || !is_time(enter) ||
        !(plan->vision >= 0 && plan->vision <= SW_GRID_MAX_SIDE)) {
        return fail(SW_INVALID);
    }
    plan->key = sw_hash_bytes(0, name, (size_t)name_size);
    plan->goal_squad = squad;
    plan->goal_zone = zone < 0 ? NULL : &scenario->zones[zone];
    plan->enter = sw_ticks_from_seconds(enter);
    plan->respawn = sw_ticks_from_seconds(respawn);
    plan->name = sw_py_name_key(own_name);
    plan->team_name = sw_py_name_key(team_name);
    scenario->has_neutrals |= plan->team == scenario->team_count;
    plan->vital = vital && plan->team < scenario->team_count;
    plan->spawns_in_turn = in_turn;
    return read_strategy(strategy, parameters, plan) &&
           read_cells(scenario->grid, spawn, !in_turn, true, &plan->spawn_cells, &plan->spawn_cell_count) &&
           set_ground(scenario, plan, name) && read_decision(self, target_choice, 1, &plan->target_choice) &&
           read_decision(self, attack_choice, 2, &plan->attack_choice);
}

/* (cells, team, squad, arrivals, seconds to hold, name) */
static bool read_zone(const sw_scenario *scenario, PyObject *description, sw_zone *zone) {
    PyObject *cells, *name;
    double hold;
    if (!PyTuple_Check(description) ||
        !PyArg_ParseTuple(description, "OiiidU", &cells, &zone->team, &zone->squad, &zone->arrivals, &hold,
                          &name) ||
        !is_index_or_none(zone->team, scenario->team_count) ||
        !is_index_or_none(zone->squad, scenario->squad_count) || zone->arrivals < 0 || !is_time(hold)) {
        return fail(SW_INVALID);
    }
    zone->name = sw_py_name_key(name);
    zone->hold = sw_ticks_from_seconds(hold);
    return read_cells(scenario->grid, cells, true, false, &zone->cells, &zone->cell_count);
}

/* None, or (every, columns of state, a (name, rate, decay) for each layer). */
static bool read_rules(sw_scenario *scenario, PyObject *description) {
    PyObject *layers, *name;
    sw_control *rules = &scenario->rules;
    if (description == Py_None) {
        return true;
    }
    if (!PyTuple_Check(description) ||
        !PyArg_ParseTuple(description, "iiO!", &rules->every, &rules->state_columns, &PyTuple_Type,
                          &layers) ||
        rules->every < 1 || rules->state_columns < 0 || rules->state_columns > SW_MAX_STATE ||
        PyTuple_GET_SIZE(layers) > SW_MAX_LAYERS) {
        return fail(SW_INVALID);
    }
    for (; scenario->layer_count < PyTuple_GET_SIZE(layers); scenario->layer_count++) {
        sw_layer *layer = &scenario->layers[scenario->layer_count];
        PyObject *item = PyTuple_GET_ITEM(layers, scenario->layer_count);
        if (!PyTuple_Check(item) || !PyArg_ParseTuple(item, "Uff", &name, &layer->rate, &layer->decay)) {
            return fail(SW_INVALID);
        }
        layer->name = sw_py_name_key(name);
    }
    return true;
}

static bool read_parts(sw_py_scenario *self, PyObject *zones, PyObject *squads) {
    sw_scenario *scenario = &self->scenario;
    self->systems = PyList_New(0);
    scenario->zones = sw_allocate(PyTuple_GET_SIZE(zones), sizeof *scenario->zones);
    scenario->squads = sw_allocate(PyTuple_GET_SIZE(squads), sizeof *scenario->squads);
    if (self->systems == NULL || scenario->zones == NULL || scenario->squads == NULL) {
        return fail(SW_NO_MEMORY);
    }
    scenario->zone_count = (int32_t)PyTuple_GET_SIZE(zones);
    scenario->squad_count = (int32_t)PyTuple_GET_SIZE(squads);
    bool valid = true;
    for (int32_t i = 0; valid && i < scenario->zone_count; i++) {
        valid = read_zone(scenario, PyTuple_GET_ITEM(zones, i), &scenario->zones[i]);
    }
    int64_t agents = 0;
    for (int32_t i = 0; valid && i < scenario->squad_count; i++) {
        valid = read_squad(self, PyTuple_GET_ITEM(squads, i), &scenario->squads[i]);
        agents += scenario->squads[i].count;
    }
    return valid && (agents <= SW_MAX_AGENTS || fail(SW_OVER_LIMIT));
}

static PyObject *scenario_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
    PyObject *grid, *zones, *squads, *rules;
    double seconds;
    int teams, fog, timeout_winner;
    if (!PyArg_ParseTuple(arguments, "OdiO!O!iiO", &grid, &seconds, &teams, &PyTuple_Type, &squads,
                          &PyTuple_Type, &zones, &timeout_winner, &fog, &rules)) {
        return NULL;
    }
    sw_scenario scenario = {
        .grid = sw_py_grid(grid), .team_count = teams, .fog = fog, .timeout_winner = timeout_winner};
    if (scenario.grid == NULL || !is_time(seconds) || teams < 1 || teams > PyTuple_GET_SIZE(squads) ||
        !is_index_or_none(timeout_winner, teams) || (fog && teams > SW_MAX_TEAMS_IN_FOG) ||
        PyTuple_GET_SIZE(squads) > SW_MAX_SQUADS || PyTuple_GET_SIZE(zones) > SW_MAX_ZONES) {
        return sw_py_raise(SW_INVALID);
    }
    scenario.tick_limit = sw_ticks_from_seconds(seconds);
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_status status = sw_terrain_revision(scenario.grid, &call.interrupt, &scenario.revision);
    sw_py_acquire_gil(&call);
    sw_py_scenario *self = status == SW_OK ? (sw_py_scenario *)type->tp_alloc(type, 0) : NULL;
    if (self == NULL) {
        return NULL;
    }
    self->grid = Py_NewRef(grid);
    self->scenario = scenario;
    if (!read_rules(&self->scenario, rules) || !read_parts(self, zones, squads)) {
        Py_CLEAR(self);
    }
    return (PyObject *)self;
}

static void scenario_dealloc(PyObject *object) {
    sw_py_scenario *self = (sw_py_scenario *)object;
    for (int32_t i = 0; i < self->scenario.squad_count; i++) {
        sw_free((void *)self->scenario.squads[i].spawn_cells);
        sw_free(self->scenario.squads[i].all_settings);
    }
    for (int32_t i = 0; i < self->scenario.zone_count; i++) {
        sw_free((void *)self->scenario.zones[i].cells);
    }
    sw_free_grounds(&self->scenario);
    sw_free(self->scenario.zones);
    sw_free(self->scenario.squads);
    Py_XDECREF(self->systems);
    Py_XDECREF(self->grid);
    Py_TYPE(object)->tp_free(object);
}

static PyObject *scenario_diffusion(sw_py_scenario *self, PyObject *arguments) {
    int index;
    if (!PyArg_ParseTuple(arguments, "i", &index)) {
        return NULL;
    }
    if (index < 0 || index >= self->scenario.squad_count) {
        return sw_py_raise(SW_INVALID);
    }
    const sw_squad_plan *plan = &self->scenario.squads[index];
    if (!plan->strategy->has_scent || plan->ground != NULL) {
        Py_RETURN_NONE;
    }
    sw_diffusion diffusion = *(const sw_diffusion *)plan->settings;
    return Py_BuildValue("ffif", diffusion.rate, diffusion.decay, diffusion.iterations, diffusion.transmit);
}

static PyMethodDef methods[] = {
    {"diffusion", SW_PY_METHOD(scenario_diffusion), METH_VARARGS,
     "How a squad's scent spreads over the map, or None."},
    {NULL, NULL, 0, NULL},
};

PyTypeObject sw_py_scenario_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "swarmai._core.Scenario",
    .tp_basicsize = sizeof(sw_py_scenario),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = scenario_new,
    .tp_dealloc = scenario_dealloc,
    .tp_methods = methods,
};
