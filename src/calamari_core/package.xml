<?xml version="1.0"?>
<package format="3">
  <name>calamari_core</name>
  <version>0.1.0</version>
  <description>Poses, cameras, surfaces, tool and task files, errors and protocols.</description>
  <maintainer email="maintainers@calamari.invalid">Calamari maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
