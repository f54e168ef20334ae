"""All SQL: tables, migrations, jobs, and the caches in front of them."""
