#include "match/world/parameters.h"

#include <string.h>

const sw_parameter sw_unit_parameters[] = {
#define X(field, key, kind, ...) {key, offsetof(sw_unit, field), SW_##kind, __VA_ARGS__},
    SW_UNIT_PARAMETERS(X)
#undef X
        {0},
};

int32_t sw_ticks_from_seconds(double seconds) {
    int32_t ticks = (int32_t)(seconds * SW_TICKS_PER_SECOND + 0.5); /* NOLINT(bugprone-incorrect-roundings) */
    return ticks == 0 && seconds > 0 ? 1 : ticks;
}

size_t sw_parameter_count(const sw_parameter *table) {
    size_t count = 0;
    while (table != NULL && table[count].key != NULL) {
        count++;
    }
    return count;
}

void sw_store_parameter(const sw_parameter *row, double value, void *fields) {
    float real = (float)value;
    int32_t whole = row->kind == SW_TICKS ? sw_ticks_from_seconds(value) : (int32_t)value;
    memcpy((unsigned char *)fields + row->offset, row->kind == SW_REAL ? (void *)&real : &whole,
           SW_PARAMETER_SIZE);
}

sw_status sw_store_parameters(const sw_parameter *table, const double *values, void *fields) {
    for (size_t i = 0, count = sw_parameter_count(table); i < count; i++) {
        if (!(values[i] >= table[i].min && values[i] <= table[i].max)) {
            return SW_INVALID;
        }
        sw_store_parameter(&table[i], values[i], fields);
    }
    return SW_OK;
}
