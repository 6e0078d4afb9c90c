/* _core.Scenario: the core's copy of what a match is played from. */
#include "python/match.h"

#include "base/memory.h"
#include "match/control/strategy.h"
#include "python/fuzzy.h"
#include "python/grid.h"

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

/* Pairs of (x, y) on the floor, in reading order. The scenario frees the cells, even after a failure. */
static bool read_cells(const sw_grid *grid, PyObject *array, const int32_t **result, int32_t *count) {
    npy_intp shape[2] = {-1, 2};
    const int32_t *pairs = sw_py_array(array, NPY_INT32, 2, shape);
    if (pairs == NULL || shape[0] == 0 || shape[0] > grid->cell_count) {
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
        cells[i] = sw_grid_floor_cell(grid, pairs[2 * i], pairs[2 * i + 1]);
        if (cells[i] == 0 || (i > 0 && cells[i] <= cells[i - 1])) {
            return fail(SW_INVALID);
        }
    }
    return true;
}

static const sw_strategy *strategy_named(const char *name) {
    if (name == NULL) {
        return &sw_external_strategy;
    }
    const sw_strategy *const *entry = sw_strategies;
    while (*entry != NULL && strcmp((*entry)->name, name) != 0) {
        entry++;
    }
    return *entry;
}

static bool read_squad(sw_py_scenario *self, PyObject *description, sw_squad_plan *plan) {
    const char *name, *strategy;
    Py_ssize_t name_size;
    PyObject *parameters, *spawn, *target_choice, *attack_choice;
    if (!PyTuple_Check(description) ||
        !PyArg_ParseTuple(description, "s#iizOOOO", &name, &name_size, &plan->team, &plan->count, &strategy,
                          &parameters, &spawn, &target_choice, &attack_choice)) {
        return fail(SW_INVALID);
    }
    plan->key = sw_hash_bytes(0, name, (size_t)name_size);
    plan->strategy = strategy_named(strategy);
    npy_intp count = -1;
    const double *values = sw_py_array(parameters, NPY_DOUBLE, 1, &count);
    if (values == NULL || plan->strategy == NULL || plan->count < 0 || plan->team < 0 ||
        plan->team >= self->scenario.team_count) {
        return fail(SW_INVALID);
    }
    sw_status status = sw_plan_set_parameters(plan, values, (size_t)count);
    if (status != SW_OK) {
        return fail(status);
    }
    return read_cells(self->scenario.grid, spawn, &plan->spawn_cells, &plan->spawn_cell_count) &&
           read_decision(self, target_choice, 1, &plan->target_choice) &&
           read_decision(self, attack_choice, 2, &plan->attack_choice);
}

static bool read_squads(sw_py_scenario *self, PyObject *squads) {
    sw_scenario *scenario = &self->scenario;
    if (PyTuple_GET_SIZE(squads) > SW_MAX_SQUADS) {
        return fail(SW_OVER_LIMIT);
    }
    self->systems = PyList_New(0);
    scenario->squads = sw_allocate(PyTuple_GET_SIZE(squads), sizeof *scenario->squads);
    if (self->systems == NULL || scenario->squads == NULL) {
        return fail(SW_NO_MEMORY);
    }
    scenario->squad_count = (int32_t)PyTuple_GET_SIZE(squads);
    int64_t agents = 0;
    for (int32_t i = 0; i < scenario->squad_count; i++) {
        if (!read_squad(self, PyTuple_GET_ITEM(squads, i), &scenario->squads[i])) {
            return false;
        }
        agents += scenario->squads[i].count;
    }
    return agents <= SW_MAX_AGENTS || fail(SW_OVER_LIMIT);
}

static bool is_index_or_none(int32_t index, int32_t count) {
    return index >= SW_NOBODY && index < count;
}

/* (cells, team, squad, arrivals, seconds to hold) */
static bool read_zone(const sw_scenario *scenario, PyObject *description, sw_zone *zone) {
    PyObject *cells;
    double hold;
    if (!PyTuple_Check(description) ||
        !PyArg_ParseTuple(description, "Oiiid", &cells, &zone->team, &zone->squad, &zone->arrivals, &hold) ||
        !is_index_or_none(zone->team, scenario->team_count) ||
        !is_index_or_none(zone->squad, scenario->squad_count) || zone->arrivals < 0 ||
        !(hold >= 0 && hold <= SW_MAX_SECONDS)) {
        return fail(SW_INVALID);
    }
    zone->hold = sw_ticks_from_seconds(hold);
    return read_cells(scenario->grid, cells, &zone->cells, &zone->cell_count);
}

