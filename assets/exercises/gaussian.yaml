# Choices are written as in decisions.yaml. The first of the two variables is asked about, and the second is `seen`.
- name: The two exams
  story: Marks in a mock exam and in the final are jointly Gaussian.
  question: A student gets <seen=35|40|70|75> in the mock. What are the mean and variance of her mark in the final?
  variables: [final, mock]
  mean: [<60|65>, <50|55>]
  deviation: [<8|12|15>, <10|20>]
  correlation: <0.6|0.7|0.8>
  seen: <seen>
- name: The heating bill
  story: A winter day's temperature, in degrees, and the gas that a house burns, in kWh, are jointly Gaussian.
  question: One day it is <seen=2|3|12|14> degrees. What are the mean and variance of the gas burned?
  variables: [gas, temperature]
  mean: [<50|60|80>, <6|8>]
  deviation: [<10|20>, <4|5>]
  correlation: <-0.6|-0.7|-0.8>
  seen: <seen>
- name: The river
  story: The level of a river at a weir, and its level in town an hour later, are jointly Gaussian. Both are in cm.
  question: The weir reads <seen=90|140|150|160>. What are the mean and variance of the level in town?
  variables: [town, weir]
  mean: [<180|200|220>, <110|120>]
  deviation: [<15|30|40>, <20|25>]
  correlation: <0.6|0.8|0.9>
  seen: <seen>
- name: The forester
  story: In a wood, a tree's girth in cm and its height in m are jointly Gaussian.
  question: A trunk has a girth of <seen=60|70|120|130> cm. What are the mean and variance of the tree's height?
  variables: [height, girth]
  mean: [<18|20|24>, <90|100>]
  deviation: [<3|4|5>, <20|25>]
  correlation: <0.4|0.6|0.8>
  seen: <seen>
