format: 1
skill: push
tool_kind: fingertip
force: 6.0
goal_limit: 1
tool: fingertip
scene: push
training_scene: push_varied
instructions:
  - push the red button
  - push the {color} button
  - press the {color} button
  - please tap the {color} button
  - hit the {color} button for me
