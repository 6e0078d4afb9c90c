#include "match/parameters.h"

const sw_parameter sw_parameters[SW_PARAMETER_COUNT] = {
#define X(field, key, kind, initial, least, most, meaning) {key, #kind, initial, least, most, meaning},
    SW_PARAMETERS(X)
#undef X
};

int32_t sw_ticks_from_seconds(double seconds) {
    int32_t ticks = (int32_t)(seconds * SW_TICKS_PER_SECOND + 0.5); /* NOLINT(bugprone-incorrect-roundings) */
    return ticks == 0 && seconds > 0 ? 1 : ticks;
}

#define FROM_REAL(value) (float)(value)
#define FROM_WHOLE(value) (int32_t)(value)
#define FROM_SHAPE(value) (int32_t)(value)
#define FROM_TICKS(value) sw_ticks_from_seconds(value)

sw_status sw_unit_from_values(const double *values, sw_unit *unit) {
    for (int i = 0; i < SW_PARAMETER_COUNT; i++) {
        if (!(values[i] >= sw_parameters[i].least && values[i] <= sw_parameters[i].most)) {
            return SW_INVALID;
        }
    }
#define X(field, key, kind, ...) unit->field = FROM_##kind(values[SW_PARAMETER_##field]);
    SW_PARAMETERS(X)
#undef X
    return SW_OK;
}
