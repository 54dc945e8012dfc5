format: 1
skill: sweep
tool_kind: broom
force: 4.0
goal_limit: 45
tool: broom
scene: sweep
training_scene: sweep_varied
instructions:
  - sweep dirt to dustpan
  - sweep the crumbs into the dustpan
  - brush the cubes into the pan
  - please sweep up the debris
  - get the bits into the dustpan
  - sweep
