package dev.cubby.worker.layer;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.cubby.core.settings.Installation;
import dev.cubby.core.tar.LayerException;
import dev.cubby.core.tar.Raw;
import dev.cubby.worker.linux.Xattrs;
import java.nio.ByteBuffer;
import java.util.function.IntUnaryOperator;

/**
 * Translates between a sandbox's ids and the host's: as owners, in ACLs, and in file capabilities.
 * An id that a sandbox lacks becomes nobody, as the kernel would show it.
 */
record IdShift(int firstHostId) {
  private static final int NOBODY = 65_534;

  // linux/capability.h: revision 3 is revision 2 and then the root for whom it holds.
  private static final int REVISION = 3;
  private static final int REVISION_2_BYTES = 20;
  private static final int REVISION_3_BYTES = 24;

  // linux/posix_acl_xattr.h: a version, then entries of a tag, permissions and an id.
  private static final int ACL_HEADER_BYTES = 4;
  private static final int ACL_ENTRY_BYTES = 8;
  private static final int ACL_USER = 2;
  private static final int ACL_GROUP = 8;

  static boolean inSandbox(long id) {
    return id >= 0 && id < Installation.SANDBOX_IDS;
  }

  int toHost(long id) {
    return firstHostId + (inSandbox(id) ? (int) id : NOBODY);
  }

  int toSandbox(int hostId) {
    return inSandbox(hostId - firstHostId) ? hostId - firstHostId : NOBODY;
  }

  /** A capability always gets a root, since one without would also hold on the host. */
  String toHost(String key, String value) throws LayerException {
    if (!key.equals(Xattrs.CAPABILITY)) {
      return shiftAcl(key, value, this::toHost);
    }
    if (value.length() != REVISION_2_BYTES && value.length() != REVISION_3_BYTES) {
      throw LayerException.invalid("it has a file capability that is damaged");
    }
    ByteBuffer bytes = ByteBuffer.allocate(REVISION_3_BYTES).order(LITTLE_ENDIAN);
    bytes.put(Raw.bytes(value)).put(REVISION, (byte) 3);
    return Raw.of(bytes.putInt(REVISION_2_BYTES, toHost(bytes.getInt(REVISION_2_BYTES))).array());
  }

  String toSandbox(String key, String value) {
    if (!key.equals(Xattrs.CAPABILITY) || value.length() != REVISION_3_BYTES) {
      return shiftAcl(key, value, this::toSandbox);
    }
    ByteBuffer bytes = ByteBuffer.wrap(Raw.bytes(value)).order(LITTLE_ENDIAN);
    int root = toSandbox(bytes.getInt(REVISION_2_BYTES));
    return root == 0
        ? Raw.of(bytes.put(REVISION, (byte) 2).array()).substring(0, REVISION_2_BYTES)
        : Raw.of(bytes.putInt(REVISION_2_BYTES, root).array());
  }

  private static String shiftAcl(String key, String value, IntUnaryOperator shift) {
    if (!key.equals(Xattrs.ACCESS_ACL) && !key.equals(Xattrs.DEFAULT_ACL)) {
      return value;
    }
    ByteBuffer acl = ByteBuffer.wrap(Raw.bytes(value)).order(LITTLE_ENDIAN);
    for (int at = ACL_HEADER_BYTES; at + ACL_ENTRY_BYTES <= acl.limit(); at += ACL_ENTRY_BYTES) {
      if (acl.getShort(at) == ACL_USER || acl.getShort(at) == ACL_GROUP) {
        acl.putInt(at + 4, shift.applyAsInt(acl.getInt(at + 4)));
      }
    }
    return Raw.of(acl.array());
  }
}
