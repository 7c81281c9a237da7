package dev.cubby.core.egress;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.sdk.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A ledger in which a sandbox's token is its id. */
final class MemoryLedger implements EgressLedger {
  record Contact(SandboxId sandbox, ProcessId process, Step.Host host) {}

  final Set<SandboxId> ended = ConcurrentHashMap.newKeySet();
  final List<Contact> contacts = new CopyOnWriteArrayList<>();
  volatile boolean broken;
  private final Map<SandboxId, List<String>> names = new HashMap<>();

  @Override
  public Optional<SandboxId> identify(String token) {
    return Optional.of(token)
        .filter(id -> Ids.isValid(SandboxId.PREFIX, id))
        .map(SandboxId::new)
        .filter(sandbox -> !ended.contains(sandbox));
  }

  @Override
  public synchronized OptionalInt numberFor(SandboxId sandbox, String name) {
    List<String> known = names.computeIfAbsent(sandbox, key -> new ArrayList<>());
    if (!known.contains(name)) {
      if (known.size() == MAX_NAMES) {
        return OptionalInt.empty();
      }
      known.add(name);
    }
    return OptionalInt.of(known.indexOf(name));
  }

  @Override
  public synchronized Optional<String> nameOf(SandboxId sandbox, int number) {
    return names.getOrDefault(sandbox, List.of()).stream().skip(number).findFirst();
  }

  @Override
  public void contacted(SandboxId sandbox, ProcessId process, Step.Host host) {
    if (broken) {
      throw new IllegalStateException("The test broke the ledger");
    }
    contacts.add(new Contact(sandbox, process, host));
  }

  List<Step.Host> hosts() {
    return contacts.stream().map(Contact::host).toList();
  }
}
