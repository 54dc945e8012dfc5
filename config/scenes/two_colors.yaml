# Marks in two colours, more than a sponge's width apart. Only those that are named may go.
format: 1
instruction: wipe the {color} marks
specks:
  two_colors: true
  count: [50, 50]
  square: [0.11, 0.11]
  gap: [0.075, 0.12]
colors: [red, green, blue, yellow, purple, orange, pink, black]
