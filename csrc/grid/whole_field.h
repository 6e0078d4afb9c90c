/* A whole distance field in one go. */
#pragma once

#include "grid/search.h"

/* Writes the same bits as sw_distance_begin and sw_distance_fill, but leaves no field in the workspace to ask
 * about, and may allocate. Over terrain costs that frees it to work in a faster order. */
sw_status sw_whole_field(sw_search *search, const int32_t *goals, int32_t count, bool diagonal,
                         double *costs);
