# Written as in decisions.yaml.
- question: The first two parts come out <a=good|flawed>, then <b=good|flawed>. How likely is it that the blade is blunt at the second?
  network: |
    name: The sawmill
    description: A blade wears, and now and then it is changed. The foreman sees only the parts that it cuts, one at each step.
    nodes:
      Blade:
        states: [blunt, sharp]
        parents: [Blade@-1]
        p: {blunt: <[0.6, 0.4]|[0.7, 0.3]>, sharp: <[0.1, 0.9]|[0.2, 0.8]>}
        first: <[0.2, 0.8]|[0.3, 0.7]|[0.4, 0.6]>
      Part:
        states: [good, flawed]
        parents: [Blade]
        p: {blunt: <[0.3, 0.7]|[0.4, 0.6]>, sharp: <[0.8, 0.2]|[0.9, 0.1]>}
    scenarios: {The exercise: {query: Blade@1, evidence: {Part@0: <a>, Part@1: <b>}}}
- question: On three evenings the window is <a=lit|dark>, <b=lit|dark>, then <c=lit|dark>. How likely is it that the neighbour is home on the third?
  network: |
    name: The neighbour's window
    description: Your neighbour travels for days at a time, and has a lamp on a timer. Each evening is a step.
    nodes:
      Neighbour:
        states: [home, away]
        parents: [Neighbour@-1]
        p: {home: <[0.8, 0.2]|[0.9, 0.1]>, away: <[0.3, 0.7]|[0.4, 0.6]>}
        first: <[0.6, 0.4]|[0.7, 0.3]|[0.8, 0.2]>
      Window:
        states: [lit, dark]
        parents: [Neighbour]
        p: {home: <[0.8, 0.2]|[0.9, 0.1]>, away: <[0.3, 0.7]|[0.4, 0.6]>}
    scenarios: {The exercise: {query: Neighbour@2, evidence: {Window@0: <a>, Window@1: <b>, Window@2: <c>}}}
- question: The microphone picks up <a=hum|silence>, then <b=hum|silence>. How likely is each room at the second reading?
  network: |
    name: The lost robot
    description: A cleaning robot wanders from room to room. It listens for the fridge once a minute, which is a step.
    nodes:
      Room:
        states: [kitchen, hall, study]
        parents: [Room@-1]
        p:
          kitchen: <[0.6, 0.3, 0.1]|[0.7, 0.2, 0.1]>
          hall: <[0.3, 0.6, 0.1]|[0.2, 0.7, 0.1]>
          study: <[0.1, 0.3, 0.6]|[0.1, 0.2, 0.7]>
        first: <[0.6, 0.3, 0.1]|[0.1, 0.6, 0.3]|[0.2, 0.1, 0.7]>
      Sound:
        states: [hum, silence]
        parents: [Room]
        p: {kitchen: <[0.7, 0.3]|[0.8, 0.2]>, hall: <[0.4, 0.6]|[0.6, 0.4]>, study: [0.1, 0.9]}
    scenarios: {The exercise: {query: Room@1, evidence: {Sound@0: <a>, Sound@1: <b>}}}
- question: On two days the nets come up <a=full|empty>, then <b=full|empty>. How likely is it that the shoal is near on the third day?
  network: |
    name: The herring
    description: A shoal moves in and out of a bay. The crew know only what they catch. Each day is a step.
    nodes:
      Shoal:
        states: [near, far]
        parents: [Shoal@-1]
        p: {near: <[0.6, 0.4]|[0.7, 0.3]>, far: <[0.1, 0.9]|[0.2, 0.8]>}
        first: <[0.3, 0.7]|[0.4, 0.6]|[0.6, 0.4]>
      Nets:
        states: [full, empty]
        parents: [Shoal]
        p: {near: <[0.6, 0.4]|[0.7, 0.3]>, far: <[0.1, 0.9]|[0.2, 0.8]>}
    scenarios: {The exercise: {query: Shoal@2, evidence: {Nets@0: <a>, Nets@1: <b>}}}
