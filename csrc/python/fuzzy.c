/* _core.FuzzySystem, which is constant and so may be used from many threads. */
#include "python/fuzzy.h"

#include <stddef.h>

#include "base/memory.h"

/* A single call that needs at most this many doubles of space takes it from the stack. */
#define STACK_DOUBLES 1024
/* A single call keeps the GIL if the model has at most this many numbers and conclusions. */
#define SMALL_MODEL 256

typedef struct {
    PyObject_HEAD
    sw_fuzzy_system *system;
    PyObject *names; /* a tuple: the inputs, then the outputs */
} SystemObject;

static bool read_number(PyObject *row, double *number) {
    return PyArg_Parse(row, "d", number);
}

static bool read_need(PyObject *row, int *need) {
    return PyArg_Parse(row, "i", need);
}

static bool read_term(PyObject *row, sw_fuzzy_term *term) {
    return PyArg_Parse(row, "(iiiipddd)", &term->shape, &term->variable, &term->first_parameter,
                       &term->parameter_count, &term->complement, &term->height, &term->power,
                       &term->representative);
}

static bool read_input(PyObject *row, sw_fuzzy_input *input) {
    return PyArg_Parse(row, "(ddd)", &input->low, &input->high, &input->slack);
}

static bool read_output(PyObject *row, sw_fuzzy_output *output) {
    return PyArg_Parse(row, "(iiiiiiiiiddd)", &output->first_term, &output->term_count, &output->first_knot,
                       &output->knot_count, &output->first_band, &output->band_count, &output->implication,
                       &output->aggregation, &output->defuzzifier, &output->fallback, &output->low,
                       &output->high);
}

static bool read_band(PyObject *row, sw_fuzzy_band *band) {
    return PyArg_Parse(row, "(iiddddddd)", &band->terms[0], &band->terms[1], &band->bottom, &band->depth,
                       &band->area[0], &band->area[1], &band->moment[0], &band->moment[1], &band->moment[2]);
}

static bool read_step(PyObject *row, sw_fuzzy_step *step) {
    return PyArg_Parse(row, "(iid)", &step->action, &step->operand, &step->power);
}

static bool read_conclusion(PyObject *row, sw_fuzzy_conclusion *conclusion) {
    return PyArg_Parse(row, "(iii)", &conclusion->term, &conclusion->first_step, &conclusion->step_count);
}

static bool read_rule(PyObject *row, sw_fuzzy_rule *rule) {
    return PyArg_Parse(row, "(iiiiiiidd)", &rule->first_need, &rule->need_count, &rule->first_step,
                       &rule->step_count, &rule->first_conclusion, &rule->conclusion_count,
                       &rule->conjunction, &rule->weight, &rule->threshold);
}

/* The rows of one table as a tuple, which no other code can resize while it is read. */
static PyObject *table_rows(PyObject *tables, const char *name) {
    PyObject *table = PyObject_GetAttrString(tables, name);
    PyObject *rows = table == NULL ? NULL : PySequence_Tuple(table);
    Py_XDECREF(table);
    return rows;
}

