"""OpenTelemetry traces of review runs, reduced to a few numbers for each pull request."""
