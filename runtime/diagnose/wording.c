/* wording.c: a fault in words: the report's message, and each thread's part in it.
 *
 * Invariant: it decides nothing. All that it says comes from the struct rf_fault, and from the execution as it stands.
 */
#include "diagnose/names.h"
#include "diagnose/trace.h"
#include "memory/sharing.h"
#include "sched/execution.h"
#include "sched/inject/inject.h"
#include "sched/progress/hangs.h"
#include "sched/progress/loops.h"
#include "sched/progress/spin.h"
#include "sched/races.h"
#include "sched/resource.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

/* Data races. */

static const char *verb_of(uintptr_t address, uint64_t cell) {
    static const char *const verbs[] = {"read", "wrote", "atomically read", "atomically wrote"};
    const struct rf_site *site = rf_site_of_cell(cell);
    if (rf_descriptor_at(address) >= 0) return rf_cell_class(cell) == RF_PLAIN_WRITE ? "closed" : "used";
    if (site->kind == RF_SITE_CALL_FREE && rf_cell_class(cell) == RF_PLAIN_WRITE) return "freed";
    if (site->kind == RF_SITE_LOCAL_END) return "left the scope of";

    if (site->kind == RF_SITE_CALL_UNMAP) return "unmapped";
    if (site->kind == RF_SITE_CALL && rf_cell_class(cell) == RF_ATOMIC_READ) return "synchronized on";
    return verbs[rf_cell_class(cell)];
}

static bool could_be_atomic(uint64_t cell) {
    const struct rf_site *site = rf_site_of_cell(cell);
    return site->is_volatile || (site->kind == RF_SITE_ACCESS && rf_cell_class(cell) >= RF_ATOMIC_READ);
}

static bool is_wide(uint64_t cell) {
    enum rf_site_kind kind = rf_site_of_cell(cell)->kind;
    return kind == RF_SITE_CALL_FREE || kind == RF_SITE_CALL_UNMAP || kind == RF_SITE_LOCAL_END ||
           rf_has_been_wide(rf_cell_where(cell));
}

static void word_race(struct rf_thread *self, const struct rf_race *race) {
    static const enum rf_op_kind on_memory[] = {RF_OP_READ, RF_OP_WRITE, RF_OP_LOAD, RF_OP_STORE};
    static const enum rf_op_kind on_descriptor[RF_ACCESS_CLASSES] = {RF_OP_IO, RF_OP_IO};
    const enum rf_op_kind *kinds = rf_descriptor_at(race->address) < 0 ? on_memory : on_descriptor;
    uint32_t other = rf_epoch_owner(rf_cell_epoch(race->earlier));
    uint32_t where = rf_cell_where(race->later), earlier_where = rf_cell_where(race->earlier);
    struct rf_block block;
    bool on_heap = rf_heap_owns(race->address) && rf_heap_find(race->address, &block);
    bool frees = rf_site_of_cell(race->later)->kind == RF_SITE_CALL_FREE;
    uintptr_t address = frees && on_heap ? block.address : race->address;
    size_t extent = frees ? RF_OUTERMOST : RF_INNERMOST;
    const char *name = rf_name_of(address, extent), *verb = verb_of(address, race->later),
               *earlier = race->with_allocation ? "allocated" : verb_of(address, race->earlier);
    rf_add_party(self->actor.id, where, rf_text("%s %s", verb, name))->is_wide = is_wide(race->later);
    rf_add_party(other, earlier_where, rf_text("%s it before", earlier))->is_wide = is_wide(race->earlier);
    if (on_heap && block.allocated.where && !race->with_allocation)
        rf_add_party(block.allocated.thread, block.allocated.where, rf_text("allocated its %zu bytes", block.size));
    rf_set_message(rf_text("T%u %s %s at %s and T%u %s it at %s, with nothing to order the two", self->actor.id, verb,
                           rf_full_name_of(address, extent), rf_line_of(where), other, earlier,
                           rf_line_of(earlier_where)),
                   name);
    if (rf_settings()->volatiles == RF_VOLATILE_PLAIN && could_be_atomic(race->earlier) && could_be_atomic(race->later))
        rf_blame_volatile();
    rf_trace_fault(self, frees ? RF_OP_FREE : kinds[rf_cell_class(race->later)], where, address,
                   (size_t)__builtin_popcount(race->later & RF_CELL_BYTES));
    if (!rf_trace_passed_fault(rf_cell_epoch(race->earlier), kinds[rf_cell_class(race->earlier)], earlier_where,
                               race->address))
        rf_trace_earlier_fault(other, earlier_where, race->address);
}

