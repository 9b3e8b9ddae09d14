/* objects.c: where rf_check_object enters the runtime. The name holds the version of struct rf_object. */
#include "rf/rf.h"
#include "sched/objects/check.h"

int __rf_check_object_1(const struct rf_object *object) {
    struct rf_thread *self = rf_self();
    if (self) rf_check_in(self, object);
    return self != NULL;
}

void __rf_spurious(void) {
    if (rf_self()) rf_mark_spurious(rf_me);
}
