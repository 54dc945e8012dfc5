# Only a distractor has the named colour. Touching nothing scores 1.
format: 1
instruction: push the {color} button
specks: {count: [0, 0]}
buttons: {count: [3, 6], target_present: false}
