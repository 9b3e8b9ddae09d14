/* random.c: the bytes of getrandom and /dev/urandom, which are the same in every execution. */
#include "os/handlers.h"
#include "sched/progress/spin.h"

#include <errno.h>
#include <sys/random.h>

void rf_fill_randomly(void *buffer, size_t size) {
    static RF_WORLD uint64_t state;
    for (size_t done = 0; done < size; done += sizeof state) {
        uint64_t value = rf_random(&state);
        memcpy((char *)buffer + done, &value, RF_MIN(sizeof value, size - done));
    }
}

long rf_sys_getrandom(struct rf_system_call *call) {
    if ((int)call->a[2] & ~(GRND_NONBLOCK | GRND_RANDOM | GRND_INSECURE)) return -EINVAL;
    rf_fill_randomly((void *)call->a[0], (size_t)call->a[1]);
    rf_hidden_state_used(call->self);
    return call->a[1];
}
