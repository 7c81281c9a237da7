// Holds a pod's namespaces open.
#include <signal.h>
#include <unistd.h>

int main(void) {
  // The kernel then collects the orphans of a pod whose containers share their processes.
  signal(SIGCHLD, SIG_IGN);
  for (;;) {
    pause();
  }
}
