/* _core.Flock. Its `nearest` and `within` let tests reach the searches that a match uses. */
#include "python/binding.h"

#include "base/elementary.h"
#include "python/grid.h"
#include "steering/flock.h"

typedef struct flock_object {
    PyObject_HEAD
    sw_flock flock;
    PyObject *grid; /* which owns the flock's terrain, or None */
    npy_intp count;
    bool busy;   /* a call is changing the snapshot */
    int workers; /* calls that are changing it together */
} flock_object;

static PyObject *flock_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    static char *names[] = {"positions",
                            "velocities",
                            "order",
                            "steps",
                            "size",
                            "wrap",
                            "radius",
                            "separation_radius",
                            "cohesion",
                            "separation",
                            "alignment",
                            "min_speed",
                            "max_speed",
                            "max_neighbors",
                            "grid",
                            "model",
                            "alignment_radius",
                            "cohesion_radius",
                            "view_angle",
                            "noise",
                            "max_turn",
                            "seed",
                            NULL};
    PyObject *position_array, *velocity_array, *order_array, *grid;
    unsigned long long steps, seed;
    int wrap, cap, model;
    double view_angle;
    sw_flock_settings settings = {0};
    sw_flocking_rules *rules = &settings.rules;
    if (!PyArg_ParseTupleAndKeywords(
            arguments, keywords, "OOOK(ff)pfffffffiOiffdffK", names, &position_array, &velocity_array,
            &order_array, &steps, &settings.width, &settings.height, &wrap, &rules->radius,
            &rules->separation_radius, &rules->cohesion, &rules->separation, &rules->alignment,
            &settings.min_speed, &settings.max_speed, &cap, &grid, &model, &rules->alignment_radius,
            &rules->cohesion_radius, &view_angle, &settings.noise, &settings.max_turn, &seed)) {
        return NULL;
    }
    if (grid != Py_None && (settings.grid = sw_py_grid(grid)) == NULL) {
        return NULL;
    }
    settings.wrap = wrap;
    settings.seed = seed;
    rules->max_neighbors = cap;
    rules->model = model == SW_VICSEK || model == SW_COUZIN ? (sw_flock_model)model : SW_REYNOLDS;
    rules->view_cosine = view_angle < 2 * SW_PI ? (float)sw_cos(view_angle / 2) : -1;
    rules->by_zones = rules->model != SW_REYNOLDS || rules->view_cosine > -1 ||
                      rules->alignment_radius != rules->radius || rules->cohesion_radius != rules->radius;
    npy_intp shape[] = {-1, 2};
    const float *positions, *velocities;
    const int32_t *order = NULL;
    if ((positions = sw_py_array(position_array, NPY_FLOAT32, 2, shape)) == NULL ||
        (velocities = sw_py_array(velocity_array, NPY_FLOAT32, 2, shape)) == NULL ||
        (order_array != Py_None && (order = sw_py_array(order_array, NPY_INT32, 1, shape)) == NULL)) {
        return NULL;
    }
    flock_object *self = shape[0] > INT32_MAX ? NULL : (flock_object *)type->tp_alloc(type, 0);
    if (self == NULL) {
        return sw_py_raise(SW_OVER_LIMIT);
    }
    self->grid = Py_NewRef(grid);
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_status status = sw_flock_init(&self->flock, &settings, (int32_t)shape[0], positions, velocities, order,
                                     &call.interrupt);
    sw_py_acquire_gil(&call);
    if (status != SW_OK) {
        Py_DECREF(self);
        return sw_py_raise(status);
    }
    self->count = shape[0];
    self->flock.steps = steps;
    return (PyObject *)self;
}

static void flock_dealloc(PyObject *self) {
    sw_flock_release(&((flock_object *)self)->flock);
    Py_XDECREF(((flock_object *)self)->grid);
    Py_TYPE(self)->tp_free(self);
}

static bool parse_forces(const flock_object *self, PyObject *array, sw_forces *forces) {
    *forces = (sw_forces){NULL, false};
    if (array == Py_None) {
        return true;
    }
    forces->shared = PyArray_Check(array) && PyArray_SIZE((PyArrayObject *)array) == 2;
    forces->pairs = sw_py_array(array, NPY_FLOAT32, 2, (npy_intp[]){forces->shared ? 1 : self->count, 2});
    return forces->pairs != NULL;
}

static bool can_read(const flock_object *self) {
    bool busy = self->busy || self->workers > 0;
    return sw_py_claim(&busy, "flock");
}

static bool claim(flock_object *self) {
    return can_read(self) && sw_py_claim(&self->busy, "flock");
}

static PyObject *flock_step(flock_object *self, PyObject *arguments) {
    long long steps;
    PyObject *force_array;
    sw_forces forces;
    if (!PyArg_ParseTuple(arguments, "LO", &steps, &force_array) ||
        !parse_forces(self, force_array, &forces) || !claim(self)) {
        return NULL;
    }
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_status status = sw_flock_step(&self->flock, steps, forces, &call.interrupt);
    sw_py_acquire_gil(&call);
    self->busy = false;
    return status == SW_OK ? Py_NewRef(Py_None) : sw_py_raise(status);
}

