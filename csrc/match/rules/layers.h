/* Layers: arrays over the map that rules keep, and that the diffusion kernel may spread. */
#pragma once

#include "match/world/state.h"

sw_status sw_layers_create(sw_match *match);

/* The index of the layer with this name, or -1. */
int32_t sw_layer_called(const sw_match *match, uint64_t name);

/* Phases. A layer is recorded as a drawing: at once if it keeps still, and otherwise a few times a second. */
void sw_spread_layers(sw_match *match);
void sw_record_layers(sw_match *match);
