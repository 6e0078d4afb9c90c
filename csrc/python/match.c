/* _core.Match, and batches of matches. */
#include "python/match.h"

#include "match/record/metrics.h"
#include "python/controller.h"
#include "python/diffusion.h"
#include "python/grid.h"

#include <string.h>

bool sw_py_match_is_ready(const sw_py_match *match) {
    if (match->busy) {
        bool busy = true;
        return sw_py_claim(&busy, "match");
    }
    if (match->match->stopped) {
        PyErr_SetString(PyExc_RuntimeError, "this match was interrupted inside a tick; start a new one");
    }
    return !match->match->stopped;
}

PyObject *sw_py_match_result(sw_status status) {
    if (status == SW_OVER_LIMIT) {
        PyErr_SetString(PyExc_ValueError,
                        "the recording has passed its limit; raise record_limit, or play without recording");
    }
    return status == SW_OK ? Py_NewRef(Py_None) : sw_py_raise(status);
}

static PyObject *match_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
    sw_py_scenario *scenario;
    unsigned long long seed, limit;
    if (!PyArg_ParseTuple(arguments, "O!KK", &sw_py_scenario_type, &scenario, &seed, &limit)) {
        return NULL;
    }
    sw_py_match *self = (sw_py_match *)type->tp_alloc(type, 0);
    if (self == NULL) {
        return NULL;
    }
    self->scenario = (sw_py_scenario *)Py_NewRef(scenario);
    self->recording.limit = limit;
    self->pieces = PyList_New(0);
    if (self->pieces == NULL) {
        Py_DECREF(self);
        return NULL;
    }
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_status status = sw_match_create(&scenario->scenario, seed, limit > 0 ? &self->recording : NULL,
                                       &call.interrupt, &self->match);
    sw_py_acquire_gil(&call);
    if (status != SW_OK) {
        Py_DECREF(self);
        return sw_py_match_result(status);
    }
    return (PyObject *)self;
}

static void match_dealloc(PyObject *object) {
    sw_py_match *self = (sw_py_match *)object;
    sw_match_destroy(self->match);
    sw_recording_clear(&self->recording);
    Py_XDECREF(self->pieces);
    Py_XDECREF(self->scenario);
    Py_TYPE(object)->tp_free(object);
}

static PyObject *match_step(sw_py_match *self, PyObject *arguments) {
    long long ticks;
    PyObject *controllers;
    if (!PyArg_ParseTuple(arguments, "LO", &ticks, &controllers) || !sw_py_match_is_ready(self) ||
        !sw_py_check_controllers(controllers, self->match->scenario)) {
        return NULL;
    }
    sw_py_call call;
    sw_controller controller = {sw_py_decide, &(sw_py_controllers){&call, controllers}};
    self->busy = true;
    sw_py_release_gil(&call);
    sw_status status = sw_match_step(self->match, ticks, &controller, &call.interrupt);
    sw_py_acquire_gil(&call);
    self->busy = false;
    return sw_py_match_result(status);
}

static PyObject *match_restart(sw_py_match *self, PyObject *arguments) {
    unsigned long long seed;
    if (!PyArg_ParseTuple(arguments, "K", &seed) || !sw_py_claim(&self->busy, "match")) {
        return NULL;
    }
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_status status = sw_match_restart(self->match, seed, &call.interrupt);
    sw_py_acquire_gil(&call);
    self->busy = false;
    return sw_py_match_result(status);
}

static PyObject *match_progress(sw_py_match *self, PyObject *Py_UNUSED(arguments)) {
    if (!sw_py_match_is_ready(self)) {
        return NULL;
    }
    return Py_BuildValue("ii", sw_ticks_played(self->match), self->match->now->outcome);
}

static PyObject *match_bodies(sw_py_match *self, PyObject *Py_UNUSED(arguments)) {
    const sw_match *match = self->match;
    PyObject *result = PyArray_SimpleNew(2, ((npy_intp[]){match->agent_count, 5}), NPY_FLOAT32);
    if (result == NULL || !sw_py_match_is_ready(self)) {
        Py_XDECREF(result);
        return NULL;
    }
    float *out = PyArray_DATA((PyArrayObject *)result);
    const sw_agents *agents = &match->agents;
    for (int32_t id = 0; id < match->agent_count; id++) {
        float row[5] = {agents->x[id], agents->y[id], agents->vx[id], agents->vy[id],
                        (float)agents->health[id]};
        for (int i = 0; i < 5; i++) {
            *out++ = sw_is_alive(match, id) ? row[i] : NAN;
        }
    }
    return result;
}

