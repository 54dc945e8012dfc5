<?xml version="1.0" encoding="UTF-8"?>
<!-- One interface and one peer, with no multicast. The robot's own link stays free of DDS. -->
<CycloneDDS xmlns="https://cdds.io/config">
  <Domain Id="any">
    <General>
      <Interfaces><NetworkInterface address="${CALAMARI_ADDRESS}"/></Interfaces>
      <AllowMulticast>false</AllowMulticast>
    </General>
    <Discovery>
      <ParticipantIndex>auto</ParticipantIndex>
      <MaxAutoParticipantIndex>32</MaxAutoParticipantIndex>
      <Peers><Peer Address="${CALAMARI_ADDRESS}"/><Peer Address="${CALAMARI_PEER}"/></Peers>
    </Discovery>
  </Domain>
</CycloneDDS>
