<?xml version="1.0" encoding="UTF-8"?>
<!-- A file rather than a setting, because an HA RM rereads its queues on becoming active. -->
<configuration>
  <property>
    <name>yarn.scheduler.capacity.root.queues</name>
    <value>default</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.default.capacity</name>
    <value>100</value>
  </property>
</configuration>
