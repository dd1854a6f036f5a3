"""Users' tables, in and out. docs/tables.md says what is read, and what is refused as ambiguous."""
