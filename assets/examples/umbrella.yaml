# The umbrella world, with the numbers that Russell and Norvig give it.
format: 2
name: The umbrella world
description: >-
  Your room has no window. You see only whether a colleague brings an umbrella, and wet days
  tend to follow wet days. Is it raining today?
nodes:
  Rain:
    parents: [Rain@-1]           # yesterday's rain
    p: {true: 0.7, false: 0.3}
    first: 0.5                   # the first day has no yesterday
  Umbrella: {parents: [Rain], p: {true: 0.9, false: 0.2}}
scenarios:
  Umbrellas two days running:
    query: Rain@1                # steps count from 0
    evidence: {Umbrella@0: true, Umbrella@1: true}
  One day without, in five:
    query: Rain@2
    evidence: {Umbrella@0: true, Umbrella@1: true, Umbrella@2: false, Umbrella@3: true, Umbrella@4: true}
  An umbrella on the first day:
    query: Rain@0
    evidence: {Umbrella@0: true}
