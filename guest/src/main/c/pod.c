#include "pod.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "attachment.h"
#include "helper.h"
#include "reply.h"
#include "transfer.h"

enum { REACH_TIMEOUT_MS = 2000 };

static struct endpoint gateway_endpoint;
static bool halted;

bool pod_install(const char *folder) {
  // Kubernetes makes the folder for everyone to write.
  if (chmod(folder, 0755) < 0 || chdir(folder) < 0) return false;
  int from = open("/proc/self/exe", O_RDONLY);
  int to = open("guest", O_WRONLY | O_CREAT | O_TRUNC, 0755);
  ssize_t count = -1;
  while (from >= 0 && to >= 0 && (count = sendfile(to, from, NULL, 1 << 20)) > 0) continue;
  return count == 0;
}

static bool parse_endpoint(const char *host, uint16_t port, struct endpoint *result) {
  struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_port = htons(port)};
  struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
  if (inet_pton(AF_INET, host, &v4.sin_addr) == 1) {
    memcpy(&result->address, &v4, result->size = sizeof v4);
  } else if (inet_pton(AF_INET6, host, &v6.sin6_addr) == 1) {
    memcpy(&result->address, &v6, result->size = sizeof v6);
  } else {
    errno = EINVAL;
    return false;
  }
  return true;
}

int pod_open(const char *gateway) {
  struct endpoint any;
  if (!parse_endpoint(gateway, POD_GATEWAY_PORT, &gateway_endpoint)) return -1;
  int family = gateway_endpoint.address.ss_family;
  parse_endpoint(family == AF_INET ? "0.0.0.0" : "::", POD_GUEST_PORT, &any);
  int fd = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  return bind(fd, (struct sockaddr *)&any.address, any.size) < 0 ? -1 : fd;
}

bool in_pod(void) {
  return gateway_endpoint.size > 0;
}

const struct endpoint *pod_gateway(void) {
  return &gateway_endpoint;
}

static void set_option(int fd, int level, int name, int value) {
  setsockopt(fd, level, name, &value, sizeof value);
}

void pod_tune(int fd) {
  set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
  set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, 30);
  set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, 10);
  set_option(fd, IPPROTO_TCP, TCP_KEEPCNT, 3);
}

bool pod_is_halted(void) {
  return halted;
}

void handle_halt(int fd) {
  // A repeat must spare the walk that the first one was for.
  if (!halted) {
    halted = true;
    // Or their readers would be told that the commands had ended by themselves.
    for (struct command *each = commands_first(); each; each = each->next) attachment_close(each);
    kill(-1, SIGKILL);
  }
  reply_ok(fd);
}

void handle_resume(int fd) {
  halted = false;
  reply_ok(fd);
}

static bool connects(const struct endpoint *target) {
  struct pollfd attempt = {
      .fd = socket(target->address.ss_family, SOCK_STREAM | SOCK_NONBLOCK, 0),
      .events = POLLOUT,
  };
  if (connect(attempt.fd, (const struct sockaddr *)&target->address, target->size) == 0) {
    return true;
  }
  return errno == EINPROGRESS && poll(&attempt, 1, REACH_TIMEOUT_MS) == 1 &&
         attempt.revents == POLLOUT;
}

void handle_reach(int fd, struct reader *request) {
  const char *host = get_text(request);
  uint16_t port = (uint16_t)get_u32(request);
  struct endpoint target;
  if (request->failed || !parse_endpoint(host, port, &target)) return refuse_malformed(fd);
  pid_t helper = helper_fork(&fd, 1);
  if (helper < 0) return refuse(fd, REFUSED_EXHAUSTED, strerror(errno));
  if (helper == 0) {
    put_u8(begin_sending(FRAME_OK), connects(&target));
    end_sending();
    send_end();
  }
  close(fd);
}
