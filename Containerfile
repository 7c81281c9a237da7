# The server for Kubernetes. `scripts/package-server` fills the folder that this is built in.
ARG BASE=docker.io/library/debian:13-slim
FROM ${BASE}

COPY java /opt/cubby/java
COPY images /opt/cubby/images
COPY app /opt/cubby/app
COPY cubby /usr/local/bin/

ENV PATH=/usr/local/bin:/usr/bin:/bin HOME=/tmp LANG=C.UTF-8
USER 65532:65532
# The API and previews, the egress gateway, and the images that nodes pull.
EXPOSE 7700 7701 7702
ENTRYPOINT ["/opt/cubby/java/bin/java", "--enable-native-access=ALL-UNNAMED", \
  "-XX:+UseSerialGC", "-XX:MaxRAMPercentage=65", "-XX:+ExitOnOutOfMemoryError", \
  "-cp", "/opt/cubby/app/cubby.jar", "dev.cubby.server.ReplicaMain", "/opt/cubby/images"]
