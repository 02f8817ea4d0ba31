format: 2
name: Tracking a ferry
description: >-
  A ferry creeps through fog. Each minute a radar reads its distance, give or take 50 metres.
  Where is it, and how fast is it going?
nodes:
  Speed:
    unit: m/min
    parents: [Speed@-1]
    normal: {intercept: 0, slopes: {Speed@-1: 1}, sd: 5}
    first: {mean: 20, sd: 20}
  Position:
    title: True position
    unit: m
    parents: [Position@-1, Speed@-1]   # where it was, and how far it went in a minute
    normal: {intercept: 0, slopes: {Position@-1: 1, Speed@-1: 1}, sd: 5}
    first: {mean: 500, sd: 100}
  Radar:
    title: Radar reading
    unit: m
    parents: [Position]
    normal: {intercept: 0, slopes: {Position: 1}, sd: 50}
scenarios:
  Five minutes of radar:
    query: Position@4
    evidence: {Radar@0: 420, Radar@1: 540, Radar@2: 450, Radar@3: 590, Radar@4: 520}
  The radar fails for a while:
    query: Position@5
    evidence: {Radar@0: 420, Radar@1: 540, Radar@2: 450, Radar@9: 720, Radar@10: 660}
  The first reading is near:
    query: Position@0
    evidence: {Radar@0: 420}
