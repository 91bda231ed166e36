"""Routes that only tests need. Each module has a blueprint named `routes`, mounted under the API by default."""
