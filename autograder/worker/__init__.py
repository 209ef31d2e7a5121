"""All that runs beside student code. The grader trusts nothing that comes from here."""
