#include "match/world/resources.h"

#include "base/memory.h"

struct sw_resource {
    sw_resource *earlier;
    void *object;
    void (*destroy)(void *object);
    sw_renewal renew; /* or NULL */
};

void *sw_own(sw_match *match, void *object, void (*destroy)(void *object)) {
    sw_resource *resource = object == NULL ? NULL : sw_allocate(1, sizeof *resource);
    if (resource == NULL) {
        destroy(object);
        match->out_of_memory = true;
        return NULL;
    }
    *resource = (sw_resource){match->resources, object, destroy, NULL};
    match->resources = resource;
    return object;
}

void *sw_follow_terrain(sw_match *match, void *object, sw_renewal renew) {
    if (object != NULL) {
        match->resources->renew = renew;
    }
    return object;
}

sw_status sw_renew_resources(const sw_match *match) {
    for (const sw_resource *one = match->resources; one != NULL; one = one->earlier) {
        SW_TRY(one->renew == NULL ? SW_OK : one->renew(one->object));
    }
    return SW_OK;
}

void *sw_new_array(sw_match *match, size_t count, size_t size) {
    return sw_own(match, sw_allocate(count, size), sw_free);
}

static void destroy_search(void *search) {
    sw_search_destroy(search);
}

static sw_status renew_search(void *search) {
    return sw_search_renew(search);
}

sw_search *sw_new_search(sw_match *match, const sw_grid *grid) {
    sw_search *search;
    if (sw_search_create(grid, &search) == SW_OK) {
        sw_search_set_interrupt(search, &match->interrupt);
    }
    return sw_follow_terrain(match, sw_own(match, search, destroy_search), renew_search);
}

static void destroy_index(void *index) {
    sw_neighbors_destroy(index);
}

sw_neighbors *sw_new_index(sw_match *match, int32_t capacity, float radius) {
    sw_neighbors *index = NULL;
    sw_neighbors_create(capacity, (float)match->grid->width, (float)match->grid->height, radius, false,
                        &index);
    return sw_own(match, index, destroy_index);
}

static void destroy_field(void *field) {
    sw_field_destroy(field);
}

static sw_status renew_field(void *field) {
    sw_field_take_terrain(field, NULL);
    return SW_OK;
}

sw_status sw_own_field(sw_match *match, sw_status status, sw_field **field, sw_renewal renew) {
    SW_TRY(status);
    *field =
        sw_follow_terrain(match, sw_own(match, *field, destroy_field), renew == NULL ? renew_field : renew);
    return sw_memory_status(match);
}

sw_status sw_memory_status(sw_match *match) {
    sw_status status = match->out_of_memory ? SW_NO_MEMORY : SW_OK;
    match->out_of_memory = false;
    return status;
}

void sw_free_resources(sw_match *match) {
    while (match->resources != NULL) {
        sw_resource *last = match->resources;
        match->resources = last->earlier;
        last->destroy(last->object);
        sw_free(last);
    }
}