PyObject *sw_py_changed_terrain(const sw_match *match) {
    const sw_grid *grid = match->grid;
    if (match->now->revision == match->scenario->revision) {
        Py_RETURN_NONE;
    }
    PyObject *terrain = PyArray_SimpleNew(2, ((npy_intp[]){grid->height + 2, grid->stride}), NPY_UINT8);
    PyObject *costs = terrain == NULL ? NULL
                      : grid->cost == NULL
                          ? Py_NewRef(Py_None)
                          : PyArray_SimpleNew(2, ((npy_intp[]){grid->height + 2, grid->stride}), NPY_DOUBLE);
    if (costs == NULL) {
        Py_XDECREF(terrain);
        return NULL;
    }
    memcpy(PyArray_DATA((PyArrayObject *)terrain), grid->terrain, (size_t)grid->cell_count);
    if (grid->cost != NULL) {
        memcpy(PyArray_DATA((PyArrayObject *)costs), grid->cost, (size_t)grid->cell_count * sizeof(double));
    }
    return Py_BuildValue("NN", terrain, costs);
}

static PyObject *match_terrain(sw_py_match *self, PyObject *Py_UNUSED(arguments)) {
    return sw_py_match_is_ready(self) ? sw_py_changed_terrain(self->match) : NULL;
}

static PyObject *match_layers(sw_py_match *self, PyObject *Py_UNUSED(arguments)) {
    const sw_match *match = self->match;
    npy_intp shape[3] = {match->scenario->layer_count, match->grid->height, match->grid->width};
    PyObject *layers = sw_py_match_is_ready(self) ? PyArray_SimpleNew(3, shape, NPY_DOUBLE) : NULL;
    if (layers != NULL && shape[0] > 0) {
        memcpy(PyArray_DATA((PyArrayObject *)layers), match->layers, PyArray_NBYTES((PyArrayObject *)layers));
    }
    return layers;
}

/* The arrays that take a row for each match. */
typedef struct results {
    int32_t *progress; /* outcome, winner, ticks and reason */
    uint64_t *hashes;
    double *metrics, *points;
} results;

static PyObject *new_results(npy_intp rows, const sw_scenario *scenario, results *out) {
    npy_intp shape[3] = {rows, scenario->squad_count, SW_METRIC_COUNT};
    PyObject *progress = PyArray_SimpleNew(2, ((npy_intp[]){rows, 4}), NPY_INT32);
    PyObject *hashes = progress == NULL ? NULL : PyArray_SimpleNew(1, shape, NPY_UINT64);
    PyObject *metrics = hashes == NULL ? NULL : PyArray_SimpleNew(3, shape, NPY_DOUBLE);
    PyObject *points =
        metrics == NULL ? NULL : PyArray_SimpleNew(2, ((npy_intp[]){rows, scenario->team_count}), NPY_DOUBLE);
    PyObject *arrays = Py_BuildValue("NNNN", progress, hashes, metrics, points);
    if (points == NULL || arrays == NULL) {
        return NULL;
    }
    out->progress = PyArray_DATA((PyArrayObject *)progress);
    out->hashes = PyArray_DATA((PyArrayObject *)hashes);
    out->points = PyArray_DATA((PyArrayObject *)points);
    out->metrics = PyArray_DATA((PyArrayObject *)metrics);
    return arrays;
}

static void append_result(const sw_match *match, results *out) {
    *out->progress++ = match->now->outcome;
    *out->progress++ = match->now->winner;
    *out->progress++ = sw_ticks_played(match);
    *out->progress++ = match->now->reason;
    *out->hashes++ = sw_match_hash(match);
    for (int32_t team = 0; team < match->scenario->team_count; team++) {
        *out->points++ = match->teams[team].points;
    }
    SW_EACH_SQUAD(match, squad) {
        sw_squad_metrics(squad, out->metrics);
        out->metrics += SW_METRIC_COUNT;
    }
}

static PyObject *match_results(sw_py_match *self, PyObject *Py_UNUSED(arguments)) {
    results out;
    PyObject *arrays = new_results(1, &self->scenario->scenario, &out);
    if (arrays == NULL || !sw_py_match_is_ready(self)) {
        Py_XDECREF(arrays);
        return NULL;
    }
    append_result(self->match, &out);
    return arrays;
}

