/* The scenario and match types, for the bindings that take one. */
#pragma once

#include "python/binding.h"

#include "match/control/requests.h"
#include "match/match.h"
#include "match/record/recording.h"

typedef struct sw_py_scenario {
    PyObject_HEAD
    sw_scenario scenario;
    PyObject *grid;
    PyObject *systems; /* a list that keeps the squads' fuzzy systems alive */
} sw_py_scenario;

typedef struct sw_py_match {
    PyObject_HEAD
    sw_match *match;
    sw_py_scenario *scenario;
    sw_recording recording;
    PyObject
        *pieces; /* a list of what has been moved out of `recording`: tuples of bytes, one for each log */
    bool busy;
} sw_py_match;

extern PyTypeObject sw_py_scenario_type, sw_py_match_type;

static inline uint64_t sw_py_name_key(PyObject *text) {
    return sw_name_key(PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text), PyUnicode_KIND(text));
}

/* The terrain and the costs of the match's grid, border included, or None while they are the scenario's. */
PyObject *sw_py_changed_terrain(const sw_match *match);

/* Whether a match may be used now; else false with RuntimeError. */
bool sw_py_match_is_ready(const sw_py_match *match);

/* None for SW_OK, and otherwise NULL with an exception. */
PyObject *sw_py_match_result(sw_status status);

/* The methods of a match that copy its state and its recording, from saving.c. */
PyObject *sw_py_match_logs(sw_py_match *self, PyObject *arguments);
PyObject *sw_py_match_save(sw_py_match *self, PyObject *arguments);
PyObject *sw_py_match_load(sw_py_match *self, PyObject *arguments);
PyObject *sw_py_match_copy_from(sw_py_match *self, PyObject *arguments);
