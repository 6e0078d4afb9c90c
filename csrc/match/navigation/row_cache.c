#include "match/navigation/row_cache.h"

#include "base/atomic.h"
#include "base/memory.h"
#include "match/world/resources.h"

#include <string.h>

/* So that a large map leaves room for others. */
#define MAX_STORE_SIZE (SW_ROW_CACHE_BUDGET / 8)
/* The list of stores is never waited on for long: a forked child may find it locked for ever. */
#define LOCK_TRIES 100000

/* The shared rows of one kind on one map. Rows are only ever added. */
typedef struct store {
    struct store *next;
    uint64_t key;
    size_t size;
    int32_t capacity;
    bool fits_every_row;
    sw_atomic users, taken;
    sw_atomic *slots; /* for each cell: its row's number from 1, or 0 */
    unsigned char *rows;
} store;

typedef struct own_row {
    int32_t cell;
    uint64_t revision, used_at;
} own_row;

struct sw_row_cache {
    store *shared;            /* or NULL */
    const uint64_t *revision; /* the match's */
    uint64_t shared_revision;
    size_t row_size;
    int32_t kept;
    uint64_t clock;
    unsigned char *rows;
    own_row own[];
};

/* The one most lately opened comes first. */
static store *stores;
static sw_atomic stores_locked;

static bool lock_stores(void) {
    for (int i = 0; i < LOCK_TRIES; i++) {
        if (!sw_atomic_exchange(&stores_locked, 1)) {
            return true;
        }
    }
    return false;
}

static void destroy_stores(store *first) {
    while (first != NULL) {
        store *next = first->next;
        sw_free((void *)first->slots);
        sw_free(first->rows);
        sw_free(first);
        first = next;
    }
}

static store *make_store(const sw_grid *grid, uint64_t key, size_t row_size) {
    store *made = sw_allocate(1, sizeof *made);
    if (made == NULL) {
        return NULL;
    }
    size_t slots_size = (size_t)grid->cell_count * sizeof *made->slots, floor = 0;
    for (int32_t cell = 0; cell < grid->cell_count; cell++) {
        floor += grid->terrain[cell] & SW_PASSABLE;
    }
    /* Two threads may each take a row for the same cell. */
    size_t wanted = floor + floor / 16, room = (MAX_STORE_SIZE - slots_size) / row_size;
    made->key = key;
    made->capacity = (int32_t)(wanted < room ? wanted : room);
    made->fits_every_row = floor <= room;
    made->size = slots_size + made->capacity * row_size;
    made->slots = sw_allocate(slots_size, 1);
    made->rows = sw_allocate(made->capacity, row_size);
    if (made->slots == NULL || made->rows == NULL) {
        destroy_stores(made);
        return NULL;
    }
    return made;
}

static store *unlink_store(store **link) {
    store *found = *link;
    *link = found->next;
    found->next = NULL;
    return found;
}

/* Moves idle stores to `dropped`, the oldest first, until `size` more bytes fit. Returns whether they do. */
static bool make_room(size_t size, store **dropped) {
    for (;;) {
        size_t total = size;
        store **oldest_idle = NULL;
        for (store **link = &stores; *link != NULL; link = &(*link)->next) {
            total += (*link)->size;
            oldest_idle = sw_atomic_load(&(*link)->users) == 0 ? link : oldest_idle;
        }
        if (total <= SW_ROW_CACHE_BUDGET || oldest_idle == NULL) {
            return total <= SW_ROW_CACHE_BUDGET;
        }
        *dropped = unlink_store(oldest_idle);
        dropped = &(*dropped)->next;
    }
}

/* Takes the store of this key, or else adds `spare`, which may be NULL. Destroys what it does not keep. */
static store *take_store(uint64_t key, store *spare) {
    store *taken = NULL, *dropped = NULL;
    if (lock_stores()) {
        store **link = &stores;
        while (*link != NULL && (*link)->key != key) {
            link = &(*link)->next;
        }
        if (*link != NULL) {
            taken = unlink_store(link);
        } else if (spare != NULL && make_room(spare->size, &dropped)) {
            taken = spare;
            spare = NULL;
        }
        if (taken != NULL) {
            sw_atomic_add(&taken->users, 1);
            taken->next = stores;
            stores = taken;
        }
        sw_atomic_exchange(&stores_locked, 0);
    }
    destroy_stores(spare);
    destroy_stores(dropped);
    return taken;
}

static store *share(const sw_grid *grid, uint64_t revision, const char *kind, size_t row_size) {
    if ((size_t)grid->cell_count * sizeof(sw_atomic) > MAX_STORE_SIZE / 2) {
        return NULL;
    }
    uint64_t key = sw_hash_bytes(sw_hash_word(revision, row_size), kind, strlen(kind));
    store *found = take_store(key, NULL);
    return found != NULL ? found : take_store(key, make_store(grid, key, row_size));
}

/* The shared rows stay, until another map needs their room. */
static void close_cache(void *object) {
    sw_row_cache *cache = object;
    if (cache != NULL && cache->shared != NULL) {
        sw_atomic_add(&cache->shared->users, -1);
    }
    sw_free(cache);
}

sw_row_cache *sw_row_cache_open(sw_match *match, const sw_ground *ground, const char *kind, size_t row_size,
                                int32_t kept) {
    sw_row_cache *cache = sw_own(match, sw_allocate(1, sizeof *cache + kept * sizeof(own_row)), close_cache);
    if (cache != NULL) {
        cache->row_size = (row_size + 7) / 8 * 8;
        cache->kept = kept;
        cache->rows = sw_new_array(match, kept, cache->row_size);
        cache->revision = &match->now->revision;
        cache->shared_revision = match->scenario->revision;
        uint64_t revision = sw_hash_word(cache->shared_revision, (uint64_t)ground->side);
        cache->shared = share(ground->grid, revision, kind, cache->row_size);
    }
    return cache;
}

static store *present_store(const sw_row_cache *cache) {
    return *cache->revision == cache->shared_revision ? cache->shared : NULL;
}

bool sw_keeps_every_row(const sw_row_cache *cache) {
    return present_store(cache) != NULL && cache->shared->fits_every_row;
}

static void publish(store *shared, int32_t cell, const void *row, size_t row_size) {
    if (shared != NULL && sw_atomic_load(&shared->taken) < shared->capacity) {
        int32_t number = sw_atomic_add(&shared->taken, 1);
        if (number < shared->capacity) {
            memcpy(shared->rows + number * row_size, row, row_size);
            sw_atomic_exchange(&shared->slots[cell], number + 1);
        }
    }
}

const void *sw_cached_row(sw_row_cache *cache, int32_t cell, sw_row_filler fill, void *context) {
    store *shared = present_store(cache);
    int32_t slot = shared == NULL ? 0 : sw_atomic_load(&shared->slots[cell]);
    if (slot > 0) {
        return shared->rows + (slot - 1) * cache->row_size;
    }
    own_row *own = cache->own;
    for (own_row *other = own + 1; other < cache->own + cache->kept && own->cell != cell; other++) {
        own = other->cell == cell || other->used_at < own->used_at ? other : own;
    }
    void *row = cache->rows + (own - cache->own) * cache->row_size;
    if (own->cell != cell || own->revision != *cache->revision) {
        fill(context, cell, row);
        publish(shared, cell, row, cache->row_size);
    }
    *own = (own_row){cell, *cache->revision, ++cache->clock};
    return row;
}
