"""From a file of doses and levels to patients (Section L4.1)."""
