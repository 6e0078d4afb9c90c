/* The extension module swarmai._core. */
#define SW_IMPORTS_NUMPY
#include "python/binding.h"

#include "base/dispatch.h"
#include "base/memory.h"
#include "base/random.h"

static PyObject *simd(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    return PyUnicode_FromString(sw_dispatch_avx2() ? "avx2" : "baseline");
}

static PyObject *random_words(PyObject *Py_UNUSED(module), PyObject *arguments) {
    unsigned long long seed;
    const char *name;
    Py_ssize_t name_size, count;
    if (!PyArg_ParseTuple(arguments, "Ks#n", &seed, &name, &name_size, &count)) {
        return NULL;
    }
    PyObject *result = PyArray_SimpleNew(1, (npy_intp[]){count}, NPY_UINT64);
    if (result != NULL) {
        uint64_t *words = PyArray_DATA((PyArrayObject *)result);
        sw_random random = sw_random_stream(seed, sw_hash_bytes(0, name, (size_t)name_size));
        for (Py_ssize_t i = 0; i < count; i++) {
            words[i] = sw_random_word(&random);
        }
    }
    return result;
}

static PyMethodDef functions[] = {
    {"simd", simd, METH_NOARGS, "simd()\n--\n\nThe kernels in use: \"avx2\" or \"baseline\"."},
    {"random_words", random_words, METH_VARARGS, "The first words of the stream with this seed and name."},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, .m_name = "swarmai._core", .m_doc = "The C core of swarmai. Private.",
    .m_size = -1,          .m_methods = functions,
};

static int (*const parts[])(PyObject *) = {
    sw_py_add_calls, sw_py_add_grid,  sw_py_add_paths,      sw_py_add_diffusion, sw_py_add_flock,
    sw_py_add_fuzzy, sw_py_add_match, sw_py_add_controller, sw_py_add_learning,  sw_py_add_vocabulary,
};

static bool select_kernels(void) {
    const char *choice = getenv("SWARMAI_SIMD");
    bool baseline = choice != NULL && strcmp(choice, "baseline") == 0;
    if (choice != NULL && !baseline && choice[0] != '\0' && strcmp(choice, "avx2") != 0) {
        PyErr_Format(PyExc_ValueError, "SWARMAI_SIMD is \"%s\"; use \"baseline\" or \"avx2\"", choice);
        return false;
    }
    sw_dispatch_select(!baseline);
    return true;
}

PyMODINIT_FUNC PyInit__core(void) { /* NOLINT(bugprone-reserved-identifier): Python fixes the name */
    if (PyArray_ImportNumPyAPI() < 0 || !select_kernels()) {
        return NULL;
    }
    /* Python's raw allocator needs no GIL, and lets tracemalloc see the core's memory. */
    sw_set_allocator(PyMem_RawCalloc, PyMem_RawFree);
    PyObject *module = PyModule_Create(&definition);
    for (size_t i = 0; module != NULL && i < sizeof parts / sizeof parts[0]; i++) {
        if (parts[i](module) < 0) {
            Py_CLEAR(module);
        }
    }
    return module;
}
