"""Reading a report as people really write it. No database, no network, and time linear in its length."""
