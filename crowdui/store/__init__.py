"""A study's database, and all the SQL that reads or writes it."""
