/* Copies of a match's state and recording. The recording leaves the core in pieces, which copies share. */
#include "python/match.h"

#include "match/world/blocks.h"

static bool claim(sw_py_match *self) {
    if (!sw_py_match_is_ready(self)) {
        return false;
    }
    if (self->match->mid_tick) {
        PyErr_SetString(PyExc_RuntimeError,
                        "your function failed inside this match's last tick; step to finish that first");
        return false;
    }
    return sw_py_claim(&self->busy, "match");
}

static unsigned char *data_of(PyObject *bytes) {
    return (unsigned char *)PyBytes_AS_STRING(bytes);
}

static PyObject *new_piece(const sw_recording *recording) {
    PyObject *piece = PyTuple_New(SW_LOG_COUNT);
    for (int i = 0; piece != NULL && i < SW_LOG_COUNT; i++) {
        PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)recording->logs[i].size);
        if (bytes == NULL) {
            Py_CLEAR(piece);
        } else {
            PyTuple_SET_ITEM(piece, i, bytes);
        }
    }
    return piece;
}

static sw_status fill_piece(const sw_recording *recording, PyObject *piece, const sw_interrupt *interrupt) {
    for (int i = 0; i < SW_LOG_COUNT; i++) {
        const sw_log *log = &recording->logs[i];
        SW_TRY(sw_block_copy(data_of(PyTuple_GET_ITEM(piece, i)), log->bytes, log->size, interrupt));
    }
    return SW_OK;
}

/* Moves what the core has logged into one more piece, and returns them all. A failure moves nothing. */
static PyObject *all_pieces(sw_py_match *self) {
    if (self->recording.incomplete) {
        return sw_py_raise(SW_NO_MEMORY);
    }
    if (self->recording.logs[SW_LOG_POSITIONS].bytes != NULL) {
        PyObject *piece = new_piece(&self->recording);
        if (piece == NULL) {
            return NULL;
        }
        sw_py_call call;
        sw_py_release_gil(&call);
        sw_status status = fill_piece(&self->recording, piece, &call.interrupt);
        sw_py_acquire_gil(&call);
        bool moved = status == SW_OK && PyList_Append(self->pieces, piece) == 0;
        Py_DECREF(piece);
        if (!moved) {
            return NULL;
        }
        sw_recording_clear(&self->recording);
    }
    return PyList_AsTuple(self->pieces);
}

PyObject *sw_py_match_logs(sw_py_match *self, PyObject *Py_UNUSED(arguments)) {
    if (!claim(self)) {
        return NULL;
    }
    PyObject *pieces = all_pieces(self);
    self->busy = false;
    return pieces;
}

static PyObject *new_state(const sw_match *match) {
    PyObject *state = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)sw_match_snapshot_size(match));
    if (state == NULL) {
        return NULL;
    }
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_status status = sw_match_save(match, data_of(state), &call.interrupt);
    sw_py_acquire_gil(&call);
    if (status != SW_OK) {
        Py_CLEAR(state);
    }
    return state;
}

PyObject *sw_py_match_save(sw_py_match *self, PyObject *Py_UNUSED(arguments)) {
    if (!claim(self)) {
        return NULL;
    }
    PyObject *state = new_state(self->match);
    PyObject *pieces = state == NULL ? NULL : all_pieces(self);
    self->busy = false;
    return Py_BuildValue("NN", state, pieces);
}

/* False unless every piece has the form of those that new_piece makes. */
static bool measure(PyObject *pieces, uint64_t *size) {
    *size = 0;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(pieces); i++) {
        PyObject *piece = PyTuple_GET_ITEM(pieces, i);
        if (!PyTuple_CheckExact(piece) || PyTuple_GET_SIZE(piece) != SW_LOG_COUNT) {
            return false;
        }
        for (int log = 0; log < SW_LOG_COUNT; log++) {
            if (!PyBytes_CheckExact(PyTuple_GET_ITEM(piece, log))) {
                return false;
            }
            *size += (uint64_t)PyBytes_GET_SIZE(PyTuple_GET_ITEM(piece, log));
        }
    }
    return true;
}

/* Takes on the pieces of a recording, and `state` or, if that is NULL, the state of `other`. */
static sw_status take_on(sw_py_match *self, PyObject *pieces, const sw_match *other, PyObject *state) {
    uint64_t written;
    if (!PyTuple_CheckExact(pieces) || !measure(pieces, &written)) {
        return SW_INVALID;
    }
    PyObject *list = PySequence_List(pieces);
    if (list == NULL) {
        return SW_NO_MEMORY;
    }
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_status status =
        state == NULL ? sw_match_copy(self->match, other, &call.interrupt)
                      : sw_match_load(self->match, data_of(state), PyBytes_GET_SIZE(state), &call.interrupt);
    sw_py_acquire_gil(&call);
    if (status == SW_OK) {
        sw_recording_clear(&self->recording);
        self->recording.written = written;
        Py_SETREF(self->pieces, Py_NewRef(list));
    }
    Py_DECREF(list);
    return status;
}

PyObject *sw_py_match_copy_from(sw_py_match *self, PyObject *arguments) {
    sw_py_match *other;
    if (!PyArg_ParseTuple(arguments, "O!", &sw_py_match_type, &other) || !claim(other)) {
        return NULL;
    }
    PyObject *pieces = all_pieces(other), *result = NULL;
    if (pieces != NULL && sw_py_claim(&self->busy, "match")) {
        result = sw_py_match_result(take_on(self, pieces, other->match, NULL));
        self->busy = false;
    }
    other->busy = false;
    Py_XDECREF(pieces);
    return result;
}

PyObject *sw_py_match_load(sw_py_match *self, PyObject *arguments) {
    PyObject *state, *pieces;
    if (!PyArg_ParseTuple(arguments, "OO", &state, &pieces) || !claim(self)) {
        return NULL;
    }
    sw_status status = PyBytes_CheckExact(state) ? take_on(self, pieces, NULL, state) : SW_INVALID;
    self->busy = false;
    if (status == SW_INVALID) {
        PyErr_SetString(PyExc_ValueError,
                        "this pickled match is damaged, or from another version of swarmai");
    }
    return sw_py_match_result(status);
}
