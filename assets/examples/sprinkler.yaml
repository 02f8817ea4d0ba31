# The wet lawn, after Pearl, with the numbers that Russell and Norvig give it.
# Clouds make rain likely and the sprinkler unlikely; either one wets the grass.
format: 1
name: Wet grass
description: The grass is wet this morning. Was it the rain or the sprinkler?
nodes:
  Cloudy: {p: 0.5}
  Sprinkler: {parents: [Cloudy], p: {true: 0.1, false: 0.5}}
  Rain: {parents: [Cloudy], p: {true: 0.8, false: 0.2}}
  WetGrass:
    parents: [Sprinkler, Rain]
    p:
      true, true: 0.99
      true, false: 0.9
      false, true: 0.9
      false, false: 0
scenarios:
  The grass is wet:
    query: Rain
    evidence: {WetGrass: true}
  I saw the sprinkler on:      # it explains the grass, and hints at a clear sky
    query: Rain
    evidence: {Sprinkler: true, WetGrass: true}
  I turned the sprinkler on:   # doing is not seeing: this hints at nothing
    query: Rain
    evidence: {WetGrass: true}
    do: {Sprinkler: true}
