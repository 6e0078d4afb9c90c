/* Scent that comes from outside a field. */
#include "diffusion/kernels.h"

#include <float.h>
#include <math.h>

void sw_field_spread(sw_field *field, double *values) {
    const sw_grid *grid = field->grid;
    const int32_t width = grid->width, *restrict columns = field->column_slot + 1;
    const float lift = 1 << SW_FLOAT32_LIFT;
    for (ptrdiff_t y = 0; y < grid->height; y++) {
        const uint8_t *terrain = grid->terrain + sw_grid_cell(grid, 0, (int32_t)y);
        int32_t *restrict words = field->now.words + (y + 1) * field->pitch;
        for (int32_t x = 0; x < width; x++) {
            double value = values[y * width + x];
            bool counts = (terrain[x] & SW_PASSABLE) & (fabs(value) >= FLT_MIN);
            words[columns[x]] = (int32_t)sw_float_bits((float)(counts ? value : 0) * lift);
        }
    }
    field->span_is_kept = false;
    field->until_survey = 1; /* one iteration is not worth a survey */
    sw_field_step(field, 1, NULL);
    for (ptrdiff_t y = 0; y < grid->height; y++) {
        const int32_t *restrict words = field->now.words + (y + 1) * field->pitch;
        for (int32_t x = 0; x < width; x++) {
            values[y * width + x] = sw_float_from_bits((uint32_t)words[columns[x]]) * (1 / lift);
        }
    }
}

/* As a double, in which what is too faint for one adds nothing to any amount. */
static double scent_at(const sw_field *field, int32_t y, int32_t slot) {
    sw_wide_scent scent = sw_field_scent(field, y, slot);
    float fraction = sw_float_from_bits((scent.word - sw_base_bits(scent.level)) | sw_float_bits(1));
    return scent.level < SW_LEVEL_OF_ONE - 1000 ? 0 : ldexp(fraction, scent.level - SW_LEVEL_OF_ONE);
}

sw_status sw_field_add(sw_field *field, const int32_t *cells, int32_t count, const float *amounts,
                       int amount_stride, const sw_interrupt *interrupt) {
    SW_TRY(sw_field_map_memory(field, interrupt));
    if (field->tiled) {
        field->kernels->untile(field);
    } else if (!field->wide && field->precision == SW_PRECISION_AUTO) {
        field->kernels->widen(field);
    }
    field->span_is_kept = false;
    field->until_survey = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        if (fabsf(amounts[i * amount_stride]) < FLT_MIN) {
            continue;
        }
        int32_t slot = sw_field_slot(field, cells[i]);
        double sum = scent_at(field, sw_grid_y(field->grid, cells[i]), slot) + amounts[i * amount_stride];
        uint32_t bits = sw_float_bits((float)fmax(fmin(sum, SW_FIELD_MAX_STRENGTH), -SW_FIELD_MAX_STRENGTH));
        int32_t level = sw_level(bits, SW_LEVEL_BIAS);
        field->now.words[slot] =
            level == 0 ? 0 : (int32_t)(bits - (field->wide ? 0 : sw_base_bits(field->base)));
        if (field->wide) {
            field->now.levels[slot] = level;
        }
    }
    return SW_OK;
}
