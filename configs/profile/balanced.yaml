# @package _global_
# evo's defaults, as they are. Type it to take back the profile of an evo.yaml.
profile: balanced
