# The offline engine reads no hypothesis and learns nothing from a failure. It makes many cheap mutations.
spikes: 8
fixes: 0
reverts: 50
