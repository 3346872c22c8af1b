"""The pod that runs on this machine: all of it with no server, and for pushed branches beside one."""
