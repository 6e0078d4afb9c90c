/* The core's enums, row layouts, parameters, metrics, strategies and limits, so that Python need not repeat
 * them. */
#include "python/binding.h"

#include "match/control/fork_requests.h"
#include "match/control/strategy.h"
#include "match/navigation/scent.h"
#include "match/record/metrics.h"
#include "match/record/recording.h"
#include "steering/forces.h"

typedef struct column {
    const char *name;
    int type;
} column;

/* Takes over the reference to `value`, which is NULL after a failure. */
static int add(PyObject *module, const char *name, PyObject *value) {
    int result = PyModule_AddObjectRef(module, name, value);
    Py_XDECREF(value);
    return result;
}

/* Appends `item` and takes over its reference. Clears the list on failure. */
static void append(PyObject **list, PyObject *item) {
    if (item == NULL || PyList_Append(*list, item) < 0) {
        Py_CLEAR(*list);
    }
    Py_XDECREF(item);
}

/* `names` ends with NULL. */
static PyObject *new_names(const char *const *names) {
    PyObject *list = PyList_New(0);
    for (; list != NULL && *names != NULL; names++) {
        append(&list, PyUnicode_FromString(*names));
    }
    PyObject *tuple = list == NULL ? NULL : PyList_AsTuple(list);
    Py_XDECREF(list);
    return tuple;
}

/* `columns` ends with one that has no name. */
static PyObject *new_dtype(const column *columns) {
    PyObject *list = PyList_New(0);
    for (; list != NULL && columns->name != NULL; columns++) {
        append(&list, Py_BuildValue("sN", columns->name, PyArray_DescrFromType(columns->type)));
    }
    PyArray_Descr *dtype = NULL;
    if (list != NULL) {
        PyArray_DescrConverter(list, &dtype);
        Py_DECREF(list);
    }
    return (PyObject *)dtype;
}

#define TYPE_float NPY_FLOAT32
#define TYPE_int32_t NPY_INT32
#define TYPE_int16_t NPY_INT16
#define TYPE_uint8_t NPY_UINT8
#define COLUMN(type, name) {#name, TYPE_##type},
#define LOG(enumerator, name, ROW) {#name, (const column[]){ROW(COLUMN){NULL, 0}}},

static PyObject *new_logs(void) {
    const struct {
        const char *name;
        const column *columns;
    } layouts[] = {SW_LOGS(LOG)};
    PyObject *logs = PyDict_New();
    for (int i = 0; logs != NULL && i < SW_LOG_COUNT; i++) {
        PyObject *dtype = new_dtype(layouts[i].columns);
        if (dtype == NULL || PyDict_SetItemString(logs, layouts[i].name, dtype) < 0) {
            Py_CLEAR(logs);
        }
        Py_XDECREF(dtype);
    }
    return logs;
}

static PyObject *list_parameters(const sw_parameter *table) {
    static const char *const kinds[] = {[SW_REAL] = "REAL",
                                        [SW_WHOLE] = "WHOLE",
                                        [SW_TICKS] = "TICKS",
                                        [SW_FLAG] = "FLAG",
                                        [SW_SHAPE] = "SHAPE"};
    PyObject *list = PyList_New(0);
    for (const sw_parameter *row = table; list != NULL && row != NULL && row->key != NULL; row++) {
        append(&list, Py_BuildValue("ssddds", row->key, kinds[row->kind], row->initial, row->min, row->max,
                                    row->meaning));
    }
    return list;
}

static PyObject *list_metrics(void) {
#define X(name, whole, meaning) {#name, meaning, whole},
    static const struct {
        const char *name, *meaning;
        bool whole;
    } rows[] = {SW_METRICS(X)};
#undef X
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list != NULL && i < sizeof rows / sizeof *rows; i++) {
        append(&list, Py_BuildValue("sNs", rows[i].name, PyBool_FromLong(rows[i].whole), rows[i].meaning));
    }
    return list;
}

static PyObject *describe_strategy(const sw_strategy *strategy) {
    PyObject *defaults = PyList_New(0);
    for (const sw_default *row = strategy->defaults; defaults != NULL && row != NULL && row->key != NULL;
         row++) {
        append(&defaults, Py_BuildValue("sd", row->key, row->value));
    }
    PyObject *parameters = defaults == NULL ? NULL : list_parameters(strategy->parameters);
    return Py_BuildValue("sNNNNN", strategy->name, PyBool_FromLong(strategy->steering),
                         PyBool_FromLong(strategy->tactics), PyBool_FromLong(strategy->fights), parameters,
                         defaults);
}

static PyObject *list_strategies(void) {
    PyObject *list = PyList_New(0);
    for (const sw_strategy *const *entry = sw_strategies; list != NULL && *entry != NULL; entry++) {
        append(&list, describe_strategy(*entry));
    }
    return list;
}

static PyObject *describe(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    PyObject *parameters = list_parameters(sw_unit_parameters);
    PyObject *metrics = parameters == NULL ? NULL : list_metrics();
    PyObject *strategies = metrics == NULL ? NULL : list_strategies();
    return Py_BuildValue("NNN", parameters, metrics, strategies);
}

static PyMethodDef functions[] = {
    {"describe_match", describe, METH_NOARGS, "The unit's parameters, the metrics and the strategies."},
    {NULL, NULL, 0, NULL},
};

/* The extra argument is for the lists that have only two columns. */
#define SECOND(first, second, ...) second
#define NAME(...) SECOND(__VA_ARGS__, 0),
#define NAMES(LIST) new_names((const char *const[]){LIST(NAME) NULL})
#define ADD_INTEGER(name) PyModule_AddIntConstant(module, #name, SW_##name)

int sw_py_add_vocabulary(PyObject *module) {
    bool failed =
        add(module, "OUTCOMES", NAMES(SW_OUTCOMES)) < 0 || add(module, "REASONS", NAMES(SW_REASONS)) < 0 ||
        add(module, "STATES", NAMES(SW_AGENT_STATES)) < 0 ||
        add(module, "MESSAGE_KINDS", NAMES(SW_MESSAGE_KINDS)) < 0 ||
        add(module, "CUES", NAMES(SW_CUES)) < 0 || add(module, "EVENT_KINDS", NAMES(SW_EVENT_KINDS)) < 0 ||
        add(module, "SHAPES", NAMES(SW_FORMATIONS)) < 0 || add(module, "LOGS", new_logs()) < 0 ||
        ADD_INTEGER(LEADER_BIT) < 0 || ADD_INTEGER(SOURCE_BIT) < 0 || ADD_INTEGER(BLOCKER_BIT) < 0 ||
        ADD_INTEGER(TICKS_PER_SECOND) < 0 || ADD_INTEGER(SCENT_STRENGTH) < 0 || ADD_INTEGER(MAX_AGENTS) < 0 ||
        ADD_INTEGER(MAX_SQUADS) < 0 || ADD_INTEGER(MAX_ZONES) < 0 || ADD_INTEGER(MAX_TEAMS_IN_FOG) < 0 ||
        ADD_INTEGER(MAX_SECONDS) < 0 || ADD_INTEGER(MAX_STATE) < 0 || ADD_INTEGER(MAX_FORKS) < 0 ||
        ADD_INTEGER(MAX_LAYERS) < 0 || PyModule_AddFunctions(module, functions) < 0;
    return failed ? -1 : 0;
}
