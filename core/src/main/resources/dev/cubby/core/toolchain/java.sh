#!/bin/sh
# OpenJDK 25 and Maven, from Debian's packages.
# ENV JAVA_HOME=/usr/lib/jvm/cubby

apt-get update
apt-get install --yes --no-install-recommends openjdk-25-jdk-headless maven
ln -s "java-25-openjdk-$(dpkg --print-architecture)" "$JAVA_HOME"
mvn --version
