package dev.cubby.core.guest;

/**
 * The numbers of the protocol that docs/guest.md describes. The guest's protocol.h has the same.
 */
final class Protocol {
  static final int VERSION = 1;
  static final int HEADER_BYTES = 5;
  static final int MAX_REQUEST_BYTES = 4 << 20;

  /** The most content in one frame, in either direction. */
  static final int MAX_DATA_BYTES = 256 << 10;

  /** The longest frame that a guest may send: output, with its stream and offset. */
  static final int MAX_REPLY_BYTES = MAX_DATA_BYTES + 9;

  static final int MAX_PATH_BYTES = 4095;

  static final int SPAWN = 1;
  static final int ATTACH = 2;
  static final int INPUT = 3;
  static final int RESIZE = 4;
  static final int STOP = 5;
  static final int PROCESSES = 6;
  static final int DIAL = 7;
  static final int DIAL_PATH = 8;
  static final int ENTER = 9;
  static final int USAGE = 10;
  static final int HALT = 11;
  static final int QUIT = 12;
  static final int REACH = 13;
  static final int RESUME = 14;
  static final int SETTLE = 15;
  static final int STAT = 16;
  static final int LIST = 17;
  static final int READ = 18;
  static final int WRITE = 19;
  static final int READ_TREE = 20;
  static final int WRITE_TREE = 21;
  static final int READ_SELECTION = 22;
  static final int REMOVE = 23;
  static final int HOME = 24;
  static final int DESCRIBE = 25;
  static final int OPEN = 26;
  static final int PUT = 27;
  static final int MAKE_FOLDER = 28;
  static final int MOVE = 29;
  static final int WATCH = 30;
  static final int WALK = 31;
  static final int APPLY = 32;

  static final int OK = 64;
  static final int REFUSED = 65;
  static final int END = 66;
  static final int DATA = 67;
  static final int ENTRY = 68;
  static final int CHILD = 69;
  static final int OUTPUT = 70;
  static final int EXITED = 71;
  static final int DRAINED = 72;
  static final int ACKNOWLEDGE = 73;
  static final int RELEASE = 74;
  static final int RANGE = 75;
  static final int CHANGE = 76;
  static final int CATCH_UP = 77;
  static final int ITEM = 78;

  private Protocol() {}
}
