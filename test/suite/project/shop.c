/* So that a plain run passes every time, its threads take turns. Only in a worker of rf's do they overlap. */
#include "shop.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int sales, buyer;
static int tally;

static void in_two_threads(void *(*body)(void *)) {
    pthread_t first, second;
    sales = buyer = 0;
    pthread_create(&first, NULL, body, (void *)1);
    if (!getenv("RF_WORKER")) pthread_join(first, NULL);
    pthread_create(&second, NULL, body, (void *)2);
    if (getenv("RF_WORKER")) pthread_join(first, NULL);
    pthread_join(second, NULL);
}

static void *sell_carelessly(void *unused) {
    sales = sales + 1;
    return unused;
}

static void *sell_locked(void *unused) {
    pthread_mutex_lock(&lock);
    sell_carelessly(unused);
    pthread_mutex_unlock(&lock);
    return unused;
}

static void *sell_racing(void *unused) {
    tally++; // the race
    return unused;
}

static void *buy(void *number) {
    atomic_compare_exchange_strong(&buyer, &(int){0}, (int)(long)number);
    return NULL;
}

int locked_sales(void) { return in_two_threads(sell_locked), sales; }
int careless_sales(void) { return in_two_threads(sell_carelessly), sales; }
int first_buyer(void) { return in_two_threads(buy), buyer; }
void racing_sales(void) { in_two_threads(sell_racing); }
int *stock_or_null(void) { return first_buyer() == 1 ? &tally : NULL; }

int sales_after_nap(void) {
    pthread_t seller;
    sales = 0;
    pthread_create(&seller, NULL, sell_carelessly, NULL);
    if (getenv("RF_WORKER")) usleep(10000);
    while (!getenv("RF_WORKER") && !sales) continue;
    int seen = sales;
    pthread_join(seller, NULL);
    return seen;
}
