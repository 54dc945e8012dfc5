# The tutorial's task. The shipped weights do not know it: see docs/teaching.md.
format: 1
skill: cover
tool_kind: paintbrush
force: 5.0
goal_limit: 120
tool: paintbrush
scene: paint
training_scene: paint
instructions:
  - paint inside the outline
  - fill in the outline
