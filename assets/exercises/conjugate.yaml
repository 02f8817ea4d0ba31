# Choices are written as in decisions.yaml, and the other keys as the options of `bayescope conjugate`.
- name: The seed packet
  story: Each seed sprouts (H) or fails (T), and sprouts with an unknown chance p. Your prior for p is Beta(<a=2|3|4>, <b=5|6|8>).
  question: Those that you sow give <seen=HHTHHHHT|HTHHHHHHTH|THHHTHHHTHHH|HHHHTH|HHTHHTHHH>. What is the posterior of p, and its mean?
  model: beta-bernoulli
  prior: a=<a>, b=<b>
  values: <seen>
- name: The penalty taker
  story: A new player scores (H) or misses (T), and scores with an unknown chance p. The coach's prior for p is Beta(<a=6|7|9>, <b=2|3>).
  question: Her kicks in training go <seen=HTTHTHTT|THTTHHTHTT|HHTTTHT|TTHHTHTHHTTT|HTHHTHHTHH>. What is the posterior of p, and its mean?
  model: beta-bernoulli
  prior: a=<a>, b=<b>
  values: <seen>
- name: The help desk
  story: Calls in an hour are Poisson with rate λ. The prior for λ is a gamma with shape <a=6|8|10> and rate <b=2|4|5>.
  question: Three hours bring <x=2|3|4>, <y=5|6|7> and <z=4|6|8> calls. What is the posterior of λ, and its mean?
  model: gamma-poisson
  prior: a=<a>, b=<b>
  values: <x> <y> <z>
- name: The proofreader
  story: Misprints on a page are Poisson with rate λ. The prior for λ is a gamma with shape <a=3|5|7> and rate <b=2|6>.
  question: Four pages have <w=1|2>, <x=0|1|3>, <y=2|4> and <z=3|5> misprints. What is the posterior of λ, and its mean?
  model: gamma-poisson
  prior: a=<a>, b=<b>
  values: <w> <x> <y> <z>
- name: The kitchen scale
  story: A scale's errors are normal with deviation <sd=4|6> g. A parcel's weight μ has a normal prior, with mean <mean=90|95|100> g and deviation <prior=5|10> g.
  question: It reads <w=102|106>, <x=104|108>, <y=103|107> and <z=107|111>. What are the posterior mean and variance of μ?
  model: normal-mean
  prior: mean=<mean>, sd=<prior>
  known: sd=<sd>
  values: <w> <x> <y> <z>
- name: The well
  story: Soundings of a well are normal about its depth μ, with deviation <sd=2|4> m. The prior for μ is normal, with mean <mean=20|25|40> m and deviation <prior=3|5> m.
  question: Two soundings give <x=28|30|32> and <y=34|36>. What are the posterior mean and variance of μ?
  model: normal-mean
  prior: mean=<mean>, sd=<prior>
  known: sd=<sd>
  values: <x> <y>
- name: The new thermometer
  story: In water at <mean=50> degrees, readings are normal about the truth with precision λ. The prior for λ is a gamma with shape <a=3|5|6> and rate <b=2|4|8>.
  question: It reads <w=47|49>, <x=51|53>, <y=48|52> and <z=50|54>. What is the posterior of λ, and its mean?
  model: normal-precision
  prior: a=<a>, b=<b>
  known: mean=<mean>
  values: <w> <x> <y> <z>
