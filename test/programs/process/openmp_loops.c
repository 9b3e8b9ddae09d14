// OpenMP parallel loops with a reduction, a critical section, an atomic and tasks; libomp does the synchronizing.
// expect: clean
// cflags: -fopenmp
// needs: libomp-N-dev
#include <assert.h>

enum { N = 12 };

int main(void) {
    int squares[N], sum = 0, largest = 0, visits = 0, left = 0, right = 0;
#pragma omp parallel num_threads(3)
    {
#pragma omp for
        for (int i = 0; i < N; i++) squares[i] = i * i;

#pragma omp for schedule(dynamic) reduction(+ : sum)
        for (int i = 0; i < N; i++) {
            sum += squares[N - 1 - i];
#pragma omp critical
            if (squares[i] > largest) largest = squares[i];
#pragma omp atomic
            visits++;
        }
    }
    assert(sum == 506 && largest == 121 && visits == N);

#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task shared(left)
        left = sum;
#pragma omp task shared(right)
        right = largest;
#pragma omp taskwait
        assert(left + right == 627);
    }
}