static sw_status create(PyObject *tables, sw_fuzzy_system **system) {
    sw_fuzzy_model model = {0};
    bool read = true;
#define READ(type, name)                                                                                     \
    if (read) {                                                                                              \
        PyObject *rows = table_rows(tables, #name "s");                                                      \
        model.name##_count = rows == NULL ? 0 : (size_t)PyTuple_GET_SIZE(rows);                              \
        model.name##s = sw_allocate(model.name##_count, sizeof(type));                                       \
        read = rows != NULL && model.name##s != NULL;                                                        \
        for (size_t i = 0; read && i < model.name##_count; i++) {                                            \
            read = read_##name(PyTuple_GET_ITEM(rows, i), &model.name##s[i]);                                \
        }                                                                                                    \
        Py_XDECREF(rows);                                                                                    \
    }
    SW_FUZZY_TABLES(READ)
#undef READ
    sw_status status = read ? sw_fuzzy_create(&model, system) : SW_NO_MEMORY;
#define RELEASE(type, name) sw_free(model.name##s);
    SW_FUZZY_TABLES(RELEASE)
#undef RELEASE
    return status;
}

static PyObject *system_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
    PyObject *tables, *names;
    sw_fuzzy_system *system = NULL;
    if (!PyArg_ParseTuple(arguments, "OO!", &tables, &PyTuple_Type, &names)) {
        return NULL;
    }
    sw_status status = create(tables, &system);
    if (status != SW_OK) {
        return sw_py_raise(status);
    }
    const sw_fuzzy_model *model = sw_fuzzy_model_of(system);
    bool named = (size_t)PyTuple_GET_SIZE(names) == model->input_count + model->output_count;
    SystemObject *self = named ? (SystemObject *)type->tp_alloc(type, 0) : NULL;
    if (self == NULL) {
        sw_fuzzy_destroy(system);
        return sw_py_raise(SW_INVALID);
    }
    self->system = system;
    self->names = Py_NewRef(names);
    return (PyObject *)self;
}

static void system_dealloc(SystemObject *self) {
    sw_fuzzy_destroy(self->system);
    Py_DECREF(self->names);
    Py_TYPE(self)->tp_free(self);
}

/* `columns` holds the inputs and then the outputs. */
static sw_status run(const sw_fuzzy_system *system, double **columns, size_t rows, int defuzzifier,
                     void *scratch) {
    const sw_fuzzy_model *model = sw_fuzzy_model_of(system);
    const double *const *inputs = (const double *const *)columns;
    double **outputs = columns + model->input_count;
    if (rows == 1 && model->number_count + model->conclusion_count <= SMALL_MODEL) {
        return sw_fuzzy_evaluate_columns(system, inputs, outputs, rows, defuzzifier, scratch, NULL);
    }
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_status status =
        sw_fuzzy_evaluate_columns(system, inputs, outputs, rows, defuzzifier, scratch, &call.interrupt);
    sw_py_acquire_gil(&call);
    return status;
}

static PyObject *call_with(SystemObject *self, PyObject *given, int defuzzifier, double *values,
                           double **columns, void *scratch) {
    size_t count = (size_t)PyTuple_GET_SIZE(self->names),
           inputs = sw_fuzzy_model_of(self->system)->input_count;
    for (size_t i = 0; i < count; i++) {
        columns[i] = &values[i];
    }
    for (size_t i = 0; i < inputs; i++) {
        PyObject *value = PyDict_GetItemWithError(given, PyTuple_GET_ITEM(self->names, i));
        if (value == NULL || !(PyFloat_Check(value) || PyLong_CheckExact(value))) {
            return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
        }
        values[i] = PyFloat_AsDouble(value);
        if (values[i] == -1 && PyErr_Occurred()) {
            PyErr_Clear();
            Py_RETURN_NONE;
        }
    }
    sw_status status = run(self->system, columns, 1, defuzzifier, scratch);
    for (size_t i = inputs; status == SW_OK && i < count; i++) {
        if (isnan(values[i])) {
            Py_RETURN_NONE; /* Python looks for the cause */
        }
    }
    PyObject *result = status == SW_OK ? PyDict_New() : sw_py_raise(status);
    for (size_t i = inputs; result != NULL && i < count; i++) {
        PyObject *value = PyFloat_FromDouble(values[i]);
        if (value == NULL || PyDict_SetItem(result, PyTuple_GET_ITEM(self->names, i), value) < 0) {
            Py_CLEAR(result);
        }
        Py_XDECREF(value);
    }
    return result;
}

