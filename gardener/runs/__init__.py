"""The run engine: leases, steps, parking on cards, the agent loop, schedules and workers."""
