<?xml version="1.0" encoding="UTF-8"?>
<!-- One interface and one peer, with no multicast. The robot's own link stays free of DDS. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor><transport_id>link</transport_id><type>UDPv4</type>
      <interfaceWhiteList><address>${CALAMARI_ADDRESS}</address></interfaceWhiteList>
      <non_blocking_send>true</non_blocking_send>
      <maxInitialPeersRange>32</maxInitialPeersRange></transport_descriptor>
    <transport_descriptor><transport_id>shm</transport_id><type>SHM</type>
      <segment_size>16777216</segment_size></transport_descriptor>
  </transport_descriptors>
  <participant profile_name="link" is_default_profile="true"><rtps>
    <userTransports><transport_id>shm</transport_id><transport_id>link</transport_id></userTransports>
    <useBuiltinTransports>false</useBuiltinTransports>
    <builtin>
      <discovery_config>
        <leaseDuration><sec>5</sec><nanosec>0</nanosec></leaseDuration>
        <leaseAnnouncement><sec>1</sec><nanosec>0</nanosec></leaseAnnouncement>
      </discovery_config>
      <metatrafficUnicastLocatorList><locator><udpv4><address>${CALAMARI_ADDRESS}</address></udpv4></locator></metatrafficUnicastLocatorList>
      <initialPeersList>
        <locator><udpv4><address>${CALAMARI_ADDRESS}</address></udpv4></locator>
        <locator><udpv4><address>${CALAMARI_PEER}</address></udpv4></locator>
      </initialPeersList>
    </builtin>
  </rtps></participant>
</profiles>
