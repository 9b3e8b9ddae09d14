/* Usage: deny personality|dispatch|namespaces|ptrace COMMAND...
 * Runs a command as on a host that forbids turning ASLR off, whose kernel lacks syscall user dispatch, or that forbids
 * new namespaces or tracing. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SET_SYSCALL_USER_DISPATCH = 59 };

/* A call fails if its first argument passes a test. */
static const struct denial {
    const char *name;
    unsigned call, test, operand, error;
} denials[] = {
    {"personality", SYS_personality, BPF_JEQ, ADDR_NO_RANDOMIZE, EPERM},
    {"dispatch", SYS_prctl, BPF_JEQ, SET_SYSCALL_USER_DISPATCH, EINVAL},
    {"namespaces", SYS_unshare, BPF_JGE, 0, EPERM},
    {"namespaces", SYS_clone, BPF_JSET, CLONE_NEWUSER | CLONE_NEWNS, EPERM},
    {"namespaces", SYS_clone3, BPF_JGE, 0, ENOSYS},
    {"ptrace", SYS_ptrace, BPF_JGE, 0, EPERM},
};

static int deny(const struct denial *denial) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, denial->call, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[0])),
        BPF_JUMP(BPF_JMP | denial->test | BPF_K, denial->operand, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | denial->error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){sizeof rules / sizeof *rules, rules});
}

int main(int argc, char **argv) {
    if (argc < 3) return 125;
    int error = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    for (size_t i = 0; i < sizeof denials / sizeof *denials && !error; i++)
        if (!strcmp(argv[1], denials[i].name)) error = deny(&denials[i]);
    if (!error) execvp(argv[2], argv + 2);
    perror("deny");
    return 125;
}