/* The heap. */

static void add_history_of(const struct rf_block *block) {
    if (block->is_freed) {
        rf_add_party(block->freed.thread, block->freed.where, "freed it");
        rf_trace_earlier_fault(block->freed.thread, block->freed.where, block->address);
    }
    rf_add_party(block->allocated.thread, block->allocated.where,
                 rf_text("allocated its %zu byte%s", block->size, plural(block->size)));
}

static void word_heap_fault(struct rf_thread *self, const struct rf_heap_fault *fault) {
    struct rf_block block = fault->block ? *fault->block : (struct rf_block){0};
    uintptr_t address = fault->address, invalid = fault->first_invalid;
    size_t size = fault->size;
    uint32_t where = rf_where(&self->calls, fault->site), id = self->actor.id;
    bool by_call =
        rf_site(fault->site)->kind != RF_SITE_ACCESS && !rf_is_side(rf_site(fault->site)) && self->step.location;
    const char *verb = by_call ? "used" : fault->writes ? "wrote" : "read";
    const char *name = rf_name_of(block.address, RF_OUTERMOST), *full = rf_full_name_of(block.address, RF_OUTERMOST),
               *line = rf_line_of(where);
    rf_add_party(id, where,
                 by_call ? rf_text("used %s", rf_name_of(address, RF_INNERMOST))
                         : rf_text("%s %zu byte%s at %s", verb, size, plural(size), rf_name_of(address, RF_INNERMOST)));
    rf_trace_fault(self, fault->writes ? RF_OP_WRITE : RF_OP_READ, where, invalid, size);
    if (fault->block) add_history_of(&block);
    if (fault->freed)
        rf_set_message(rf_text("T%u %s %s at %s after T%u freed it at %s", id, verb, full, line, block.freed.thread,
                               rf_line_of(block.freed.where)),
                       name);
    else if (fault->block)
        rf_set_message(rf_text("T%u %s outside %s at %s: offset %td of %zu byte%s", id, verb, full, line,
                               (intptr_t)(invalid - block.address), block.size, plural(block.size)),
                       name);
    else
        rf_set_message(rf_text("T%u %s heap memory outside any block at %s", id, verb, line), "");
}

static void word_storage_fault(struct rf_thread *self, const struct rf_storage_fault *fault) {
    uint32_t where = rf_where(&self->calls, fault->site), owner = fault->owner->actor.id;
    const char *verb = fault->writes ? "wrote" : "read", *name = rf_name_of(fault->address, fault->size);
    rf_add_party(self->actor.id, where, rf_text("%s %zu byte%s at %s", verb, fault->size, plural(fault->size), name));
    rf_add_party(owner, 0, "had ended, and its stack and thread-locals with it");
    rf_trace_fault(self, fault->writes ? RF_OP_WRITE : RF_OP_READ, where, fault->address, fault->size);
    rf_set_message(rf_text("T%u %s %s at %s after T%u had ended", self->actor.id, verb,
                           rf_full_name_of(fault->address, fault->size), rf_line_of(where), owner),
                   name);
}

static void word_unsafe_call(const struct rf_thread *self, const struct rf_unsafe_call_fault *fault) {
    uint32_t where = rf_where_now(self), id = self->actor.id;
    const char *inner = rf_site_callee(rf_call_site(self)), *outer = rf_site_callee(rf_where_site(fault->interrupted));
    const char *signal = rf_name_of_signal(fault->signal);
    rf_add_party(id, where, rf_text("called %s in its handler for %s", inner, signal));
    rf_add_party(id, fault->interrupted, rf_text("was interrupted inside %s", outer));
    rf_set_message(
        rf_text("T%u's handler for %s called %s at %s, inside its call of %s at %s; neither is async-signal-safe", id,
                signal, inner, rf_line_of(where), outer, rf_line_of(fault->interrupted)),
        inner);
}

