"""Alembic migrations, one per study format."""
