<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.cubby</groupId>
    <artifactId>cubby</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cubby-cli</artifactId>
  <description>The cubby command.</description>

  <dependencies>
    <dependency>
      <groupId>dev.cubby</groupId>
      <artifactId>cubby-sdk</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.cubby</groupId>
      <artifactId>cubby-server</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
  </dependencies>
</project>
