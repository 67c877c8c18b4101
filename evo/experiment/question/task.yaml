# The task of `evo ask`, which has no code.
test: "true"
