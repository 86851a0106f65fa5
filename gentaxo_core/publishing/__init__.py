"""What a run hands to the curator: tables, a report, and the changes to the taxonomy."""
