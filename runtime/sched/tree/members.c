/* members.c: how processes begin and end.
 *
 * Invariant: a space tears itself down, while it has the turn. So all that an end means to others, such as a closed
 * pipe or an abandoned lock, has happened before their next step.
 */
#include "memory/sharing.h"
#include "sched/allocation.h"
#include "sched/carrier.h"
#include "sched/execution.h"
#include "sched/lifecycle.h"
#include "sched/progress/spin.h"
#include "sched/resource.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"

#include <linux/futex.h>

RF_WORLD struct rf_family rf_family;

struct rf_member *rf_new_member(struct rf_member *parent) {
    struct rf_member *member = rf_alloc(sizeof *member), *kin = parent ? parent : rf_family.program;
    *member = (struct rf_member){.parent = parent, .state = RF_MEMBER_GONE};
    member->pid = RF_FIRST_TID + (int)rf_thread_count();
    if (kin) {
        member->number = rf_family.youngest->number + 1;
        member->group = kin->group;
        member->session = kin->session;
        memcpy(member->name, kin->name, sizeof member->name);
    }
    *(kin ? &rf_family.youngest->next : &rf_family.program) = member;
    return rf_family.youngest = member;
}

struct rf_space *rf_new_space(int real_pid) {
    if (rf_family.space_count == RF_MOST_SPACES)
        rf_refuse("the program starts more than %d processes in one execution; give it less to do", RF_MOST_SPACES);
    struct rf_space *space = rf_alloc(sizeof *space), **link = &rf_family.root;
    *space = (struct rf_space){.real_pid = real_pid, .number = rf_family.space_count++};
    while (*link) link = &(*link)->next;
    return *link = space;
}

static void set_state(struct rf_member *member, enum rf_member_state state) {
    rf_family.scheduled_count += (state == RF_MEMBER_SCHEDULED) - (member->state == RF_MEMBER_SCHEDULED);
    rf_family.outside_count += (state == RF_MEMBER_OUTSIDE) - (member->state == RF_MEMBER_OUTSIDE);
    member->state = state;
}

static void lead(struct rf_thread *thread, struct rf_member *member, struct rf_space *space) {
    set_state(member, RF_MEMBER_SCHEDULED);
    member->leader = thread;
    member->space = thread->space = space;
    member->real_pid = space->real_pid;
    thread->member = member;
    thread->life.tid = member->pid;
}

void rf_family_init(struct rf_thread *main, int pid) {
    struct rf_member *member = rf_new_member(NULL);
    member->group = member->session = RF_STARTER_PID;
    if (pid) member->pid = pid;
    rf_deaths_init();
    lead(main, member, rf_process.space = rf_new_space(0));
    rf_process.space->has_root_code = true;
}

/* The child holds its copies of the locks that the forking thread holds. */
static void inherit_locks(const struct rf_thread *parent, struct rf_thread *child) {
    for (uint32_t i = 0; i < parent->actor.held_count; i++) {
        struct rf_held held = parent->actor.held[i];
        if (held.address & RF_SHARED_MEMORY) continue;
        held.address = rf_local_address(held.address) | (uintptr_t)child->space->number << RF_ADDRESS_BITS;
        RF_RESERVE(child->actor.held, child->actor.held_count, child->sync.held_capacity);
        child->actor.held[child->actor.held_count++] = held;
    }
}

struct rf_thread *rf_fork_thread(struct rf_thread *self) {
    struct rf_thread *child = rf_new_thread(self);
    lead(child, rf_new_member(self->member), rf_new_space(0));
    child->space->has_root_code = self->space->has_root_code;
    rf_family.work += RF_FORK_WORK;
    rf_calls_inherit(&child->calls, &self->calls);
    child->carrier = self->carrier;
    child->cancel = (struct rf_cancellation){false, self->cancel.disabled, self->cancel.async};
    child->life.start = self->life.start;
    child->run.starter = self;
    inherit_locks(self, child);
    rf_enrol(child, self);
    rf_host.thread_created(self, child, NULL);
    rf_announce_thread(self, child);
    return child;
}

void rf_enter_space(struct rf_thread *thread) {
    rf_process.space = thread->space;
    rf_process.exit_handlers = (struct rf_stamp){0};
    rf_process.is_untried = true;
    rf_sharing.space = (uintptr_t)thread->space->number << RF_ADDRESS_BITS;
    rf_me = thread;
    rf_fast = (struct rf_fast_path){thread->view.now.epoch, RF_ACCESS_BUDGET, &thread->calls};
}

