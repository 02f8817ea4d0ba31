# The chest clinic of Lauritzen and Spiegelhalter (1988). Its numbers are fictitious.
# Tuberculosis, lung cancer and bronchitis all leave a patient short of breath,
# and an X-ray cannot tell the first two apart.
format: 1
name: Chest clinic
description: A patient back from Asia is short of breath. Is it tuberculosis, cancer or bronchitis?
nodes:
  asia:
    description: A recent visit to Asia
    p: {yes: 0.01, no: 0.99}
  tub:
    description: Tuberculosis
    states: [yes, no]
    parents: [asia]
    p:
      yes: [0.05, 0.95]
      no: [0.01, 0.99]
  smoke:
    description: The patient smokes
    p: {yes: 0.5, no: 0.5}
  lung:
    description: Lung cancer
    states: [yes, no]
    parents: [smoke]
    p:
      yes: [0.1, 0.9]
      no: [0.01, 0.99]
  bronc:
    description: Bronchitis
    states: [yes, no]
    parents: [smoke]
    p:
      yes: [0.6, 0.4]
      no: [0.3, 0.7]
  either:
    description: Lung cancer or tuberculosis
    states: [yes, no]
    parents: [lung, tub]
    p:
      no, no: [0, 1]
    otherwise: [1, 0]
  xray:
    description: The X-ray shows a shadow
    states: [yes, no]
    parents: [either]
    p:
      yes: [0.98, 0.02]
      no: [0.05, 0.95]
  dysp:
    description: Shortness of breath (dyspnoea)
    states: [yes, no]
    parents: [bronc, either]
    p:
      yes, yes: [0.9, 0.1]
      yes, no: [0.8, 0.2]
      no, yes: [0.7, 0.3]
      no, no: [0.1, 0.9]
scenarios:
  Breathless after a trip:
    query: tub
    evidence: {asia: yes, dysp: yes}
  The X-ray shows a shadow:
    query: tub
    evidence: {asia: yes, xray: yes, dysp: yes}
  But the patient smokes:      # cancer now explains the shadow
    query: tub
    evidence: {asia: yes, smoke: yes, xray: yes, dysp: yes}
