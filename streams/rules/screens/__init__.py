"""Takes in what members' screens show."""
