// A lock-free stack of pooled nodes with no tag on its top. A pop that is held up while its node is popped, reused
// and pushed again installs a stale link. It takes a scenario of about seven calls.
// expect: not-linearizable
// fixed: -DFIXED
#include <rf/rf.h>
#include <stdatomic.h>

enum { NODES = 64 };
#ifdef FIXED
enum { TAG = NODES };
#else
enum { TAG = 0 };
#endif
struct stack {
    atomic_long top, made, is_free[NODES], next[NODES], items[NODES];
};

static void *create(void) { return calloc(1, sizeof(struct stack)); }
static long retagged(long top, long node) { return top - top % NODES + TAG + node; }

static long push(void *object, long item) {
    struct stack *stack = object;
    long node = stack->made;
    while (node && !atomic_exchange(&stack->is_free[node], 0)) node--;
    if (!node) node = ++stack->made;
    stack->items[node] = item;
    long top = stack->top;
    do stack->next[node] = top % NODES;
    while (!atomic_compare_exchange_strong(&stack->top, &top, retagged(top, node)));
    return 0;
}

static long pop(void *object, long unused) {
    struct stack *stack = object;
    long top = stack->top;
    while (top % NODES && !atomic_compare_exchange_strong(&stack->top, &top, retagged(top, stack->next[top % NODES]))) {
    }
    if (top % NODES == 0) return -1;
    long item = stack->items[top % NODES];
    stack->is_free[top % NODES] = 1;
    return item;
}

int main(void) {
    static const struct rf_operation operations[] = {{"push", push}, {"pop", pop, .keys = 1}};
    rf_check_linearizable(create, free, operations, 2);
}
