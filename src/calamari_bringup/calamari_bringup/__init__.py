"""The calamari command, launch files and configuration."""