static PyObject *system_call(SystemObject *self, PyObject *const *arguments, Py_ssize_t argument_count) {
    if (argument_count != 2 || !PyDict_CheckExact(arguments[0])) {
        Py_RETURN_NONE;
    }
    long defuzzifier = PyLong_AsLong(arguments[1]);
    if (defuzzifier == -1 && PyErr_Occurred()) {
        return NULL;
    }
    size_t count = (size_t)PyTuple_GET_SIZE(self->names);
    size_t size = 2 * count * sizeof(double) + sw_fuzzy_scratch_size(self->system);
    union {
        double numbers[STACK_DOUBLES];
        unsigned char bytes[STACK_DOUBLES * sizeof(double)];
    } stack;
    double *space = size <= sizeof stack ? stack.numbers : sw_allocate(size, 1);
    if (space == NULL) {
        return PyErr_NoMemory();
    }
    PyObject *result =
        call_with(self, arguments[0], (int)defuzzifier, space, (double **)(space + count), space + 2 * count);
    sw_free(space == stack.numbers ? NULL : space);
    return result;
}

static PyObject *system_evaluate(SystemObject *self, PyObject *arguments) {
    PyObject *arrays;
    int defuzzifier;
    if (!PyArg_ParseTuple(arguments, "O!i", &PyTuple_Type, &arrays, &defuzzifier)) {
        return NULL;
    }
    size_t count = (size_t)PyTuple_GET_SIZE(self->names),
           inputs = sw_fuzzy_model_of(self->system)->input_count;
    double **columns = (double **)sw_allocate(count, sizeof *columns);
    void *scratch = sw_allocate(sw_fuzzy_scratch_size(self->system), 1);
    sw_status status = columns == NULL || scratch == NULL          ? SW_NO_MEMORY
                       : (size_t)PyTuple_GET_SIZE(arrays) != count ? SW_INVALID
                                                                   : SW_OK;
    npy_intp rows = -1;
    for (size_t i = 0; status == SW_OK && i < count; i++) {
        columns[i] = (i < inputs ? sw_py_array : sw_py_output_array)(PyTuple_GET_ITEM(arrays, i), NPY_DOUBLE,
                                                                     1, &rows);
        status = columns[i] == NULL ? SW_INVALID : SW_OK;
    }
    if (status == SW_OK) {
        status = run(self->system, columns, (size_t)rows, defuzzifier, scratch);
    }
    sw_free((void *)columns);
    sw_free(scratch);
    return status == SW_OK ? Py_NewRef(Py_None) : sw_py_raise(status);
}

static PyObject *system_trace(SystemObject *self, PyObject *arguments) {
    PyObject *arrays[5];
    Py_ssize_t output;
    if (!PyArg_ParseTuple(arguments, "OOOnOO", &arrays[0], &arrays[1], &arrays[2], &output, &arrays[3],
                          &arrays[4])) {
        return NULL;
    }
    const sw_fuzzy_model *model = sw_fuzzy_model_of(self->system);
    npy_intp lengths[] = {(npy_intp)model->input_count, (npy_intp)model->term_count,
                          (npy_intp)model->rule_count, -1};
    const double *inputs = sw_py_array(arrays[0], NPY_DOUBLE, 1, &lengths[0]);
    double *degrees = inputs ? sw_py_output_array(arrays[1], NPY_DOUBLE, 1, &lengths[1]) : NULL;
    double *strengths = degrees ? sw_py_output_array(arrays[2], NPY_DOUBLE, 1, &lengths[2]) : NULL;
    const double *places = strengths ? sw_py_array(arrays[3], NPY_DOUBLE, 1, &lengths[3]) : NULL;
    double *heights = places ? sw_py_output_array(arrays[4], NPY_DOUBLE, 1, &lengths[3]) : NULL;
    if (heights == NULL || (size_t)output >= model->output_count) {
        return sw_py_raise(SW_INVALID);
    }
    void *scratch = sw_allocate(sw_fuzzy_scratch_size(self->system), 1);
    if (scratch == NULL) {
        return PyErr_NoMemory();
    }
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_fuzzy_trace(self->system, inputs, degrees, strengths, scratch);
    sw_status status = sw_fuzzy_trace_outline(self->system, (size_t)output, places, heights,
                                              (size_t)lengths[3], scratch, &call.interrupt);
    sw_py_acquire_gil(&call);
    sw_free(scratch);
    return status == SW_OK ? Py_NewRef(Py_None) : sw_py_raise(status);
}

