"""The learned contact model of a tool that bends (after Van der Merwe et al., 2022)."""
