# The image that you built from the Containerfile.
image:
  repository: ""
  tag: "" # The chart's appVersion.
  pullPolicy: IfNotPresent
  pullSecrets: []

replicas: 2

# The URL at which people and agents reach Cubby. The default suits kubectl port-forward.
publicUrl: http://localhost:7700
# A domain whose every subdomain leads to Cubby. Without one, previews are under *.localhost.
previewDomain: ""

postgres:
  url: "" # postgresql://user:password@host:5432/database

s3:
  bucket: "" # It must exist. bucket/folder keeps Cubby to one folder.
  endpoint: "" # Unless it is AWS.
  region: us-east-1
  # With no key, Cubby uses the role of its service account.
  accessKey: ""
  secretKey: ""

# A Secret with postgres-url, and perhaps s3-access-key and s3-secret-key, in place of the above.
credentialsSecret: ""
# A Secret with owner-key and secrets-key, each of 32 random characters or more. Without one, the
# chart makes them once. Tools that render the chart with no cluster, such as Argo CD, need one.
keysSecret: ""

sandboxes:
  # The chart makes it, and it must hold nothing else. The default is NAMESPACE-sandboxes.
  namespace: ""
  runtimeClass: ""
  # Further fields of their pod spec: affinity, hostUsers, nodeSelector, priorityClassName,
  # schedulerName, terminationGracePeriodSeconds, tolerations and topologySpreadConstraints.
  pod: {}

# Nodes pull the sandboxes' images from Cubby. By default they use a node port on localhost.
registry:
  nodePort: null
  # A name that the nodes resolve, and whose certificate they trust. It gets a rule in the ingress.
  host: ""

# Any of Cubby's settings, such as `pool.size: 8` or `idle.park: 1h`.
settings:
  capacity.sandboxes: 10000
# The owner's standing instructions for agents, and recipes for toolchains by their file names.
instructions: ""
toolchains: {}

service:
  type: ClusterIP
  port: 7700
  nodePort: null
  annotations: {}

# For the hosts of publicUrl, previewDomain and registry.host.
ingress:
  enabled: false
  className: ""
  tlsSecret: "" # Its certificate must cover them all, *.previewDomain included.
  # Whichever controller you have must pass large bodies, long waits and WebSockets.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"

# The rest is for the server's own pods.
resources:
  requests: { cpu: 500m, memory: 1536Mi }
  limits: { memory: 1536Mi }
serviceAccountAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
hostAliases: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
