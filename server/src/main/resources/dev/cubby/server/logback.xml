<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <!-- A signed link is a credential, and Jetty's warnings quote the URL. -->
      <pattern>%d{HH:mm:ss} %-5level server %replace(%msg%n%ex){'-\d+-[0-9a-f]{32}', '-[signature]'}%nopex</pattern>
    </encoder>
  </appender>
  <logger name="dev.cubby" level="INFO"/>
  <logger name="org.flywaydb" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
