planner:
  ros__parameters:
    mppi: {extra_costs: ["own_cost:turn_smoothly"]}
