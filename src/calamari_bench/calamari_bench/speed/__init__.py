"""`bench speed`: timings, beside a peer where there is one."""
