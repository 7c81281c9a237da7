package dev.cubby.worker.cgroup;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Where the parent cgroup goes on kinds of machine other than this one. */
final class PlacementTest {
  private static final String V2 = "30 20 0:26 / /sys/fs/cgroup rw shared:9 - cgroup2 cgroup2 rw";

  @Test
  void onV2ItIsBesideTheCallersCgroup() {
    assertThat(place("0::/system.slice/cubby.service", V2))
        .containsExactly("/sys/fs/cgroup/system.slice/parent");
  }

  @Test
  void onV2ItIsBelowACallerAtTheTop() {
    assertThat(place("0::/", V2)).containsExactly("/sys/fs/cgroup/parent");
  }

  @Test
  void onV1ItIsBelowTheCallerInEachMountedHierarchy() {
    assertThat(
            place(
                """
                4:memory:/jobs/a:b
                3:cpu,cpuacct:/docker/abc
                2:rdma:/
                1:name=systemd:/
                0::/ignored
                """,
                """
                21 20 0:20 / /sys/fs/cgroup ro - tmpfs tmpfs ro
                22 21 0:21 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw
                23 21 0:22 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory
                24 21 0:23 /docker/abc /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct
                25 21 0:24 / /sys/fs/cgroup/systemd rw - cgroup cgroup rw,xattr,name=systemd
                """))
        .containsExactly(
            "/sys/fs/cgroup/memory/jobs/a:b/parent",
            "/sys/fs/cgroup/cpu,cpuacct/parent",
            "/sys/fs/cgroup/systemd/parent");
  }

  @Test
  void withoutCgroupsThereIsNoPlace() {
    assertThat(place("0::/", "20 1 8:1 / / rw - ext4 /dev/sda rw")).isEmpty();
  }

  @Test
  void withoutRootItIsWithinWhatIsDelegated() {
    String manager = "/user.slice/user-1000.slice/user@1000.service";
    Predicate<Hierarchy> delegated = at -> at.folder().startsWith("/sys/fs/cgroup" + manager);

    assertThat(place("0::" + manager + "/app.slice/run.scope", V2, delegated))
        .containsExactly("/sys/fs/cgroup" + manager + "/app.slice/parent");
    assertThat(place("0::" + manager, V2, delegated))
        .containsExactly("/sys/fs/cgroup" + manager + "/parent");
    assertThat(place("0::/user.slice/user-1000.slice/session-1.scope", V2, delegated)).isEmpty();
  }

  private static List<String> place(String memberships, String mounts) {
    return place(memberships, mounts, _ -> true);
  }

  private static List<String> place(
      String memberships, String mounts, Predicate<Hierarchy> usable) {
    List<Hierarchy> own = Hierarchy.of(memberships.lines().toList(), mounts.lines().toList());
    return CgroupParent.place(own, "parent", usable).stream()
        .flatMap(cgroup -> cgroup.hierarchies.stream())
        .map(hierarchy -> hierarchy.folder().toString())
        .toList();
  }
}