/* (the squad that is its goal, the zone that is, seconds until it enters, vital, vision) */
static bool read_role(const sw_scenario *scenario, PyObject *description, sw_squad_plan *plan) {
    int squad, zone, vital;
    double enter;
    if (!PyTuple_Check(description) ||
        !PyArg_ParseTuple(description, "iidpf", &squad, &zone, &enter, &vital, &plan->vision) ||
        !is_index_or_none(squad, scenario->squad_count) || !is_index_or_none(zone, scenario->zone_count) ||
        (squad >= 0 && zone >= 0) || !(enter >= 0 && enter <= SW_MAX_SECONDS) ||
        !(plan->vision >= 0 && plan->vision <= SW_GRID_MAX_SIDE) ||
        (enter > 0 && !scenario->has_objectives)) {
        return fail(SW_INVALID);
    }
    plan->goal_squad = squad < 0 ? NULL : &scenario->squads[squad];
    plan->goal_zone = zone < 0 ? NULL : &scenario->zones[zone];
    plan->enter = sw_ticks_from_seconds(enter);
    plan->vital = vital;
    return true;
}

/* (whether it has objectives, fog, the timeout winner, zones, a role for each squad). -1 stands for none. */
static bool read_rules(sw_scenario *scenario, PyObject *rules) {
    int objectives, fog;
    PyObject *zones, *roles;
    if (!PyArg_ParseTuple(rules, "ppiO!O!", &objectives, &fog, &scenario->timeout_winner, &PyTuple_Type,
                          &zones, &PyTuple_Type, &roles)) {
        return false;
    }
    Py_ssize_t zone_count = PyTuple_GET_SIZE(zones);
    scenario->fog = fog;
    scenario->has_timeout_winner = scenario->timeout_winner >= 0;
    scenario->has_objectives = objectives || scenario->has_timeout_winner || zone_count > 0;
    if (!is_index_or_none(scenario->timeout_winner, scenario->team_count) || zone_count > SW_MAX_ZONES ||
        (fog && scenario->team_count > SW_MAX_TEAMS_IN_FOG) ||
        PyTuple_GET_SIZE(roles) != scenario->squad_count) {
        return fail(SW_INVALID);
    }
    scenario->zones = sw_allocate(zone_count, sizeof *scenario->zones);
    if (scenario->zones == NULL) {
        return fail(SW_NO_MEMORY);
    }
    scenario->zone_count = (int32_t)zone_count;
    bool valid = true;
    for (int32_t i = 0; valid && i < scenario->zone_count; i++) {
        valid = read_zone(scenario, PyTuple_GET_ITEM(zones, i), &scenario->zones[i]);
    }
    for (int32_t i = 0; valid && i < scenario->squad_count; i++) {
        valid = read_role(scenario, PyTuple_GET_ITEM(roles, i), &scenario->squads[i]);
    }
    return valid;
}

static PyObject *scenario_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
    PyObject *grid, *squads, *rules = NULL;
    double seconds;
    int teams;
    if (!PyArg_ParseTuple(arguments, "OdiO!|O!", &grid, &seconds, &teams, &PyTuple_Type, &squads,
                          &PyTuple_Type, &rules)) {
        return NULL;
    }
    const sw_grid *terrain = sw_py_grid(grid);
    if (terrain == NULL || !(seconds >= 0 && seconds <= SW_MAX_SECONDS) || teams < 1 ||
        teams > PyTuple_GET_SIZE(squads)) {
        return sw_py_raise(SW_INVALID);
    }
    sw_py_scenario *self = (sw_py_scenario *)type->tp_alloc(type, 0);
    if (self == NULL) {
        return NULL;
    }
    self->grid = Py_NewRef(grid);
    self->scenario =
        (sw_scenario){.grid = terrain, .tick_limit = sw_ticks_from_seconds(seconds), .team_count = teams};
    if (!read_squads(self, squads) || (rules != NULL && !read_rules(&self->scenario, rules))) {
        Py_CLEAR(self);
    }
    return (PyObject *)self;
}

static void scenario_dealloc(PyObject *object) {
    sw_py_scenario *self = (sw_py_scenario *)object;
    for (int32_t i = 0; i < self->scenario.squad_count; i++) {
        sw_free((void *)self->scenario.squads[i].spawn_cells);
        sw_free(self->scenario.squads[i].settings);
    }
    for (int32_t i = 0; i < self->scenario.zone_count; i++) {
        sw_free((void *)self->scenario.zones[i].cells);
    }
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
    if (plan->strategy->field_count == 0) {
        Py_RETURN_NONE;
    }
    sw_diffusion diffusion = plan->strategy->diffusion(plan->settings);
    return Py_BuildValue("ffif", diffusion.rate, diffusion.decay, diffusion.iterations, diffusion.transmit);
}

static PyMethodDef methods[] = {
    {"diffusion", SW_PY_METHOD(scenario_diffusion), METH_VARARGS, "How a squad's scent spreads, or None."},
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
