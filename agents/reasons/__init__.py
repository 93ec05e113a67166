"""Why one move beats another, as a player would put it. The facts of trick play are written here once."""
