package dev.cubby.core.guest;

import dev.cubby.core.id.ProcessId;
import dev.cubby.sdk.ProcessInfo;
import dev.cubby.sdk.TerminalSize;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The mechanisms that PID 1 of one sandbox offers. Safe for many threads; holds no connection.
 *
 * <p>The guest may lie or stall, so every read has a bound and, except where a method waits on a
 * command or a peer, a deadline. Failures are {@link CubbyException}s that a model can act on:
 * {@code UNAVAILABLE} means that the guest did not answer and the outcome is unknown; any other
 * code means that it refused.
 */
public interface Guest {
  /**
   * Starts a command and attaches to it from the start. A repeated id only attaches.
   *
   * @throws CubbyException {@code INVALID} naming a missing directory or user, {@code NO_CAPACITY}
   *     when the sandbox is out of processes, memory or terminals; nothing ran in either case
   */
  ProcessStream spawn(ProcessId id, Command command);

  /**
   * Attaches to a command, acknowledging all before {@code from}.
   *
   * @throws CubbyException {@code NOT_FOUND} if the guest does not know it
   */
  ProcessStream attach(ProcessId id, OutputCursor from);

  /**
   * Feeds standard input, waiting while the pipe is full.
   *
   * @param close end the input afterwards (on a terminal, type its end-of-file character)
   * @param patience how long to wait for the command to read, before {@code CONFLICT}
   * @return false if its input had been closed or the command is gone, which is no error
   */
  boolean write(ProcessId id, byte[] input, boolean close, Duration patience);

  /** Resizes a command's terminal; does nothing if it has none or is gone. */
  void resize(ProcessId id, TerminalSize size);

  /**
   * Sends TERM to a command's whole tree and KILL after {@code grace}. Returns at once; does
   * nothing if the command is gone.
   */
  void stop(ProcessId id, Duration grace);

  /** The live processes under each command that has any: at most 100 of each. */
  Map<ProcessId, List<ProcessInfo.Child>> processes();

  /** Connects to a TCP port on the sandbox's 127.0.0.1 or ::1; empty if nothing listens. */
  Optional<SocketChannel> dial(int port);

  /** Likewise to a Unix socket, by its path in the sandbox. */
  Optional<SocketChannel> dial(String path);

  /** The sandbox's files, with the rights of {@code user}, who also owns what is created. */
  GuestFiles files(String user);

  /** Whole trees of files, with the same rights. */
  GuestTrees trees(String user);

  /**
   * The sandbox's files with root's rights, on behalf of {@code user}.
   *
   * @param namespace how the names of the extended attributes that are metadata begin
   */
  GuestPaths paths(String user, String namespace);
}
