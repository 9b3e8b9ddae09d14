/* verbs.h: every kind of statement, with its meaning for the judge and its C text. support.h has the helpers.
 *
 * A row is: name, the judge's function, traits, text. In a text, @ is the statement's object, # its number, $ its
 * memory order, ~ its thread and % the seed. A call leaves its result in `r`, or its error negated.
 */
#ifndef RF_TEST_VERBS_H
#define RF_TEST_VERBS_H

enum trait {
    LOCAL = 1 << 0,      /* no operation at all: it concerns only the thread's own variables */
    TRIES = 1 << 1,      /* fails with EBUSY and does not wait */
    TIMED = 1 << 2,      /* may fail with ETIMEDOUT after # milliseconds */
    CANCELS = 1 << 3,    /* a cancellation point */
    RESTARTS = 1 << 4,   /* a handler makes it fail with EINTR, unless that has SA_RESTART */
    INTERRUPTS = 1 << 5, /* a handler always does */
    RELOCKS = 1 << 6,    /* a condition wait */
    VARIABLE = 1 << 7,   /* uses its object's plain variable, */
    DESCRIPTOR = 1 << 8, /* or its descriptor, */
    PAGE = 1 << 9,       /* or the page, */
    CHANGES = 1 << 10,   /* and races with any other use */
};