void rf_become_child(struct rf_thread *child) {
    rf_enter_space(child);
    rf_world.running = child;
    child->member->real_pid = child->space->real_pid;
    rf_shadow_init();
    rf_carrier_keep_only(child);
    rf_forget_frees();
    rf_host.space_began();
}

struct rf_thread *rf_first_thread(struct rf_member *member, struct rf_space *space, struct rf_thread *creator) {
    struct rf_thread *thread = rf_new_thread(creator);
    lead(thread, member, space);
    rf_family.work += RF_EXEC_WORK;
    thread->life.created_at = creator->step.where;
    rf_enrol(thread, creator);
    rf_acquire(&thread->view, &member->past);
    rf_acquire(&thread->view, &rf_family.outside);
    return thread;
}

void rf_end_siblings(struct rf_thread *self) {
    for (uint32_t at = rf_live_count(); at-- > 0;) {
        struct rf_thread *thread = rf_world.live.threads[at];
        if (thread == self || !rf_is_here(thread)) continue;
        rf_acquire(&self->view, &thread->view.now);
        rf_break_off_wait(thread);
        rf_host.thread_ending(self, thread);
        rf_retire(thread);
    }
    /* Whoever was to go on once this thread reached a step may be one of those. */
    while (self->run.starter && self->run.starter->life.ended) self->run.starter = self->run.starter->run.starter;
}

static void give_up_holdings(struct rf_thread *self) {
    struct rf_member *member = self->member;
    for (uint32_t id = 0; id < rf_thread_count(); id++)
        if (rf_is_here(rf_thread_at(id))) rf_acquire(&self->view, &rf_thread_at(id)->life.at_end);
    rf_host.thread_ending(self, self);
    for (struct rf_timer *timer = rf_time.first, *later; timer; timer = later) {
        later = timer->later;
        if (timer->space == rf_here()) rf_timer_cancel(timer);
    }
    rf_host.space_ending(self);
    rf_release(&self->view, &member->past);
    rf_note_effect(self);
}

static void leave_space(struct rf_member *member) {
    member->space = NULL;
    set_state(member, RF_MEMBER_OUTSIDE);
    if (rf_is_root()) return;
    struct rf_space **link = &rf_family.root;
    while (*link != rf_here()) link = &(*link)->next;
    *link = rf_here()->next;
    rf_family.root->processor_time_of_ended += rf_here()->processor_time;
}

void rf_end_space(struct rf_thread *self) {
    give_up_holdings(self);
    leave_space(self->member);
}

void rf_look_for_ends(void) {
    if (rf_has_tree()) rf_learn_for_later(RF_LINGERING_POINT);
}

static void hand_down_children(struct rf_member *member) {
    struct rf_member *heir = member->parent;
    while (heir && !heir->adopts_orphans) heir = heir->parent;
    RF_EACH_MEMBER (child) {
        if (child->parent != member || child->state == RF_MEMBER_GONE) continue;
        child->parent = heir;
        child->lost_parent = member;
        if (!heir && child->state == RF_MEMBER_ZOMBIE) child->state = RF_MEMBER_GONE;
    }
}

void rf_end_member(struct rf_member *member, int status) {
    member->status = status;
    set_state(member, member->parent ? RF_MEMBER_ZOMBIE : RF_MEMBER_GONE);
    hand_down_children(member);
    if (member->has_stand_in) {
        rf_stamp_join(&rf_family.outside, &member->past);
        __atomic_store_n(&member->has_ended, 1, __ATOMIC_RELEASE);
        rf_syscall(SYS_futex, &member->has_ended, FUTEX_WAKE, 1);
        rf_stir_outside();
    }
    rf_host.member_ended(member);
    rf_end_if_over();
}

void rf_vacate(struct rf_thread *self) {
    rf_retire(self);
    rf_leave_to_root();
    for (;;) rf_syscall(SYS_exit_group, 0);
}

void rf_end_process(struct rf_thread *self, int status) {
    if (rf_process.is_apart) rf_end_apart(self->member, status);
    rf_end_siblings(self);
    give_up_holdings(self);
    if (rf_is_point(RF_LINGERING_POINT)) {
        self->member->is_ending = self->cancel.disabled = true;
        self->run.signalled = false;
        rf_simple_step(self, RF_OP_EXIT, rf_call_site(self));
        rf_note_use(self, rf_resource(RF_KERNEL, 0), RF_CHANGES);
        rf_release(&self->view, &self->member->past);
        rf_note_effect(self);
    }
    leave_space(self->member);
    rf_end_member(self->member, status);
    rf_vacate(self);
}
