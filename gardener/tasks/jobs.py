from gardener.runs.registry import chore, handles
from gardener.tasks.deliveries import deliveries_forget, deliveries_handle
from gardener.tasks.running import task_run

handles("task")(task_run)


@chore(seconds=5)
def deliveries() -> None:
    """Storing a delivery makes this due at once."""
    deliveries_handle()


chore(seconds=3600)(deliveries_forget)
