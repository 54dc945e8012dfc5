format: 1
skill: wipe
tool_kind: wiper
force: 6.0
goal_limit: 40
tool: sponge
scene: wipe
training_scene: wipe_varied
instructions:
  - wipe the dots up
  - wipe the table
  - erase the marks
  - clean up those specks
  - please scrub the spots off the surface
  - remove the dirt
  - wipe