static PyObject *flock_plan(flock_object *self, PyObject *arguments) {
    long long steps;
    int parts;
    if (!PyArg_ParseTuple(arguments, "Li", &steps, &parts) || !can_read(self)) {
        return NULL;
    }
    sw_status status = sw_flock_plan(&self->flock, steps, parts);
    return status == SW_OK ? Py_NewRef(Py_None) : sw_py_raise(status);
}

static PyObject *flock_work(flock_object *self, PyObject *force_array) {
    sw_forces forces;
    bool busy = self->busy;
    if (!parse_forces(self, force_array, &forces) || !sw_py_claim(&busy, "flock")) {
        return NULL;
    }
    self->workers++;
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_status status = sw_flock_work(&self->flock, forces, &call.interrupt);
    sw_py_acquire_gil(&call);
    self->workers--;
    return status == SW_OK ? Py_NewRef(Py_None) : sw_py_raise(status);
}

/* Allocating can run other threads, so these look whether the flock is free only afterwards. */
static PyObject *read_pairs(const flock_object *self, void (*write)(const sw_flock *, float *)) {
    PyObject *array = PyArray_ZEROS(2, ((npy_intp[]){self->count, 2}), NPY_FLOAT32, 0);
    if (array == NULL || !can_read(self)) {
        Py_XDECREF(array);
        return NULL;
    }
    write(&self->flock, PyArray_DATA((PyArrayObject *)array));
    return array;
}

static PyObject *flock_order(flock_object *self, PyObject *Py_UNUSED(arguments)) {
    PyObject *array = PyArray_SimpleNew(1, (npy_intp[]){self->count}, NPY_INT32);
    if (array == NULL || !can_read(self)) {
        Py_XDECREF(array);
        return NULL;
    }
    sw_flock_order(&self->flock, PyArray_DATA((PyArrayObject *)array));
    return array;
}

static PyObject *flock_positions(flock_object *self, PyObject *Py_UNUSED(arguments)) {
    return read_pairs(self, sw_flock_positions);
}

static PyObject *flock_velocities(flock_object *self, PyObject *Py_UNUSED(arguments)) {
    return read_pairs(self, sw_flock_velocities);
}

static PyObject *flock_steps(flock_object *self, PyObject *Py_UNUSED(arguments)) {
    return can_read(self) ? PyLong_FromUnsignedLongLong(self->flock.steps) : NULL;
}

static PyObject *flock_nearest(flock_object *self, PyObject *arguments) {
    float x, y, squared;
    if (!PyArg_ParseTuple(arguments, "fff", &x, &y, &squared) || !can_read(self)) {
        return NULL;
    }
    int32_t id = sw_neighbors_nearest(self->flock.neighbors, x, y, &squared);
    return Py_BuildValue("id", (int)id, (double)squared);
}

static PyObject *flock_within(flock_object *self, PyObject *arguments) {
    float x, y, radius, *squared;
    int32_t *ids;
    PyObject *id_array, *squared_array;
    npy_intp room[] = {self->count + 8};
    if (!PyArg_ParseTuple(arguments, "fffOO", &x, &y, &radius, &id_array, &squared_array) ||
        (ids = sw_py_output_array(id_array, NPY_INT32, 1, room)) == NULL ||
        (squared = sw_py_output_array(squared_array, NPY_FLOAT32, 1, room)) == NULL || !can_read(self)) {
        return NULL;
    }
    return PyLong_FromLong(sw_neighbors_within(self->flock.neighbors, x, y, radius, ids, squared));
}

static PyMethodDef methods[] = {
    {"step", SW_PY_METHOD(flock_step), METH_VARARGS, "Take whole steps on this thread."},
    {"plan", SW_PY_METHOD(flock_plan), METH_VARARGS, "Set up steps, each in this many parts, for `work`."},
    {"work", SW_PY_METHOD(flock_work), METH_O,
     "Take the planned steps, with any other threads that call this."},
    {"positions", SW_PY_METHOD(flock_positions), METH_NOARGS, "A new array, by id."},
    {"velocities", SW_PY_METHOD(flock_velocities), METH_NOARGS, "A new array, by id."},
    {"order", SW_PY_METHOD(flock_order), METH_NOARGS, "The ids, in the order in which they are held."},
    {"steps", SW_PY_METHOD(flock_steps), METH_NOARGS, "The number of steps taken."},
    {"nearest", SW_PY_METHOD(flock_nearest), METH_VARARGS, "sw_neighbors_nearest on the flock's index."},
    {"within", SW_PY_METHOD(flock_within), METH_VARARGS, "sw_neighbors_within on the flock's index."},
    {NULL, NULL, 0, NULL},
};

static PyTypeObject flock_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "swarmai._core.Flock",
    .tp_basicsize = sizeof(flock_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = flock_new,
    .tp_dealloc = flock_dealloc,
    .tp_methods = methods,
};

int sw_py_add_flock(PyObject *module) {
    return PyModule_AddType(module, &flock_type);
}
