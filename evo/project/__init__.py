"""What a machine and a project offer: finding it for `evo init`, and trying it for `evo doctor`."""
