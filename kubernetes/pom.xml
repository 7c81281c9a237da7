<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.cubby</groupId>
    <artifactId>cubby</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>cubby-runtime-kubernetes</artifactId>
  <description>Sandboxes as pods, with their images and snapshots in the blob store.</description>

  <dependencies>
    <dependency>
      <groupId>dev.cubby</groupId>
      <artifactId>cubby-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.cubby</groupId>
      <artifactId>cubby-guest</artifactId>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-client</artifactId>
      <exclusions>
        <exclusion>
          <groupId>io.fabric8</groupId>
          <artifactId>kubernetes-httpclient-vertx-5</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-httpclient-jdk</artifactId>
    </dependency>
    <!-- The contracts that the local runtime passes too. -->
    <dependency>
      <groupId>dev.cubby</groupId>
      <artifactId>cubby-worker</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.cubby</groupId>
      <artifactId>cubby-worker</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