static void word_bad_free(struct rf_thread *self, uintptr_t address, const struct rf_block *block) {
    uint32_t where = rf_where_now(self), id = self->actor.id;
    const char *name = rf_name_of(address, RF_OUTERMOST), *full = rf_full_name_of(address, RF_OUTERMOST);
    bool twice = block && block->address == address;
    rf_add_party(id, where, twice ? "freed the block again" : "freed an address that malloc did not return");
    rf_trace_fault(self, RF_OP_FREE, where, address, 0);
    if (block) add_history_of(block);
    if (twice)
        rf_set_message(rf_text("T%u freed %s at %s, which T%u had freed at %s", id, full, rf_line_of(where),
                               block->freed.thread, rf_line_of(block->freed.where)),
                       name);
    else
        rf_set_message(rf_text("T%u freed %s at %s, which is not the start of a block", id, full, rf_line_of(where)),
                       name);
}

/* Synchronization. */

/* An unlock is judged before it becomes a step, so the trace needs to be told what it was. */
static const struct {
    const char *deed;
    bool unlocks;
} misuses[RF_MISUSE_COUNT] = {
    [RF_MUTEX_USED_AFTER_DESTROY] = {"used a mutex that had been destroyed", false},
    [RF_MUTEX_NOT_HELD] = {"unlocked a mutex that it did not hold", true},
    [RF_MUTEX_DESTROYED_IN_USE] = {"destroyed a locked mutex", false},
    [RF_RWLOCK_NOT_HELD] = {"unlocked a read-write lock that it did not hold", true},
    [RF_RWLOCK_DESTROYED_IN_USE] = {"destroyed a read-write lock that was held", false},
    [RF_SPIN_LOCK_NOT_HELD] = {"unlocked a spin lock that it did not hold", true},
    [RF_CONDITION_DESTROYED_IN_USE] = {"destroyed a condition variable that a thread waits on", false},
    [RF_SEMAPHORE_DESTROYED_IN_USE] = {"destroyed a semaphore that a thread waits on", false},
    [RF_BARRIER_DESTROYED_IN_USE] = {"destroyed a barrier that a thread waits at", false},
    [RF_RWLOCK_USED_AFTER_DESTROY] = {"used a read-write lock that had been destroyed", false},
    [RF_SPIN_LOCK_USED_AFTER_DESTROY] = {"used a spin lock that had been destroyed", false},
    [RF_CONDITION_USED_AFTER_DESTROY] = {"used a condition variable that had been destroyed", false},
    [RF_SEMAPHORE_USED_AFTER_DESTROY] = {"used a semaphore that had been destroyed", false},
    [RF_BARRIER_USED_AFTER_DESTROY] = {"used a barrier that had been destroyed", false},
    [RF_INITIALIZED_IN_USE] = {"initialized an object that a thread waits on", false},
    [RF_NOT_PROCESS_SHARED] = {"could not wake another process, since the object is not process-shared", true},
    [RF_JOINED_NO_THREAD] = {"joined something that is not a thread", false},
    [RF_JOINED_SELF] = {"joined itself", false},
    [RF_JOINED_DETACHED] = {"joined a detached thread", false},
    [RF_JOINED_TWICE] = {"joined a thread that another join had claimed", false},
    [RF_JOINED_JOINER] = {"joined a thread that was joining it", false},
    [RF_DETACHED_NO_THREAD] = {"detached something that is not a thread", false},
    [RF_DETACHED_JOINED] = {"detached a thread that was already joined", false},
    [RF_SIGNALLED_GONE_THREAD] = {"signalled or cancelled a thread that had ended, and was joined or detached", false},
};

