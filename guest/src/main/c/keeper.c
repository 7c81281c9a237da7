#include "keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdnoreturn.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "account.h"
#include "helper.h"
#include "kernel.h"
#include "vm.h"

enum { REPORT_FD = 3, SIGNALLED = 128, CANNOT_RUN = 126, NOT_FOUND = 127 };

// The serial travels in the soft RLIMIT_LOCKS: every descendant inherits that, /proc shows it to
// anyone, and Linux has not enforced it since 2.4.
static const int64_t SERIAL_BASE = 1LL << 40;

static uint32_t own_serial;

static void send_report(struct report report) {
  report.serial = own_serial;
  write(REPORT_FD, &report, sizeof report);
}

static noreturn void give_up(enum refusal reason) {
  send_report((struct report){.kind = REPORT_REFUSED, .value = errno, .reason = reason});
  _exit(0);
}

// Hard limits stay as they are: sudo's pam_limits fails when it cannot raise one back.
static void set_soft_limit(int resource, int64_t value) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) < 0 || (rlim_t)value > limit.rlim_cur) return;
  limit.rlim_cur = (rlim_t)value;
  setrlimit(resource, &limit);
}

static const char *variable(char **env, const char *name) {
  size_t length = strlen(name);
  for (; *env; env++) {
    if (strncmp(*env, name, length) == 0 && (*env)[length] == '=') return *env + length + 1;
  }
  return NULL;
}

static void default_variable(char **env, const char *name, const char *value) {
  if (!value || variable(env, name)) return;
  while (*env) env++;
  if (asprintf(env, "%s=%s", name, value) < 0) give_up(REFUSED_EXHAUSTED);
}

// Opening /dev/stderr or /dev/tty anew takes permission on the pipe or terminal itself.
static void hand_over_stdio(const struct account *account, bool has_terminal) {
  if (has_terminal) {
    ioctl(STDIN_FILENO, TIOCSCTTY, 0);
    fchown(STDIN_FILENO, account->uid, (gid_t)-1);
    return;
  }
  fcntl(STDIN_FILENO, F_SETFL, 0);
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode)) fchown(fd, account->uid, account->gid);
  }
}

// Returns only if `program` did not run, with ENOENT unless something of that name was found.
static int try_program(const struct launch *launch, char *program) {
  launch->argv[0] = program;
  if (strchr(program, '/')) {
    execve(program, launch->argv, launch->env);
    return errno == ENOTDIR ? ENOENT : errno;
  }
  const char *folder = variable(launch->env, "PATH");
  if (!folder) folder = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
  int error = ENOENT;
  for (const char *end; folder; folder = *end ? end + 1 : NULL) {
    end = strchrnul(folder, ':');
    char path[PATH_MAX];
    int length = (int)(end - folder);
    if (snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", program) >=
        PATH_MAX) {
      continue;
    }
    execve(path, launch->argv, launch->env);
    int failure = errno;
    if (failure != ENOENT && access(path, F_OK) == 0) error = failure;
  }
  return error;
}

static noreturn void run_program(const struct launch *launch) {
  for (char **program = launch->programs; *program; program++) {
    int error = try_program(launch, *program);
    if (error != ENOENT) {
      dprintf(STDERR_FILENO, "%s: %s\n", *program, strerror(error));
      _exit(CANNOT_RUN);
    }
  }
  for (char **program = launch->programs; *program; program++) {
    dprintf(STDERR_FILENO, "%s%s", *program, program[1] ? " or " : ": command not found\n");
  }
  _exit(NOT_FOUND);
}

static noreturn void lead(const struct launch *launch) {
  setsid();
  offer_to_oom_killer();
  vm_join_commands();
  struct account account;
  if (!account_find(launch->user, &account)) give_up(REFUSED_NO_USER);
  hand_over_stdio(&account, launch->has_terminal);
  if (!account_join_groups(&account) || setuid(account.uid) < 0) give_up(REFUSED_NO_USER);
  if (chdir(launch->directory) < 0) give_up(REFUSED_NO_DIRECTORY);
  default_variable(launch->env, "HOME", account.home);
  default_variable(launch->env, "USER", account.name);
  default_variable(launch->env, "LOGNAME", account.name);

  // After setuid, so that the command starts even when its user is at the limit.
  int64_t allowance = process_allowance();
  if (allowance > 0) set_soft_limit(RLIMIT_NPROC, allowance);

  send_report((struct report){.kind = REPORT_STARTED, .value = getpid()});
  close(REPORT_FD);
  begin_as_command();
  run_program(launch);
}

static noreturn void keep(pid_t leader) {
  // Reporting comes before reaping: if this process is killed between them, PID 1 inherits the
  // zombie, and the exit code with it.
  siginfo_t child;
  while (waitid(P_ALL, 0, &child, WEXITED | WNOWAIT) == 0) {
    if (child.si_pid == leader) {
      int code = child.si_status + (child.si_code == CLD_EXITED ? 0 : SIGNALLED);
      send_report((struct report){.kind = REPORT_EXITED, .value = code});
      leader = 0;
    }
    waitpid(child.si_pid, NULL, 0);
  }
  _exit(0);
}

pid_t keeper_start(const struct launch *launch, uint32_t serial, const int stdio[3],
                   int report_fd) {
  pid_t keeper = helper_fork((int[]){stdio[0], stdio[1], stdio[2], report_fd}, REPORT_FD + 1);
  if (keeper != 0) return keeper;

  own_serial = serial;
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  set_soft_limit(RLIMIT_LOCKS, SERIAL_BASE + serial);
  pid_t leader = fork();
  if (leader < 0) give_up(REFUSED_EXHAUSTED);
  if (leader == 0) lead(launch);
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) close(fd);
  keep(leader);
}

uint32_t inherited_serial(pid_t pid) {
  char limits[2048];
  read_process_file(pid, "limits", limits, sizeof limits);
  int64_t value = number_after(limits, "Max file locks");
  return value > SERIAL_BASE && value <= SERIAL_BASE + UINT32_MAX ? (uint32_t)value : 0;
}

int exit_code_of(int wait_status) {
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : SIGNALLED + WTERMSIG(wait_status);
}
