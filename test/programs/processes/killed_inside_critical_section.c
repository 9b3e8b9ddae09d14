// A worker is killed between two stores. The next owner of the robust mutex is told, and must repair the pair.
// expect: assertion
// options: --runs=200
// fixed: -DFIXED
#include "shared.h"

struct pair {
    pthread_mutex_t lock;
    atomic_int left, right;
};

int main(void) {
    struct pair *pair = share(sizeof *pair);
    init_shared_mutex(&pair->lock);
    pid_t child = fork();
    if (!child) {
        pthread_mutex_lock(&pair->lock);
        pair->left++;
        pair->right++;
        pthread_mutex_unlock(&pair->lock);
        pause();
    }
    kill(child, SIGKILL);
    if (pthread_mutex_lock(&pair->lock) == EOWNERDEAD) {
        pthread_mutex_consistent(&pair->lock);
#ifdef FIXED
        pair->right = pair->left;
#endif
    }
    assert(pair->left == pair->right);
    pthread_mutex_unlock(&pair->lock);
    assert(WTERMSIG(status_of(child)) == SIGKILL);
}