static void word_misuse(struct rf_thread *self, const struct rf_misuse_fault *misuse) {
    const char *what = misuses[misuse->what].deed;
    const struct rf_thread *other = misuse->other;
    uintptr_t address = misuse->object;
    uint32_t where = rf_where_now(self);
    const char *name = address ? rf_name_of(address, RF_INNERMOST) : "";
    const char *deed = address ? rf_text("%s: %s", what, rf_full_name_of(address, RF_INNERMOST)) : what;
    rf_add_party(self->actor.id, where, address ? rf_text("%s: %s", what, name) : what);
    if (other && other != self)
        rf_add_party(other->actor.id, other->life.ended ? 0 : rf_where_now(other),
                     other->life.ended ? "ended while it held it" : "is using it");

    if (address) rf_trace_fault(self, misuses[misuse->what].unlocks ? RF_OP_UNLOCK : RF_OP_LOCK, where, address, 0);
    rf_set_message(rf_text("T%u %s, at %s", self->actor.id, deed, rf_line_of(where)), name);
}

static const char *name_in_world(uintptr_t address) { return rf_name_of(rf_local_address(address), RF_INNERMOST); }

const char *rf_what_it_awaits(const struct rf_thread *thread) {
    const struct rf_op *op = &thread->actor.op;
    if (op->kind == RF_OP_JOIN) return rf_text("waits for T%u to end", (unsigned)thread->step.event.written);
    if (thread->step.detail.kind == RF_ON_PROCESS)
        return thread->step.detail.target == RF_NONE ? "waits for a child"
                                                     : rf_text("waits for P%u", thread->step.detail.target);
    if (op->kind == RF_OP_IO) return rf_text("waits for input or output that no thread will do");
    if (!op->address) return rf_text("sleeps for ever");
    const struct rf_thread *holder = rf_holder_of(op->address);
    if (!holder && op->kind == RF_OP_LOCK && !rf_is_root() && !(op->address & RF_SHARED_MEMORY))
        return rf_text("waits for %s, which a thread of the parent held at the fork", name_in_world(op->address));
    if (!holder) return rf_text("waits on %s", name_in_world(op->address));
    if (holder == thread) return rf_text("waits for %s, which it holds itself", name_in_world(op->address));
    return rf_text("waits for %s, which T%u %s", name_in_world(op->address), holder->actor.id,
                   holder->life.ended ? "held when it ended" : "holds");
}

static const char *with_locks_held(const struct rf_thread *thread, const char *role) {
    enum { MOST_NAMED = 4 };
    const char *held = "holds";
    for (uint32_t i = 0; i < RF_MIN(thread->actor.held_count, MOST_NAMED); i++)
        held = rf_text("%s%s %s", held, i ? "," : "", name_in_world(thread->actor.held[i].address));
    return thread->actor.held_count ? rf_text("%s and %s", held, role) : role;
}

static const char *how_it_spins(const struct rf_thread *thread) {
    uintptr_t awaited = rf_awaited_in_loop(thread);
    if (awaited) return rf_text("keeps reading %s", rf_name_of(awaited, RF_INNERMOST));
    uintptr_t address = thread->actor.op.address ? rf_local_address(thread->actor.op.address) : 0;
    if (rf_in_zone(address, RF_ZONE_RESOURCES)) address = 0;
    const char *name = address ? rf_name_of(address, RF_INNERMOST) : rf_last_object_of(thread->actor.id);
    if (!thread->actor.spins && !rf_is_looping(thread)) return "is running";
    return *name ? rf_text("spins on %s", name) : "spins";
}

static const char *role_in_hang(const struct rf_thread *thread) {
    const struct rf_wait *wait = thread->run.wait;
    bool is_timed = wait && wait->deadline != RF_NEVER && wait->deadline != RF_TRY;
    if (is_timed && !rf_is_looping(thread)) return "waits for time to pass";
    return rf_is_spinning(thread) ? how_it_spins(thread) : rf_what_it_awaits(thread);
}

static const char *summary_of(enum rf_hang how) {
    switch (how) {
    case RF_ALL_BLOCKED: return "no thread can go on";
    case RF_LOCK_CYCLE: return "threads wait for each other, while the rest run on";
    case RF_PROVED_SPINNING: return "nothing will ever change again";
    case RF_ENDLESS_LOOP: return "one loop has gone round for longer than the limit, though other schedules end early";
    case RF_NO_PROGRESS: return "nothing has changed for longer than the limit";
    default:
        return rf_text(
            "the program is still running after %u minutes of its own time, though other schedules end early",
            (unsigned)(rf_time.now / RF_SECOND / 60));
    }
}

