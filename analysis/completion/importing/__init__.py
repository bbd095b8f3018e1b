"""Another program's table of trials, as sessions that every command reads."""
