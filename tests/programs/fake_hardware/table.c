#include "table.h"
#include <stdint.h>
#include <stdlib.h>

typedef struct Entry { const void *handle; void *value; struct Entry *next; } Entry;

/* The link that points to the handle's entry, or the null link at the end of its bucket. */
static Entry **find(Table *table, const void *handle) {
    uint64_t hash = (uintptr_t)handle * 0x9e3779b97f4a7c15ull >> 32;
    Entry **link = &table->buckets[hash % (sizeof table->buckets / sizeof *table->buckets)];
    while (*link && (*link)->handle != handle) link = &(*link)->next;
    return link;
}

void *table_get(Table *table, const void *handle) {
    pthread_mutex_lock(&table->lock);
    Entry *entry = *find(table, handle);
    void *value = entry ? entry->value : NULL;
    pthread_mutex_unlock(&table->lock);
    return value;
}

void *table_set(Table *table, const void *handle, void *value) {
    pthread_mutex_lock(&table->lock);
    Entry **link = find(table, handle), *old = *link;
    void *before = old ? old->value : NULL;
    if (old) *link = old->next;
    free(old);
    if (value) {
        Entry *entry = malloc(sizeof *entry);
        *entry = (Entry){handle, value, *link};
        *link = entry;
    }
    pthread_mutex_unlock(&table->lock);
    return before;
}
