"""evo's pytest plug-in. It runs in the task's interpreter: Python 3.8 or newer, with pytest 7 or newer."""
