/* A map from handles to pointers that any thread may use. */
#pragma once
#include <pthread.h>

typedef struct { pthread_mutex_t lock; struct Entry *buckets[1024]; } Table;
#define EMPTY_TABLE {PTHREAD_MUTEX_INITIALIZER}

/* Gives NULL for a handle that has no value. */
void *table_get(Table *table, const void *handle);

/* Gives the value from before. A `value` of NULL removes the handle. */
void *table_set(Table *table, const void *handle, void *value);
