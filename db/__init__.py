"""The study database: schema, migrations and queries that return plain records."""
