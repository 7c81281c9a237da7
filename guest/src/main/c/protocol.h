// The numbers of the protocol that docs/guest.md describes. Protocol.java holds the same ones.
#pragma once

enum {
  PROTOCOL_VERSION = 1,
  FRAME_HEADER_BYTES = 5,
  MAX_FRAME_BYTES = 4 << 20,
  DATA_BYTES = 128 << 10,
};

enum frame {
  // Requests: the first frame of a connection.
  FRAME_SPAWN = 1,
  FRAME_ATTACH = 2,
  FRAME_INPUT = 3,
  FRAME_RESIZE = 4,
  FRAME_STOP = 5,
  FRAME_PROCESSES = 6,
  FRAME_DIAL = 7,
  FRAME_DIAL_PATH = 8,
  FRAME_STAT = 16,
  FRAME_LIST = 17,
  FRAME_READ = 18,
  FRAME_WRITE = 19,
  FRAME_READ_TREE = 20,
  FRAME_WRITE_TREE = 21,
  FRAME_READ_SELECTION = 22,
  FRAME_REMOVE = 23,
  // All that follows a request, in either direction.
  FRAME_OK = 64,
  FRAME_REFUSED = 65,
  FRAME_END = 66,
  FRAME_DATA = 67,
  FRAME_ENTRY = 68,
  FRAME_CHILD = 69,
  FRAME_OUTPUT = 70,
  FRAME_EXITED = 71,
  FRAME_DRAINED = 72,
  FRAME_ACKNOWLEDGE = 73,
  FRAME_RELEASE = 74,
};

enum refusal {
  REFUSED_UNSUPPORTED = 1,
  REFUSED_EXHAUSTED = 2,
  REFUSED_NO_COMMAND = 3,
  REFUSED_NO_USER = 4,
  REFUSED_NO_DIRECTORY = 5,
  REFUSED_NOT_READING = 6,
  REFUSED_NO_PATH = 7,
  REFUSED_FORBIDDEN = 8,
  REFUSED_NOT_A_FILE = 9,
  REFUSED_NOT_A_FOLDER = 10,
  REFUSED_DISK_FULL = 11,
  REFUSED_LEAVES_FOLDER = 12,
  REFUSED_BAD_PATH = 13,
};

enum entry_kind {
  ENTRY_FILE = 0,
  ENTRY_FOLDER = 1,
  ENTRY_SYMLINK = 2,
  ENTRY_OTHER = 3,
  ENTRY_HARD_LINK = 4,
};
