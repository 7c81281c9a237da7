# Translates the objects that enforce-policies holds into a line for each of $nodes: its name, then
# its nftables rules with \n between them. A node judges only for its own pods.

def of_kind($kind): map(select(.kind == $kind));

def set: "{ \(unique | join(", ")) }";

def matches($selector):
  (.labels // {}) as $labels
  | all($selector.matchLabels // {} | to_entries[]; $labels[.key] == .value)
    and all($selector.matchExpressions[]?;
      $labels[.key] as $value
      | if .operator == "In" then any(.values[]; . == $value)
        elif .operator == "NotIn" then all(.values[]; . != $value)
        elif .operator == "Exists" then $value != null
        else $value == null end);

# Each of these two gives alternatives, and none when nothing can match.
def peer_matches($field; $namespace; $pods):
  if length == 0 then "" else
    .[] as $peer
    | if $peer.ipBlock then
        $peer.ipBlock | select(.cidr | contains(":") | not)
        | ["ip \($field) \(.cidr)", "ip \($field) != \(.except[]?)"] | join(" ")
      else
        $pods
        | map(select(
            if $peer.namespaceSelector then .home | matches($peer.namespaceSelector)
            else .namespace == $namespace end
            and matches($peer.podSelector)) | .address)
        | select(length > 0) | "ip \($field) \(set)"
      end
  end;

def port_matches($pods):
  if length == 0 then "" else
    .[] as $port
    | ($port.protocol | ascii_downcase) as $protocol
    | if $port.port == null then "meta l4proto \($protocol)"
      elif $port.endPort > $port.port then "\($protocol) dport \($port.port)-\($port.endPort)"
      elif $port.port | type == "number" then "\($protocol) dport \($port.port)"
      else
        [$pods[] | .address as $address | .ports[]
          | select(.name == $port.port and .protocol == $port.protocol)
          | "\($address) . \(.containerPort)"]
        | select(length > 0) | "ip daddr . \($protocol) dport \(set)"
      end
  end;

# Returns for what some policy allows, then drops the rest for each pod that some policy selects.
def chain($direction; $policies; $pods; $node):
  {
    Ingress: {rules: "ingress", peers: "from", own: "daddr", other: "saddr"},
    Egress: {rules: "egress", peers: "to", own: "saddr", other: "daddr"}
  }[$direction] as $side
  | [$policies[] | select(any(.spec.policyTypes[]; . == $direction)) | . as $policy
      | .selected = [$pods[] | select(.node == $node and .namespace == $policy.namespace
          and matches($policy.spec.podSelector)) | .address]
      | select(.selected != [])]
  | "chain pod_\($side.rules) {",
    (.[] | . as $policy | .spec[$side.rules][]?
      | (.[$side.peers] | peer_matches($side.other; $policy.namespace; $pods)) as $peer
      | (.ports | port_matches($pods)) as $port
      | "ip \($side.own) \($policy.selected | set) \($peer) \($port) return"),
    (map(.selected[]) | select(length > 0) | "ip \($side.own) \(set) drop"),
    "}";

INDEX(of_kind("Namespace")[]; .name) as $namespaces
| INDEX(of_kind("Pod")[]; .uid) as $by_uid
| [of_kind("Address")[] | select($by_uid[.uid]) | $by_uid[.uid] + {address}
    | .home = $namespaces[.namespace]] as $pods
| (if of_kind("Switch")[0].position == "off" then [] else of_kind("NetworkPolicy") end) as $policies
| ($nodes | split("\n")[]) as $node
| [
    # One transaction, which creates the table so that it can always delete it.
    "table ip policies", "delete table ip policies",
    (select($policies != [])
      | "table ip policies {",
        chain("Ingress", "Egress"; $policies; $pods; $node),
        # These see a Service's address already translated. What the node sends passes neither.
        "chain forward {", "type filter hook forward priority -10",
        "ct state established,related accept", "jump pod_egress", "jump pod_ingress", "}",
        "chain input {", "type filter hook input priority -10",
        "ct state established,related accept", "jump pod_egress", "}",
        "}")
  ]
| "\($node) \(join("\\n"))"