struct part {
    const struct rf_thread *thread;
    const char *role;
};

/* In the thread's own space, which knows the names. */
static void add_part_in_hang(void *data) {
    struct part *part = data;
    part->role = rf_text("%s", role_in_hang(part->thread));
    rf_add_party(part->thread->actor.id, part->thread->step.where, with_locks_held(part->thread, part->role));
}

/* The first few parts that differ. Those of a pool's idle threads would crowd out the one that tells. */
struct gist {
    struct {
        struct part part;
        uint32_t alike;
    } kinds[3];
    uint32_t count, others;
};

static void add_to_gist(struct gist *gist, struct part part) {
    for (uint32_t i = 0; i < gist->count; i++) {
        const struct part *known = &gist->kinds[i].part;
        if (known->thread->step.where != part.thread->step.where || strcmp(known->role, part.role) != 0) continue;
        gist->kinds[i].alike++;
        return;
    }
    if (gist->count < RF_COUNT(gist->kinds))
        gist->kinds[gist->count++].part = part;
    else
        gist->others++;
}

static const char *with_gist(const char *summary, const struct gist *gist) {
    for (uint32_t i = 0; i < gist->count; i++) {
        const struct part *part = &gist->kinds[i].part;
        uint32_t alike = gist->kinds[i].alike;
        summary = rf_text("%s%s T%u %s", summary, i ? ";" : ":", part->thread->actor.id, part->role);
        if (alike) summary = rf_text("%s, like %u other%s", summary, alike, plural(alike));
    }
    return gist->others ? rf_text("%s; and %u more", summary, gist->others) : summary;
}

/* Lists every live thread, those at fault first. */
static void word_hang(const struct rf_hang_fault *hang) {
    struct gist gist = {0};
    for (int pass = 0; pass < 2; pass++) {
        bool counts = !gist.count;
        for (uint32_t id = 0; id < rf_thread_count(); id++) {
            const struct rf_thread *thread = rf_thread_at(id);
            if (thread->life.ended || hang->is_at_fault(thread) == pass) continue;
            struct part part = {thread, NULL};
            rf_visit(thread->space, add_part_in_hang, &part, sizeof part);
            if (counts) add_to_gist(&gist, part);
        }
    }
    const char *summary = with_gist(summary_of(hang->how), &gist);
    RF_EACH_MEMBER (member)
        if (member->state == RF_MEMBER_OUTSIDE && hang->how == RF_ALL_BLOCKED)
            summary = rf_text("%s; %s waits for a pipe", summary, rf_name_of_process(member));
    rf_set_message(summary, "");
}

/* The program's own ends. */

static void word_end(const struct rf_thread *self, const char *role, const char *message) {
    rf_add_party(self->actor.id, rf_where_now(self), role);
    rf_set_message(message, "");
}

static const char *fault_words(const struct rf_thread *self, int number, uintptr_t address) {
    enum { NEAR = 1 << 16 };
    if (number != SIGSEGV && number != SIGBUS) return "";
    if (address < NEAR) return rf_text(": a null pointer was used (address %#tx)", address);
    if (self->carrier.stack_low - address < 2 * NEAR) return ": its stack overflowed";
    return rf_text(": address %#tx is not accessible", address);
}

/* In the C++ library, if the program has one. */
extern char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status) __attribute__((weak));

static const char *why_it_aborted(const struct rf_thread *self) {
    uint32_t site = rf_call_site(self);
    const char *callee = rf_site_callee(site);
    if (!strcmp(callee, "abort")) return "called abort";
    const char *mangled = rf_current_exception_name();
    if (!mangled) return strcmp(callee, "std::terminate()") != 0 ? "was aborted by a library" : "called std::terminate";
    rf_bypass(true);
    const char *name = __cxa_demangle ? __cxa_demangle(mangled, NULL, NULL, NULL) : NULL;
    rf_bypass(false);
    return rf_text("ended in an uncaught exception of type %s", name ? name : mangled);
}

