# Crumbs that are smaller than the depth's noise, and a pan that nothing holds.
format: 1
specks: {count: [0, 0]}
debris: {count: [50, 50], size: [0.002, 0.004]}
pan: {slides: true}
