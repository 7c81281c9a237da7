#include "on_demand.h"

#include <fcntl.h>
#include <stddef.h>
#include <stdnoreturn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "helper.h"
#include "loop.h"
#include "pod.h"
#include "vm.h"

enum { BACKLOG = 64, PAUSE_MS = 200 };

struct program {
  const char *path;
  const char *socket_name;  // Abstract, so that it is on no disk and in no snapshot.
  bool padded;              // With dots to the full size, since some Node.js versions add NULs.
  bool in_vm;               // Only there, with a file of that name in memory, which all may use.
  struct watch watch;
  struct timer pause;
  pid_t pid;
};

static struct program programs[] = {
    {.path = "/usr/lib/cubby/screen", .socket_name = "/tmp/.X11-unix/X0"},
    {.path = "/usr/lib/cubby/browser", .socket_name = "cubby-browser", .padded = true},
    {.path = "/usr/lib/cubby/docker", .socket_name = "/run/cubby/docker.sock", .in_vm = true},
};

enum { PROGRAMS = sizeof programs / sizeof *programs };

static noreturn void run(const struct program *program) {
  const char *const env[] = {"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "LANG=C.UTF-8", "DISPLAY=:0",
                             // Outside a pod, the list ends here.
                             in_pod() ? "http_proxy=http://127.0.0.1:1" : NULL,
                             "https_proxy=http://127.0.0.1:1", NULL};
  offer_to_oom_killer();
  begin_as_command();
  execle(program->path, program->path, NULL, env);
  _exit(1);
}

// Those who connected would wait for ever, and their connections would start it again and again.
static void turn_away(struct program *program) {
  fcntl(program->watch.fd, F_SETFL, O_NONBLOCK);
  for (int fd, i = 0; i <= BACKLOG && (fd = accept(program->watch.fd, NULL, NULL)) >= 0; i++) {
    close(fd);
  }
  program->pid = 0;
  timer_start(&program->pause, PAUSE_MS);
}

static void start(void *owner, uint32_t events) {
  (void)events;
  struct program *program = owner;
  watch_for(&program->watch, 0);
  // The guest's own standard streams lead out of the sandbox.
  int null = open("/dev/null", O_RDWR | O_CLOEXEC | O_NONBLOCK);
  program->pid = null < 0 ? -1 : helper_fork((int[]){null, null, null, program->watch.fd}, 4);
  if (program->pid == 0) run(program);
  close(null);
  if (program->pid < 0) turn_away(program);
}

static void await_connection(void *owner) {
  struct program *program = owner;
  watch_for(&program->watch, EPOLLIN);
}

static socklen_t address_of(const struct program *program, struct sockaddr_un *address) {
  size_t length = strlen(program->socket_name);
  if (program->in_vm) {
    memcpy(address->sun_path, program->socket_name, length);
    return sizeof *address;
  }
  memset(address->sun_path + 1, '.', sizeof address->sun_path - 1);
  memcpy(address->sun_path + 1, program->socket_name, length);
  return (socklen_t)(program->padded ? sizeof *address
                                     : offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

static int listen_for(const struct program *program) {
  if (access(program->path, X_OK) < 0 || (program->in_vm && !in_vm())) return -1;
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  socklen_t size = address_of(program, &address);
  int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (bind(fd, (struct sockaddr *)&address, size) == 0 && listen(fd, BACKLOG) == 0) {
    if (program->in_vm) chmod(program->socket_name, 0666);
    return fd;
  }
  close(fd);
  return -1;
}

void on_demand_open(void) {
  for (struct program *program = programs; program < programs + PROGRAMS; program++) {
    int fd = listen_for(program);
    if (fd < 0) continue;
    program->watch = (struct watch){.fd = fd, .ready = start, .owner = program};
    program->pause = (struct timer){.due = await_connection, .owner = program};
    await_connection(program);
  }
}

void on_demand_child_ended(pid_t pid) {
  for (struct program *program = programs; program < programs + PROGRAMS; program++) {
    if (program->pid == pid) turn_away(program);
  }
}
