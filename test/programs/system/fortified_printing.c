// A fortified printf reads its strings too, whatever form the C library's headers give the call.
// expect: data-race
// cflags: -D_GNU_SOURCE -D_FORTIFY_SOURCE=2
// fixed: -DFIXED
// variant: -DPRINT=fprintf(stderr,"%d:%s.",1,name)
// variant: -DPRINT=sprintf(line,"%d:%s.",1,name)
// variant: -DPRINT=snprintf(line,sizeof(line),"%d:%s.",1,name)
// variant: -DPRINT=dprintf(2,"%d:%s.",1,name)
// variant: -DPRINT=asprintf(&text,"%d:%s.",1,name)
#include <assert.h>
#include <pthread.h>
#include <stdio.h>

#ifndef PRINT
#define PRINT printf("%d:%s.", 1, name)
#endif

char name[8] = "old", line[16], *text;

static void *rename_it(void *unused) {
    name[1] = 'd';
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, rename_it, NULL);
#ifdef FIXED
    pthread_join(thread, NULL);
#endif
    assert(PRINT == sizeof "1:old." - 1);
#ifndef FIXED
    pthread_join(thread, NULL);
#endif
}