// clang-format off
#define VERBS(X) \
    X(SET,              set,              LOCAL, "r = #;") \
    X(NOTE,             note,             LOCAL, "note(~, NUMBER, r);") \
    X(NOTE_DESCRIPTOR,  note_descriptor,  LOCAL, "note(~, ORDERED_DESCRIPTOR, fd[@]);") \
    X(ASSERT,           check,            LOCAL, "assert(r == #);") \
    X(IF,               branch,           LOCAL, "if (r == #) {") \
    X(IF_OK,            branch,           LOCAL, "if (r >= 0) {") \
    X(END_IF,           nothing,          LOCAL, "}") \
    X(LOOP,             nothing,          LOCAL, "for (;;) {") \
    X(BREAK_UNLESS,     leave_loop,       LOCAL, "if (r != #) break;") \
    X(END_LOOP,         repeat,           LOCAL, "}") \
    \
    X(CREATE,           create,           0, "pthread_create(&threads[@], NULL, thread_%_@, NULL);") \
    X(START,            nothing,          0, "/* starts */") \
    X(END,              end,              0, "return NULL;") \
    X(EXIT,             exit_thread,      0, "pthread_exit(NULL);") \
    X(RETURN,           leave_routine,    0, "/* returns */") \
    X(REPORT,           report,           0, "report(#, forbidden_%);") \
    X(JOIN,             join,             0, "r = JOIN(@, pthread_join);") \
    X(TRY_JOIN,         join,             TRIES, "r = JOIN(@, pthread_tryjoin_np);") \
    X(TIMED_JOIN,       join,             TIMED, "r = JOIN(@, pthread_timedjoin_np, IN_MS(#));") \
    X(DETACH,           detach,           0, "detach(@);") \
    X(CANCEL,           cancel,           0, "pthread_cancel(threads[@]);") \
    X(TEST_CANCEL,      nothing,          CANCELS, "pthread_testcancel();") \
    X(CANCEL_STATE,     cancel_state,     0, "pthread_setcancelstate(# ? PTHREAD_CANCEL_ENABLE : PTHREAD_CANCEL_DISABLE, NULL);") \
    X(CANCEL_TYPE,      cancel_type,      0, "pthread_setcanceltype(# ? PTHREAD_CANCEL_ASYNCHRONOUS : PTHREAD_CANCEL_DEFERRED, NULL);") \
    X(PUSH_UNLOCK,      push_unlock,      0, "pthread_cleanup_push(unlock, &mutex[@]);") \
    X(POP_UNLOCK,       pop_unlock,       0, "pthread_cleanup_pop(1);") \
    X(ONCE,             once,             0, "pthread_once(&once, initializer_%);") \
    X(CREATE_KEY,       create_key,       0, "pthread_key_create(&key, destructor_%);") \
    X(DELETE_KEY,       delete_key,       0, "pthread_key_delete(key);") \
    X(SET_KEY,          set_key,          0, "pthread_setspecific(key, (void *)#);") \
    X(GET_KEY,          get_key,          0, "r = (long)pthread_getspecific(key);") \
    X(YIELD,            nothing,          0, "sched_yield();") \
    X(SLEEP,            wait_for_ever,    TIMED | CANCELS | INTERRUPTS, "r = usleep(# * 1000) ? -errno : -ETIMEDOUT;") \
    X(READ_CLOCK,       read_clock,       0, "note(~, ORDERED_TIME, now());") \
    \
    X(FORK,             fork,             0, "start_process(@, thread_%_@);") \
    X(QUIT,             quit,             0, "_exit(#);") \
    X(REAP,             reap,             0, "r = insist_on(@);") \
    X(REAP_ONCE,        reap,             RESTARTS, "r = reap(@, 0);") \
    X(TRY_REAP,         reap,             TRIES, "r = reap(@, WNOHANG);") \
    X(REAP_ANY,         reap_any,         RESTARTS, "r = reap_any(0);") \
    X(TRY_REAP_ANY,     reap_any,         TRIES, "r = reap_any(WNOHANG);") \
    X(SIGNAL_PROCESS,   kill,             0, "r = checked(kill(pids[@], signals[#]));") \
    X(LOCK_FILE,        lock_file,        RESTARTS, "r = lock_file(F_SETLKW, F_WRLCK);") \
    X(TRY_LOCK_FILE,    lock_file,        TRIES, "r = lock_file(F_SETLK, F_WRLCK);") \
    X(UNLOCK_FILE,      unlock_file,      0, "lock_file(F_SETLK, F_UNLCK);") \
    \
    X(MUTEX_TYPE,       mutex_type,       0, "set_type(&mutex[@], #);") \
    X(LOCK,             lock,             0, "r = recover(@, pthread_mutex_lock(&mutex[@]));") \
    X(TRY_LOCK,         lock,             TRIES, "r = recover(@, pthread_mutex_trylock(&mutex[@]));") \
    X(TIMED_LOCK,       lock,             TIMED, "r = recover(@, pthread_mutex_timedlock(&mutex[@], IN_MS(#)));") \
    X(UNLOCK,           unlock,           0, "pthread_mutex_unlock(&mutex[@]);") \
    X(PREFER_WRITERS,   prefer_writers,   0, "prefer_writers(&rwlock[@], #);") \
    X(READ_LOCK,        read_lock,        0, "r = -pthread_rwlock_rdlock(&rwlock[@]);") \
    X(TRY_READ_LOCK,    read_lock,        TRIES, "r = -pthread_rwlock_tryrdlock(&rwlock[@]);") \
    X(TIMED_READ_LOCK,  read_lock,        TIMED, "r = -pthread_rwlock_timedrdlock(&rwlock[@], IN_MS(#));") \
    X(WRITE_LOCK,       write_lock,       0, "r = -pthread_rwlock_wrlock(&rwlock[@]);") \
    X(TRY_WRITE_LOCK,   write_lock,       TRIES, "r = -pthread_rwlock_trywrlock(&rwlock[@]);") \
    X(TIMED_WRITE_LOCK, write_lock,       TIMED, "r = -pthread_rwlock_timedwrlock(&rwlock[@], IN_MS(#));") \
    X(RW_UNLOCK,        rw_unlock,        0, "pthread_rwlock_unlock(&rwlock[@]);") \
    X(SPIN_LOCK,        spin_lock,        0, "r = -pthread_spin_lock(&spin[@]);") \
    X(TRY_SPIN_LOCK,    spin_lock,        TRIES, "r = -pthread_spin_trylock(&spin[@]);") \
    X(SPIN_UNLOCK,      spin_unlock,      0, "pthread_spin_unlock(&spin[@]);") \
    \
    X(WAIT,             wait,             RELOCKS, "r = recover(@, pthread_cond_wait(&cond[@], &mutex[@]));") \
    X(TIMED_WAIT,       wait,             RELOCKS | TIMED, "r = recover(@, pthread_cond_timedwait(&cond[@], &mutex[@], IN_MS(#)));") \
    X(SIGNAL,           notify,           0, "pthread_cond_signal(&cond[@]);") \
    X(BROADCAST,        notify,           0, "pthread_cond_broadcast(&cond[@]);") \
    X(POST,             post,             0, "sem_post(&semaphore[@]);") \
    X(TAKE,             take,             CANCELS | RESTARTS, "r = checked(sem_wait(&semaphore[@]));") \
    X(TRY_TAKE,         take,             TRIES, "r = sem_trywait(&semaphore[@]) ? -EBUSY : 0;") \
    X(TIMED_TAKE,       take,             TIMED | CANCELS | INTERRUPTS, "r = checked(sem_timedwait(&semaphore[@], IN_MS(#)));") \
    X(COUNT_TOKENS,     count_tokens,     0, "r = tokens(&semaphore[@]);") \
    X(BARRIER,          barrier,          0, "r = !!pthread_barrier_wait(&barrier[@]);") \
    X(FUTEX_SLEEP,      futex_wait,       RESTARTS, "r = futex(@, FUTEX_WAIT, 0, 0);") \
    X(FUTEX_NAP,        futex_wait,       TIMED | INTERRUPTS, "r = futex(@, FUTEX_WAIT, 0, (long)MS(#));") \
    X(FUTEX_ROUSE,      futex_wake,       0, "r = futex(@, FUTEX_WAKE, #, 0);") \
    X(FUTEX_MOVE,       futex_requeue,    0, "r = futex(@, FUTEX_CMP_REQUEUE, #, 1);") \
    \
    X(LOAD,             load,             0, "r = atomic_load_explicit(&atomic[@], $);") \
    X(STORE,            store,            0, "atomic_store_explicit(&atomic[@], r + #, $);") \
    X(ADD,              add,              0, "r = atomic_fetch_add_explicit(&atomic[@], #, $);") \
    X(CLAIM,            claim,            0, "r = atomic_compare_exchange_strong(&atomic[@], &(int){0}, #);") \
    X(READ,             read,             VARIABLE, "r = plain[@];") \
    X(WRITE,            write,            VARIABLE | CHANGES, "plain[@] = r + #;") \
    X(READ_VOLATILE,    read,             VARIABLE, "r = *(volatile int *)&plain[@];") \
    X(WRITE_VOLATILE,   write,            VARIABLE | CHANGES, "*(volatile int *)&plain[@] = r + #;") \
    X(READ_FLAG,        read_flag,        0, "r = flag;") \
    X(WRITE_FLAG,       write_flag,       0, "flag = r + #;") \
    X(ALLOCATE,         nothing,          0, "block[@] = calloc(#, sizeof(int));") \
    X(PEEK,             peek,             0, "r = block[@][#];") \
    X(POKE,             poke,             0, "block[@][#] = r;") \
    X(FREE,             nothing,          0, "free((void *)block[@]);") \
    X(NEW,              new_block,        0, "note(~, ADDRESS, (long)(mine = malloc(200)));") \
    X(TRADE,            trade_block,      0, "mine = atomic_exchange(&traded, mine);") \
    X(DELETE,           delete_block,     0, "free(mine), mine = NULL;") \
    X(MAP,              map,              0, "page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);") \
    X(PROTECT,          protect,          PAGE | CHANGES, "mprotect(page, 4096, #);") \
    X(READ_PAGE,        touch_page,       PAGE, "(void)((volatile long *)page)[1 + ~];") \
    X(WRITE_PAGE,       touch_page,       PAGE, "((volatile long *)page)[1 + ~] = 1;") \
    X(PROBE_PAGE,       probe_page,       PAGE, "r = checked(access(page, F_OK));") \
    \
    X(ACTION,           action,           0, "set_action(@, #, handler_%);") \
    X(MASK,             mask,             0, "pthread_sigmask(# ? SIG_BLOCK : SIG_UNBLOCK, &only[@], NULL);") \
    X(KILL,             kill_thread,      0, "pthread_kill(threads[@], signals[#]);") \
    X(KILL_PROCESS,     kill_process,     0, "kill(getpid(), signals[@]);") \
    X(PENDING,          pending,          0, "r = is_pending(signals[@]);") \
    X(SIGWAIT,          accept_signal,    CANCELS, "r = -sigwait(&only[@], &(int){0});") \
    X(TIMED_SIGWAIT,    accept_signal,    TIMED | CANCELS | INTERRUPTS, "r = accept_signal(&only[@], MS(#));") \
    X(SUSPEND,          wait_for_ever,    CANCELS | INTERRUPTS, "r = checked(sigsuspend(&no_signals));") \
    \
    X(PIPE,             open_pair,        0, "pipe2(&fd[@], # ? O_NONBLOCK : 0);") \
    X(SOCKETS,          open_pair,        0, "socketpair(AF_UNIX, SOCK_STREAM | (# ? SOCK_NONBLOCK : 0), 0, &fd[@]);") \
    X(EVENTFD,          open_eventfd,     0, "fd[@] = eventfd(0, # ? EFD_NONBLOCK : 0);") \
    X(DUP,              duplicate,        DESCRIPTOR, "fd[@] = dup(fd[#]);") \
    X(SEND,             send,             DESCRIPTOR | CANCELS, "r = checked(write(fd[@], &(long){#}, sizeof(long)));") \
    X(RECEIVE,          receive,          DESCRIPTOR | CANCELS | RESTARTS, "r = receive(fd[@]);") \
    X(POLL,             poll,             DESCRIPTOR | CANCELS | INTERRUPTS, "r = await_input(fd[@], -1);") \
    X(TIMED_POLL,       poll,             DESCRIPTOR | CANCELS | INTERRUPTS | TIMED, "r = await_input(fd[@], #);") \
    X(SELECT,           poll,             DESCRIPTOR | CANCELS | INTERRUPTS | TIMED, "r = select_input(fd[@], #);") \
    X(EPOLL,            open_epoll,       0, "fd[@] = watch(fd[#]);") \
    X(EPOLL_WAIT,       poll,             DESCRIPTOR | CANCELS | INTERRUPTS | TIMED, "r = await_event(fd[@], #);") \
    X(SHUT_DOWN,        shut_down,        DESCRIPTOR, "r = checked(shutdown(fd[@], SHUT_WR));") \
    X(CLOSE,            close,            DESCRIPTOR | CHANGES | CANCELS, "r = checked(close(fd[@]));") \
    X(CREATE_FILE,      create_file,      0, "r = (fd[@] = open(names[#], O_CREAT | O_EXCL, 0600)) < 0 ? -errno : 0;") \
    X(EXISTS,           exists,           0, "r = checked(access(names[#], F_OK));") \
    X(UNLINK,           unlink,           0, "r = checked(unlink(names[#]));") \
    X(RENAME,           rename,           0, "r = checked(rename(names[#], names[!#]));")
// clang-format on

#define VERB_NAME(name, meaning, traits, text) name,
enum verb { VERBS(VERB_NAME) VERB_COUNT };

extern const struct verb_row {
    const char *name, *text;
    unsigned traits;
} verbs[VERB_COUNT];

#endif