static PyObject *match_field(sw_py_match *self, PyObject *arguments) {
    int index;
    PyObject *map;
    const sw_grid *grid;
    if (!PyArg_ParseTuple(arguments, "iO", &index, &map) || (grid = sw_py_grid(map)) == NULL ||
        !sw_py_match_is_ready(self)) {
        return NULL;
    }
    if (index < 0 || index >= self->match->squad_count || self->match->squads[index].scent == NULL ||
        sw_is_large(&self->match->squads[index]) || grid->width != self->match->grid->width ||
        grid->height != self->match->grid->height) {
        return sw_py_raise(SW_INVALID);
    }
    sw_field *copy;
    sw_py_call call;
    self->busy = true;
    sw_py_release_gil(&call);
    sw_status status = sw_field_copy(self->match->squads[index].scent, &call.interrupt, &copy);
    sw_py_acquire_gil(&call);
    self->busy = false;
    if (status == SW_OK && grid != self->match->grid) { /* the copy may outlive a grid of the match's own */
        sw_field_take_terrain(copy, grid);
    }
    return status == SW_OK ? sw_py_wrap_field(map, copy) : sw_py_raise(status);
}

static PyMethodDef methods[] = {
    {"step", SW_PY_METHOD(match_step), METH_VARARGS, "Play ticks, with a controller or None for each squad."},
    {"restart", SW_PY_METHOD(match_restart), METH_VARARGS, "Start again in place, with this seed."},
    {"progress", SW_PY_METHOD(match_progress), METH_NOARGS, "The tick and the outcome, -1 while playing."},
    {"bodies", SW_PY_METHOD(match_bodies), METH_NOARGS, "x, y, vx, vy and health by id; NaN once dead."},
    {"results", SW_PY_METHOD(match_results), METH_NOARGS, "One row of what run_batch returns."},
    {"field", SW_PY_METHOD(match_field), METH_VARARGS, "A copy of a squad's scent field, on this grid."},
    {"terrain", SW_PY_METHOD(match_terrain), METH_NOARGS,
     "Its terrain and costs with their border, if rules have changed them."},
    {"layers", SW_PY_METHOD(match_layers), METH_NOARGS, "A copy of its layers."},
    {"logs", SW_PY_METHOD(sw_py_match_logs), METH_NOARGS, "The recording so far, in pieces."},
    {"copy_from", SW_PY_METHOD(sw_py_match_copy_from), METH_VARARGS, "Become a copy of another match."},
    {"save", SW_PY_METHOD(sw_py_match_save), METH_NOARGS, "The state, and the pieces of the recording."},
    {"load", SW_PY_METHOD(sw_py_match_load), METH_VARARGS, "Take on what save gave."},
    {NULL, NULL, 0, NULL},
};

PyTypeObject sw_py_match_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "swarmai._core.Match",
    .tp_basicsize = sizeof(sw_py_match),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = match_new,
    .tp_dealloc = match_dealloc,
    .tp_methods = methods,
};

static sw_status play(const sw_scenario *scenario, uint64_t seed, const sw_interrupt *interrupt,
                      results *out) {
    sw_match *match;
    SW_TRY(sw_interrupted(interrupt) ? SW_INTERRUPTED
                                     : sw_match_create(scenario, seed, NULL, interrupt, &match));
    sw_status status = sw_match_step(match, INT64_MAX, NULL, interrupt);
    if (status == SW_OK) {
        append_result(match, out);
    }
    sw_match_destroy(match);
    return status;
}

static PyObject *run_batch(PyObject *Py_UNUSED(module), PyObject *arguments) {
    sw_py_scenario *scenario;
    PyObject *seed_array;
    if (!PyArg_ParseTuple(arguments, "O!O", &sw_py_scenario_type, &scenario, &seed_array)) {
        return NULL;
    }
    npy_intp count = -1;
    const uint64_t *seeds = sw_py_array(seed_array, NPY_UINT64, 1, &count);
    results out;
    PyObject *arrays = seeds == NULL ? NULL : new_results(count, &scenario->scenario, &out);
    if (arrays == NULL) {
        return NULL;
    }
    sw_status status = SW_OK;
    sw_py_call call;
    sw_py_release_gil(&call);
    for (npy_intp i = 0; i < count && status == SW_OK; i++) {
        status = play(&scenario->scenario, seeds[i], &call.interrupt, &out);
    }
    sw_py_acquire_gil(&call);
    if (status != SW_OK) {
        Py_DECREF(arrays);
        return sw_py_raise(status);
    }
    return arrays;
}

static PyMethodDef functions[] = {
    {"run_batch", run_batch, METH_VARARGS,
     "Play a match for each seed: progress, hashes, metrics and points."},
    {NULL, NULL, 0, NULL},
};

int sw_py_add_match(PyObject *module) {
    bool failed = PyModule_AddType(module, &sw_py_scenario_type) < 0 ||
                  PyModule_AddType(module, &sw_py_match_type) < 0 ||
                  PyModule_AddFunctions(module, functions) < 0;
    return failed ? -1 : 0;
}
