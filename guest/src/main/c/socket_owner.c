#include "socket_owner.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "census.h"

enum { MAX_DESCRIPTORS_SEARCHED = 4096 };

// From linux/netlink.h and linux/inet_diag.h (see sock_diag(7)), which musl does not carry.
enum { NETLINK_SOCK_DIAG = 4, SOCK_DIAG_BY_FAMILY = 20, NLM_F_REQUEST = 1 };

struct netlink_header {
  uint32_t length;
  uint16_t type, flags;
  uint32_t sequence, port;
};

struct socket_id {
  uint16_t source_port, destination_port;
  uint32_t source[4], destination[4], interface, cookie[2];
};

struct diag_request {
  struct netlink_header header;
  uint8_t family, protocol, extensions, padding;
  uint32_t states;
  struct socket_id id;
};

struct diag_reply {
  struct netlink_header header;
  uint8_t family, state, timer, retransmits;
  struct socket_id id;
  uint32_t expires, receive_queue, send_queue, uid, inode;
};

// The inode of the socket at the other end, or 0.
static uint32_t peer_inode(int accepted, const struct sockaddr_in *destination) {
  struct sockaddr_in source;
  socklen_t size = sizeof source;
  if (getpeername(accepted, (struct sockaddr *)&source, &size) < 0) return 0;
  struct diag_request request = {
      .header = {.length = sizeof request, .type = SOCK_DIAG_BY_FAMILY, .flags = NLM_F_REQUEST},
      .family = AF_INET,
      .protocol = IPPROTO_TCP,
      .states = ~0U,
      .id = {.source_port = source.sin_port,
             .destination_port = destination->sin_port,
             .source = {source.sin_addr.s_addr},
             .destination = {destination->sin_addr.s_addr},
             .cookie = {~0U, ~0U}},
  };
  int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
  if (fd < 0) return 0;
  struct diag_reply reply;
  bool found = write(fd, &request, sizeof request) == sizeof request &&
               read(fd, &reply, sizeof reply) == sizeof reply &&
               reply.header.type == SOCK_DIAG_BY_FAMILY;
  close(fd);
  return found ? reply.inode : 0;
}

static void read_files_as(uid_t uid, gid_t gid) {
  setfsgid(gid);
  setfsuid(uid);
  // Any change of ids sets this to the host's default.
  prctl(PR_SET_DUMPABLE, 0);
}

static bool folder_has_link(const char *path, const char *target, int *budget) {
  DIR *folder = opendir(path);
  if (!folder) return false;
  bool found = false;
  for (const struct dirent *entry; !found && *budget > 0 && (entry = readdir(folder)); --*budget) {
    char link[32] = {0};
    readlinkat(dirfd(folder), entry->d_name, link, sizeof link - 1);
    found = strcmp(link, target) == 0;
  }
  closedir(folder);
  return found;
}

static bool holds(pid_t pid, const char *socket_name, int *budget) {
  char path[32];
  snprintf(path, sizeof path, "/proc/%d/fd", pid);
  struct stat status;
  if (stat(path, &status) < 0) return false;
  // Without CAP_SYS_PTRACE, even root sees a process's descriptors only under that process's ids.
  read_files_as(status.st_uid, status.st_gid);
  bool found = folder_has_link(path, socket_name, budget);
  read_files_as(geteuid(), getegid());
  return found;
}

static const struct command *search_descriptors(uint32_t inode) {
  struct census census;
  if (!inode || !census_take(&census)) return NULL;
  char socket_name[32];
  snprintf(socket_name, sizeof socket_name, "socket:[%u]", inode);
  const struct command *owner = NULL;
  int budget = MAX_DESCRIPTORS_SEARCHED;
  // Newest first: the likeliest to be connecting.
  for (size_t i = census.count; !owner && budget > 0 && i-- > 0;) {
    const struct process *process = &census.processes[i];
    if (process->command && holds(process->pid, socket_name, &budget)) owner = process->command;
  }
  census_free(&census);
  return owner;
}

const struct command *socket_owner(int accepted, const struct sockaddr_in *destination) {
  const struct command *live = NULL;
  for (const struct command *command = commands_first(); command; command = command->next) {
    if (command->gone) continue;
    if (live) return search_descriptors(peer_inode(accepted, destination));
    live = command;
  }
  return live;
}
