<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.cubby</groupId>
    <artifactId>cubby</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>cubby-worker</artifactId>
  <description>The privileged process: containers, cgroups, disks and images on this machine.</description>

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
      <groupId>com.github.luben</groupId>
      <artifactId>zstd-jni</artifactId>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The contracts, for the other runtimes. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <!-- Also where tests are skipped, since Maven resolves it all the same. -->
              <skip>false</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
