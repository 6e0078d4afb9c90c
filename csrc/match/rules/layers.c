#include "match/rules/layers.h"

#include "match/record/recording.h"
#include "match/rules/world.h"
#include "match/world/resources.h"

#include <float.h>

/* Ticks between the records of a layer that spreads or decays. */
#define RECORD_INTERVAL 6
/* A record leaves out what is fainter than this share of the layer's greatest value. */
#define FAINT 1e-4

sw_status sw_layers_create(sw_match *match) {
    for (int32_t i = 0; i < match->scenario->layer_count; i++) {
        const sw_layer *layer = &match->scenario->layers[i];
        if (layer->rate > 0 || layer->decay > 0) {
            sw_field_settings settings = {layer->rate, layer->decay, SW_PRECISION_FLOAT32};
            sw_status status =
                sw_field_create(match->grid, settings, match->caller_interrupt, &match->spreaders[i]);
            SW_TRY(sw_own_field(match, status, &match->spreaders[i], NULL));
        }
    }
    return SW_OK;
}

int32_t sw_layer_called(const sw_match *match, uint64_t name) {
    int32_t index = match->scenario->layer_count - 1;
    while (index >= 0 && match->scenario->layers[index].name != name) {
        index--;
    }
    return index;
}

void sw_spread_layers(sw_match *match) {
    for (int32_t i = 0; sw_has_rules(match) && i < match->scenario->layer_count; i++) {
        if (match->spreaders[i] != NULL && match->now->tick > 0) {
            sw_field_spread(match->spreaders[i], match->layers + i * sw_map_area(match));
        }
    }
}

static void record_layer(sw_match *match, int32_t index) {
    const double *values = match->layers + index * sw_map_area(match);
    double least = FLT_MIN;
    for (size_t i = 0; match->spreaders[index] != NULL && i < sw_map_area(match); i++) {
        least = fmax(least, FAINT * fabs(values[i]));
    }
    int32_t author = match->squad_count + 1 + index;
    sw_record_erase(match, author);
    for (int32_t y = 0; y < match->grid->height; y++) {
        for (int32_t x = 0; x < match->grid->width; x++, values++) {
            if (fabs(*values) >= least) {
                sw_record_field(match, author, &(int32_t){sw_grid_cell(match->grid, x, y)},
                                &(float){(float)*values}, 1);
            }
        }
    }
}

void sw_record_layers(sw_match *match) {
    for (int32_t i = 0; sw_has_rules(match) && i < match->scenario->layer_count; i++) {
        bool is_due = match->spreaders[i] == NULL
                          ? match->rules->changed_layers >> i & 1
                          : match->now->tick % RECORD_INTERVAL == 1 || match->now->outcome != SW_PLAYING;
        if (is_due && sw_is_recording(match)) {
            record_layer(match, i);
        }
        match->rules->changed_layers &= ~(1U << i);
    }
}