static void word_signal(const struct rf_thread *self, const struct rf_signal_fault *signal) {
    uint32_t id = self->actor.id;
    if (signal->number == SIGABRT) {
        const char *cause = why_it_aborted(self);
        word_end(self, cause, rf_text("T%u %s", id, cause));
        return;
    }
    const char *name = rf_name_of_signal(signal->number);
    rf_add_interrupted_party(self, signal->pc, rf_text("received %s", name));
    const char *cause = signal->pc ? fault_words(self, signal->number, signal->address) : "";
    rf_set_message(rf_text("T%u was killed by %s%s", id, name, cause), "");
}

static void word_sanitizer(const struct rf_thread *self, const struct rf_sanitizer_fault *report) {
    const char *what = report->file ? rf_text("\"%s\" at %s:%u", report->description, report->file, report->line)
                                    : report->description;
    word_end(self, "was stopped by the sanitizer", rf_text("a sanitizer reported %s in T%u", what, self->actor.id));
}

static const char *how_it_ended(int status) {
    return WIFEXITED(status) ? rf_text("the program exited with status %d", WEXITSTATUS(status))
                             : rf_text("the program was killed by %s", rf_name_of_signal(WTERMSIG(status)));
}

void rf_word_death(const struct rf_fault *fault) {
    rf_word_fault(fault);
    rf_set_words_aside(rf_running()->member->number);
}

static void word_blamed_death(const struct rf_death_fault *death) {
    const char *cause = rf_take_words_back(death->member->number), *process = rf_name_of_process(death->member);
    if (death->sequel && death->sequel->type == RF_FAULT_EXIT)
        rf_set_message(rf_text("%s, which ended %s; then %s", cause, process, how_it_ended(death->sequel->exit)), "");
    else if (death->member->death.is_seen)
        rf_set_message(
            rf_text("%s, which ended %s; the program asked how it had ended, and passed all the same", cause, process),
            "");
    else
        rf_set_message(rf_text("%s, which ended %s; no process asked how it had ended", cause, process), "");
}

/* A parent's failed check may be about a child's death, or have nothing to do with it. */
static void add_deaths(void) {
    RF_EACH_MEMBER (member)
        if (rf_has_died_unexpectedly(member)) rf_take_words_back(member->number);
}

void rf_word_fault(const struct rf_fault *fault) {
    struct rf_thread *self = rf_running();
    uint32_t id = self->actor.id;
    switch (fault->type) {
    case RF_FAULT_RACE: word_race(self, &fault->race); break;
    case RF_FAULT_HEAP: word_heap_fault(self, &fault->heap); break;
    case RF_FAULT_STORAGE: word_storage_fault(self, &fault->storage); break;
    case RF_FAULT_UNSAFE_CALL: word_unsafe_call(self, &fault->unsafe_call); break;
    case RF_FAULT_FREE: word_bad_free(self, fault->free.address, fault->free.block); break;
    case RF_FAULT_MISUSE: word_misuse(self, &fault->misuse); break;
    case RF_FAULT_HANG: word_hang(&fault->hang); break;
    case RF_FAULT_SIGNAL: word_signal(self, &fault->signal); break;
    case RF_FAULT_SANITIZER: word_sanitizer(self, &fault->sanitizer); break;
    case RF_FAULT_DEATH: word_blamed_death(&fault->death); break;
    case RF_FAULT_EARLIER: rf_word_failure(fault->earlier); break;
    case RF_FAULT_LEAK: rf_word_leak(&fault->leak); break;
    case RF_FAULT_MEMORY: rf_word_memory(&fault->memory); break;
    case RF_FAULT_HISTORY: rf_word_history(); break;
    case RF_FAULT_STALL:
        rf_add_interrupted_party(self, fault->stall, "was still running");
        rf_set_message(rf_text("T%u ran for longer than --timeout without a step or a memory access", id), "");
        break;
    case RF_FAULT_EXIT: word_end(self, "ended the process", how_it_ended(fault->exit)); break;
    case RF_FAULT_ASSERTION:
        word_end(self, "failed the assertion", rf_text("assertion `%s` failed in T%u", fault->assertion, id));
        if (!self->member->number) add_deaths();
        break;
    }
}
