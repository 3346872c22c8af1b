"""Makes MongoDB equal to a fresh fold of the log, a partition at a time, in one process or in many."""
