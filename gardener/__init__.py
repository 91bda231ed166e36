"""Thinks: the Django project, runs, and the jobs that propose things."""
