# Buttons of shuffled colours among distractors. One has the colour that the instruction names.
format: 1
specks: {count: [0, 0]}
buttons: {count: [3, 6]}
