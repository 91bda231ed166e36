from gardener.loops.laps import lap_run
from gardener.loops.receipts import receipt_run
from gardener.loops.visits import visit_run
from gardener.runs.registry import handles

handles("loop")(lap_run)
handles("visit")(visit_run)
handles("receipt")(receipt_run)
