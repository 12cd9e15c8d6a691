// flags: -fopenmp
// threads: default
// A child forked after a parallel region can run one of its own, and so can its parent.
#include <sys/wait.h>
#include <unistd.h>

static int team_works(void) {
  int sum = 0;
#pragma omp parallel for num_threads(4) reduction(+ : sum)
  for (int i = 1; i <= 100; i++)
    sum += i;
  return sum == 5050;
}

int main(void) {
  if (!team_works())
    return 1;
  pid_t child = fork();
  if (child == 0) {
    alarm(10); // A hung child must not outlive the test for long.
    _exit(!team_works());
  }
  int status;
  if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
    return 2;
  return team_works() ? 0 : 3;
}
