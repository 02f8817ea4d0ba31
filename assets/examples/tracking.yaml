format: 2
name: Tracking a ferry
description: >-
  A ferry leaves harbour in fog, and its speed drifts from one minute to the next. The radar
  gives its distance each minute, give or take 50 metres. Where is it, and how fast is it going?
nodes:
  Speed:
    unit: m/min
    parents: [Speed@-1]
    normal: {intercept: 0, slopes: {Speed@-1: 1}, sd: 10}
    first: {mean: 200, sd: 60}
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
  The first reading is near:
    query: Position
    evidence: {Radar: 420}
  The first reading is far:
    query: Position
    evidence: {Radar: 700}
