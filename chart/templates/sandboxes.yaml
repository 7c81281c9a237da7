apiVersion: v1
kind: Namespace
metadata:
  name: {{ include "cubby.sandboxes" . }}
  labels:
    {{- include "cubby.labels" . | nindent 4 }}
    # So that the right to create pods here is no way onto a node.
    pod-security.kubernetes.io/enforce: baseline
---
# A sandbox talks to nothing but Cubby's servers, and only they talk to it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sandboxes
  namespace: {{ include "cubby.sandboxes" . }}
  labels: {{- include "cubby.labels" . | nindent 4 }}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  {{- $servers := dict
    "namespaceSelector" (dict "matchLabels" (dict "kubernetes.io/metadata.name" .Release.Namespace))
    "podSelector" (dict "matchLabels" (include "cubby.selector" . | fromYaml)) }}
  ingress:
    - from: [{{ toJson $servers }}]
      ports: [{ protocol: TCP, port: 2 }] # The guest
  egress:
    - to: [{{ toJson $servers }}]
      ports: [{ protocol: TCP, port: 7701 }] # The gateway
