# What the planner's present plan costs, term by term.
string[] names
float64[] shares  # Of the total; they add up to 1
float64 total     # m
