#include "stdio_ends.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

static bool open_pipe(struct stdio_ends *ends, int stream) {
  int fds[2];
  if (pipe(fds) < 0) return false;
  bool command_reads = stream == STDIN_FILENO;
  ends->command[stream] = fds[!command_reads];
  ends->guest[stream] = fds[command_reads];
  return fcntl(ends->guest[stream], F_SETFL, O_NONBLOCK) == 0;
}

static bool open_pipes(struct stdio_ends *ends, bool open_stdin) {
  // Not an empty pipe: tools such as ripgrep would search that in place of the folder.
  if (!open_stdin) ends->command[STDIN_FILENO] = open("/dev/null", O_RDONLY | O_NONBLOCK);
  if (ends->command[STDIN_FILENO] < 0) {
    if (!open_pipe(ends, STDIN_FILENO)) return false;
    if (!open_stdin) {
      close(ends->guest[STDIN_FILENO]);
      ends->guest[STDIN_FILENO] = -1;
    }
  }
  return open_pipe(ends, STDOUT_FILENO) && open_pipe(ends, STDERR_FILENO);
}

static bool open_terminal(struct stdio_ends *ends, const struct winsize *size, bool open_stdin) {
  int master = ends->terminal = open("/dev/ptmx", O_RDWR | O_NOCTTY | O_NONBLOCK);
  char name[32];
  struct termios settings;
  if (master < 0 || unlockpt(master) < 0 || ptsname_r(master, name, sizeof name) != 0 ||
      tcgetattr(master, &settings) < 0) {
    return false;
  }
  settings.c_iflag |= IUTF8;
  tcsetattr(master, TCSANOW, &settings);
  ioctl(master, TIOCSWINSZ, size);

  int slave = ends->command[STDIN_FILENO] = open(name, O_RDWR | O_NOCTTY);
  if (slave < 0 || (ends->command[STDOUT_FILENO] = dup(slave)) < 0 ||
      (ends->command[STDERR_FILENO] = dup(slave)) < 0 ||
      (ends->guest[STDOUT_FILENO] = dup(master)) < 0) {
    return false;
  }
  if (!open_stdin) return write(master, &settings.c_cc[VEOF], 1) == 1;
  return (ends->guest[STDIN_FILENO] = dup(master)) >= 0;
}

bool stdio_open(struct stdio_ends *ends, const struct winsize *size, bool open_stdin) {
  *ends = (struct stdio_ends){{-1, -1, -1}, {-1, -1, -1}, -1};
  if (size ? open_terminal(ends, size, open_stdin) : open_pipes(ends, open_stdin)) return true;
  stdio_close(ends);
  return false;
}

static void close_each(int *fds, int count) {
  int error = errno;
  for (int i = 0; i < count; i++) {
    if (fds[i] >= 0) close(fds[i]);
    fds[i] = -1;
  }
  errno = error;
}

void stdio_close_command_ends(struct stdio_ends *ends) {
  close_each(ends->command, 3);
}

void stdio_close(struct stdio_ends *ends) {
  close_each(ends->command, 3);
  close_each(ends->guest, 3);
  close_each(&ends->terminal, 1);
}
