# A choice that acts on the world, with made-up numbers.
format: 2
name: Antibiotics
description: >-
  A sore throat may be bacterial or viral. Antibiotics help only against bacteria, and may
  upset the stomach. You see a swab before you choose. Should you prescribe?
nodes:
  Infection:
    p: {bacterial: 0.2, viral: 0.8}
  Swab:
    states: [positive, negative]
    parents: [Infection]
    p:
      bacterial: [0.85, 0.15]
      viral: [0.05, 0.95]
  Treat:
    title: Prescribe?
    description: A quick recovery counts 100, and an upset stomach takes off 40.
    options: [prescribe, wait]
    parents: [Swab]
  Recovery:
    states: [quick, slow]
    parents: [Treat, Infection]
    p:
      prescribe, bacterial: [0.9, 0.1]
      wait, bacterial: [0.3, 0.7]
    otherwise: [0.7, 0.3]      # a virus takes its own time
  Upset:
    title: Upset stomach
    parents: [Treat]
    p: {prescribe: 0.25, wait: 0.02}
  Health:
    parents: [Recovery]
    utility: {quick: 100, slow: 0}
  Discomfort:
    parents: [Upset]
    utility: {true: -40, false: 0}
scenarios:
  Before the swab:
    query: Treat
  The swab is positive:
    query: Recovery
    evidence: {Swab: positive}
  Prescribe for everyone:
    query: Recovery
    evidence: {Treat: prescribe}