static PyMethodDef system_methods[] = {
    {"call", SW_PY_METHOD(system_call), METH_FASTCALL, "The outputs for a dict of numbers, else None."},
    {"evaluate", SW_PY_METHOD(system_evaluate), METH_VARARGS,
     "Fill the output columns from the input columns."},
    {"trace", SW_PY_METHOD(system_trace), METH_VARARGS, "Fill degrees, strengths and one output's outline."},
    {NULL, NULL, 0, NULL},
};

static PyTypeObject system_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "swarmai._core.FuzzySystem",
    .tp_doc = "A compiled fuzzy system.",
    .tp_basicsize = sizeof(SystemObject),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = system_new,
    .tp_dealloc = (destructor)system_dealloc,
    .tp_methods = system_methods,
};

const sw_fuzzy_system *sw_py_fuzzy_system(PyObject *object) {
    if (!Py_IS_TYPE(object, &system_type)) {
        PyErr_SetString(PyExc_TypeError, "expected a compiled fuzzy system");
        return NULL;
    }
    return ((SystemObject *)object)->system;
}

static PyObject *fuzzy_membership(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *row, *number_array, *value_array;
    sw_fuzzy_term term;
    if (!PyArg_ParseTuple(arguments, "OOO", &row, &number_array, &value_array) || !read_term(row, &term)) {
        return NULL;
    }
    npy_intp number_count = -1, count = -1;
    const double *numbers = sw_py_array(number_array, NPY_DOUBLE, 1, &number_count);
    double *values = numbers ? sw_py_output_array(value_array, NPY_DOUBLE, 1, &count) : NULL;
    if (values == NULL || !sw_fuzzy_term_is_valid(&term, (size_t)number_count)) {
        return sw_py_raise(SW_INVALID);
    }
    for (npy_intp i = 0; i < count; i++) {
        if (i % 65536 == 65535 && PyErr_CheckSignals() < 0) {
            return NULL;
        }
        values[i] = isnan(values[i]) ? values[i] : sw_fuzzy_membership(&term, numbers, values[i]);
    }
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
    {"fuzzy_membership", fuzzy_membership, METH_VARARGS, "Replace each value by its membership in a term."},
    {NULL, NULL, 0, NULL},
};

static PyObject *enumerators(void) {
#define ENTRY(name) {#name, SW_FUZZY_##name},
    static const struct {
        const char *name;
        long value;
    } entries[] = {SW_FUZZY_OPERATORS(ENTRY) SW_FUZZY_SHAPES(ENTRY) SW_FUZZY_DEFUZZIFIERS(ENTRY)
                       SW_FUZZY_ACTIONS(ENTRY)};
#undef ENTRY
    PyObject *codes = PyDict_New();
    for (size_t i = 0; codes != NULL && i < sizeof entries / sizeof entries[0]; i++) {
        PyObject *value = PyLong_FromLong(entries[i].value);
        if (value == NULL || PyDict_SetItemString(codes, entries[i].name, value) < 0) {
            Py_CLEAR(codes);
        }
        Py_XDECREF(value);
    }
    return codes;
}

int sw_py_add_fuzzy(PyObject *module) {
    PyObject *codes = enumerators();
    bool added = codes != NULL && PyModule_AddObjectRef(module, "FUZZY_CODES", codes) == 0 &&
                 PyModule_AddType(module, &system_type) == 0 && PyModule_AddFunctions(module, functions) == 0;
    Py_XDECREF(codes);
    return added ? 0 : -1;
}
