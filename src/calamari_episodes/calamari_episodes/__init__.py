"""Demonstrations as rosbag2 MCAP files."""
