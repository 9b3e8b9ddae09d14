/* topics.c: see topics.h. */
#include "topics.h"

#include "base/util.h"

const char witness_moves[] = "SET STORE:1,2; LOAD; ADD:1,2;";
const char routine_moves[] = "READ_FLAG WRITE_FLAG:2; READ_FLAG WRITE_FLAG:2; ADD:4; LOAD STORE:4; POST;";

/* Descriptor 0 is for reading, and 1 for writing. */
#define CHANNEL                                                                                                        \
    "SEND@1:1,2; SEND@1:1,2 | RECEIVE@0; SEND@1:3 | POLL@0; RECEIVE@0; TIMED_POLL@0:0,0,2,5000; SELECT@0:0,2;"         \
    "CLOSE@1 | RECEIVE@0; CLOSE;"

const struct topic topics[] = {
    {"signal handlers", "ACTION@0:2,3",
     "KILL@t:0; * | KILL@p:0; READ_FLAG READ_FLAG | KILL@p:0; READ_FLAG WRITE_FLAG:1 READ_FLAG | KILL@p:0;"
     "MASK@0:1 * READ_FLAG MASK@0:0 | KILL@p:0; KILL_PROCESS@0; READ_FLAG; ACTION@0:1,2,3;"
     "MASK@0:1 SUSPEND | KILL@p:0;"},
    {"cancellation", "",
     "CANCEL@t; TEST_CANCEL ADD:1 | CANCEL@p; * | CANCEL@p; TAKE | CANCEL@p; SLEEP:1 | CANCEL@p;"
     "CANCEL_STATE:0 * CANCEL_STATE:1 TEST_CANCEL; SET CANCEL_TYPE:1 STORE:1 STORE:2 CANCEL_TYPE:0 | CANCEL@p;"
     "LOCK IF_OK PUSH_UNLOCK WAIT POP_UNLOCK END_IF | CANCEL@p; LOCK IF_OK PUSH_UNLOCK * POP_UNLOCK END_IF; SIGNAL;"},
    {"atomics", "", "SET STORE:1,2; LOAD; ADD:1,2; CLAIM:1,2; SET STORE:1 | LOAD; YIELD;"},
    {"plain accesses", "",
     "SET WRITE_VOLATILE:1,2; READ_VOLATILE; READ_VOLATILE WRITE_VOLATILE:1;"
     "LOCK IF_OK READ_VOLATILE WRITE_VOLATILE:1 UNLOCK END_IF;"},
    {"joins", "",
     "TRY_JOIN@c; TIMED_JOIN@c:1,2,5,5000; JOIN@c; DETACH@c; LOAD TRY_JOIN@c; TRY_JOIN@c LOAD; SET STORE:1;"
     "LOAD IF:0 EXIT END_IF;"},
    {"mutexes", "MUTEX_TYPE@0:0,0,1,2,3",
     "LOCK IF_OK * UNLOCK END_IF; TRY_LOCK IF_OK * UNLOCK END_IF; TIMED_LOCK:1,2,5,5000 IF_OK * UNLOCK END_IF;"
     "TRY_LOCK; LOCK * UNLOCK | TRY_LOCK UNLOCK;"},
    {"read-write locks", "PREFER_WRITERS@0:0,0,1",
     "READ_LOCK IF_OK * RW_UNLOCK END_IF; TRY_READ_LOCK IF_OK * RW_UNLOCK END_IF;"
     "TIMED_READ_LOCK:1,2,5,5000 IF_OK * RW_UNLOCK END_IF; WRITE_LOCK IF_OK * RW_UNLOCK END_IF;"
     "TRY_WRITE_LOCK IF_OK * RW_UNLOCK END_IF; TIMED_WRITE_LOCK:1,2,5,5000 IF_OK * RW_UNLOCK END_IF;"},
    {"spin locks", "", "SPIN_LOCK IF_OK * SPIN_UNLOCK END_IF; TRY_SPIN_LOCK IF_OK * SPIN_UNLOCK END_IF;"},
    {"condition variables", "",
     "SIGNAL; BROADCAST; LOCK * SIGNAL UNLOCK; LOCK TIMED_WAIT:1,2,5,5000 * UNLOCK;"
     "LOCK * TIMED_WAIT:1,2,5,5000 UNLOCK | SIGNAL; LOCK WAIT UNLOCK | BROADCAST;"
     "LOCK LOAD IF:0 WAIT END_IF UNLOCK | LOCK ADD:1 UNLOCK SIGNAL;"},
    {"semaphores", "",
     "POST; POST | TAKE; TRY_TAKE; TIMED_TAKE:1,2,5,5000; POST | TIMED_TAKE:1,2,5,5000; COUNT_TOKENS;"},
    {"barriers", "", "BARRIER | BARRIER; * BARRIER | BARRIER *;"},
    {"pthread_once", "", "ONCE; ONCE READ_FLAG | ONCE; ONCE LOAD;"},
    {"keys", "CREATE_KEY", "SET_KEY:1,1,0; SET_KEY:2 | GET_KEY; SET_KEY:1 | LOAD; SET_KEY:1 POST | TAKE DELETE_KEY;"},
    {"futexes", "",
     "FUTEX_NAP:1,2,5,5000; FUTEX_ROUSE:1,2; FUTEX_SLEEP | SET STORE:1 FUTEX_ROUSE:1,3;"
     "FUTEX_NAP:1,2,5,5000 | FUTEX_ROUSE:1; FUTEX_NAP:1,2,5,5000 | FUTEX_MOVE:0,0,1 * FUTEX_ROUSE@x:1;"
     "FUTEX_MOVE:0,1;"},
    {"clocks and sleeps", "", "READ_CLOCK; READ_CLOCK | READ_CLOCK; SLEEP:1,2,5,5000 *; * READ_CLOCK;"},
    {"pipes", "PIPE@0:0,1", CHANNEL},
    {"socket pairs", "SOCKETS@0:0,1", CHANNEL "SEND@0:1 | RECEIVE@1; SHUT_DOWN; SHUT_DOWN@1 | RECEIVE@0;"},
    {"epoll", "PIPE@0:0,1 EPOLL@6:0",
     "SEND@1:1 | EPOLL_WAIT@6:1,2,5,5000; EPOLL_WAIT@6:0,1; SEND@1:2 | RECEIVE@0; CLOSE;"},
    {"eventfds", "EVENTFD@0:0,1 DUP@1:0", CHANNEL},
    {"descriptor reuse", "PIPE@0:1 NOTE_DESCRIPTOR@0 NOTE_DESCRIPTOR@1",
     "EVENTFD@o:1 NOTE_DESCRIPTOR@o * CLOSE@o; EVENTFD@o:1 RECEIVE@o; DUP@o:0,1 NOTE_DESCRIPTOR@o; CLOSE;"
     "CLOSE * CLOSE; SEND@1:1; RECEIVE@0;"},
    {"files", "UNLINK:0 UNLINK:1 SET",
     "CREATE_FILE@o:0,0,1 IF_OK CLOSE@o END_IF; CREATE_FILE@o:0 NOTE_DESCRIPTOR@o | EXISTS:0; EXISTS:0,1;"
     "UNLINK:0,0,1; RENAME:0,1;"},
    {"masks and sigwait", "MASK@1:0,1,1,1",
     "MASK@1:1 SIGWAIT@1 | KILL@p:1; SIGWAIT@1 | KILL_PROCESS@1; TIMED_SIGWAIT@1:1,2,5,5000; PENDING@1; KILL@t:1;"
     "PENDING@1 | KILL@p:1; MASK@1:0,1; KILL_PROCESS@1;"},
    /* The pipe starts the execution. A page that is older than that would cost a fork in each. */
    {"mprotect", "PIPE@7 MAP",
     "PROTECT:0,1,3; PROTECT:1,3 | READ_PAGE; WRITE_PAGE; PROBE_PAGE; PROTECT:0 | PROBE_PAGE;"
     "WRITE_PAGE POST | TAKE PROTECT:1;"},
    {"malloc", "", "NEW * DELETE; NEW DELETE NEW; NEW TRADE DELETE; TRADE DELETE NEW;"},
};

const int topic_count = RF_COUNT(topics);
