# Each `network` is a network file. <a|b> is one of a and b; <x=a|b> also names the choice, and <x> repeats it.
- question: For each forecast, should the party be outside or in the hall? What is that plan worth?
  network: |
    name: The garden party
    description: A school must say where its party will be, after it has heard the forecast. Payoffs are its takings.
    nodes:
      Weather: {states: [dry, wet], p: <[0.6, 0.4]|[0.7, 0.3]|[0.8, 0.2]>}
      Forecast:
        states: [fine, poor]
        parents: [Weather]
        p: {dry: <[0.8, 0.2]|[0.9, 0.1]>, wet: <[0.3, 0.7]|[0.4, 0.6]>}
      Place: {options: [outside, hall], parents: [Forecast]}
      Takings:
        parents: [Place, Weather]
        utility: [<90|100|120>, <10|20>, <50|60>, <70|80>]
    scenarios: {The exercise: {query: Place}}
- question: Which order has the highest expected profit, and what is that profit?
  network: |
    name: The flower stall
    description: A florist must order roses before she knows how busy the market will be.
    nodes:
      Market: {states: [quiet, usual, busy], p: <[0.1, 0.6, 0.3]|[0.3, 0.6, 0.1]|[0.2, 0.7, 0.1]|[0.1, 0.7, 0.2]>}
      Order: {options: [small, medium, large]}
      Profit:
        parents: [Order, Market]
        utility: [20, 30, 40, <-10|10>, <50|60>, <70|80>, <-60|-40|-20>, <30|40|50>, <120|150|200>]
    scenarios: {The exercise: {query: Order}}
- question: Should the dealer pay for the inspection, and when should she buy? What is that plan worth?
  network: |
    name: The old piano
    description: >-
      A dealer may buy a piano whose frame could be cracked. For <fee=10|20|30|40> she can have it inspected first,
      though the inspector is sometimes wrong. Her payoff is the fee and the profit together.
    nodes:
      Frame: {states: [sound, cracked], p: <[0.6, 0.4]|[0.7, 0.3]>}
      Inspect: {options: [inspect, skip]}
      Report:
        states: [good, bad, none]
        parents: [Inspect, Frame]
        p: [<[0.9, 0.1, 0]|[0.7, 0.3, 0]>, [0.2, 0.8, 0], [0, 0, 1], [0, 0, 1]]
      Buy: {options: [buy, leave], parents: [Inspect, Report]}
      Fee: {parents: [Inspect], utility: [-<fee>, 0]}
      Profit: {parents: [Buy, Frame], utility: [<200|250|300>, <-300|-400|-500>, 0, 0]}
    scenarios: {The exercise: {query: Inspect}}
- question: Should the farmer spray? What is the expected payoff of the better choice?
  network: |
    name: The orchard
    description: >-
      Spraying costs <cost=10|20|30|40>, and makes blight less likely. The farmer's payoff is the cost and the crop together.
    nodes:
      Spray: {options: [spray, wait]}
      Blight: {parents: [Spray], p: {spray: <0.1|0.2>, wait: <0.3|0.4|0.6|0.7>}}
      Cost: {parents: [Spray], utility: [-<cost>, 0]}
      Crop: {parents: [Blight], utility: {true: <50|60|80>, false: <150|180|200>}}
    scenarios: {The exercise: {query: Spray}}
- question: For each sound, should the van be repaired or driven on? What is that plan worth?
  network: |
    name: The delivery van
    description: Before a long trip, a driver listens to the engine. Payoffs are the trip's earnings, less any bills.
    nodes:
      Belt: {states: [good, worn], p: <[0.7, 0.3]|[0.8, 0.2]|[0.9, 0.1]>}
      Sound:
        states: [smooth, squeal]
        parents: [Belt]
        p: {good: <[0.8, 0.2]|[0.9, 0.1]>, worn: <[0.3, 0.7]|[0.4, 0.6]>}
      Action: {options: [drive, repair], parents: [Sound]}
      Earnings:
        parents: [Action, Belt]
        utility: [<100|120>, <-100|-150|-200>, <60|70>, <40|50>]
    scenarios: {The exercise: {query: Action}}
