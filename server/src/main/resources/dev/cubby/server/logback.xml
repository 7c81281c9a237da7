<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss} %-5level server %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="dev.cubby" level="INFO"/>
  <logger name="org.flywaydb" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
