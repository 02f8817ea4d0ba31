# A switch joined to measurements, with made-up numbers.
# A light bottle is either short of water or made of thin glass, so its volume has a hump for each story.
format: 2
name: Bottling line
description: >-
  A nozzle fills bottles with 500 ml of water, or with less when it is clogged. The scale
  weighs water and glass together. One bottle comes out light. Is the nozzle clogged?
nodes:
  Nozzle:
    p: {clear: 90%, clogged: 10%}
  Water:
    title: Water in the bottle
    unit: ml
    parents: [Nozzle]
    normal:
      clear: {mean: 500, sd: 3}
      clogged: {mean: 480, sd: 4}
  Glass:
    title: Empty bottle
    unit: g
    normal: {mean: 200, sd: 10}
  Scale:
    title: Weight on the scale
    description: A millilitre of water weighs a gram
    unit: g
    parents: [Water, Glass]
    normal: {intercept: 0, slopes: {Water: 1, Glass: 1}, sd: 1}
scenarios:
  A light bottle:              # two humps
    query: Water
    evidence: {Scale: 678}
  Thin glass explains it:
    query: Nozzle
    evidence: {Scale: 678, Glass: 180}
