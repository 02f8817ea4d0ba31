# The stories of enumeration, elimination, samples and d-separation. An exercise takes a connected part of one.
# A node comes after its parents, has at most two, and is made likelier by each. No two in a story start alike.
- name: The late commuter
  story: Mina keeps a diary of what goes wrong on her way to work.
  events:
    - {name: Frost, holds: there was a frost, fails: there was no frost}
    - {name: Strike, holds: the drivers are on strike, fails: there is no strike}
    - {name: Ice, parents: [Frost], holds: the road is icy, fails: the road is not icy}
    - {name: NoTrain, parents: [Frost, Strike], holds: her train is cancelled, fails: her train runs}
    - {name: Jam, parents: [Ice, NoTrain], holds: the traffic is jammed, fails: the traffic flows}
    - {name: Late, parents: [Jam], holds: she is late, fails: she is on time}
    - {name: Crowd, parents: [NoTrain], holds: the platform is crowded, fails: the platform is quiet}
- name: The greenhouse
  story: A gardener comes back from a week away and looks over the tomatoes.
  events:
    - {name: Heat, holds: it was hot, fails: it was cool}
    - {name: Blocked, holds: the hose was blocked, fails: the hose was clear}
    - {name: Dry, parents: [Heat, Blocked], holds: the soil is dry, fails: the soil is moist}
    - {name: Mites, parents: [Heat], holds: there are mites, fails: there are no mites}
    - {name: Yellow, parents: [Dry, Mites], holds: the leaves are yellow, fails: the leaves are green}
    - {name: Webs, parents: [Mites], holds: there are webs on the stems, fails: the stems are clean}
    - {name: Small, parents: [Yellow], holds: the fruit is small, fails: the fruit is full-sized}
- name: The night shift
  story: An engineer is on call for a web shop, and wants to know what happened overnight.
  events:
    - {name: Release, holds: new code went out, fails: no new code went out}
    - {name: Offer, holds: a special offer began, fails: no offer began}
    - {name: Bug, parents: [Release], holds: there is a bug, fails: there is no bug}
    - {name: Load, parents: [Offer], holds: the load is high, fails: the load is normal}
    - {name: Slow, parents: [Bug, Load], holds: the site is slow, fails: the site is quick}
    - {name: Errors, parents: [Bug], holds: the log shows errors, fails: the log is clean}
    - {name: Pager, parents: [Slow, Errors], holds: the pager rang, fails: the pager was silent}
- name: The bakery
  story: A baker tries to work out why some mornings go badly.
  events:
    - {name: Cold, holds: the kitchen was cold, fails: the kitchen was warm}
    - {name: OldYeast, holds: the yeast was old, fails: the yeast was fresh}
    - {name: Flat, parents: [Cold, OldYeast], holds: the dough stayed flat, fails: the dough rose}
    - {name: Heavy, parents: [Flat], holds: the loaves are heavy, fails: the loaves are light}
    - {name: Delay, parents: [Flat], holds: the shop opened late, fails: the shop opened on time}
    - {name: Grumbles, parents: [Heavy, Delay], holds: customers grumble, fails: nobody grumbles}
    - {name: Unsold, parents: [Heavy], holds: bread is left over, fails: the bread sells out}
- name: The harbour
  story: A cook buys fish at the harbour, and has learned to read the signs.
  events:
    - {name: Gale, holds: there was a gale, fails: the night was calm}
    - {name: Holiday, holds: it is a holiday, fails: it is a working day}
    - {name: Moored, parents: [Gale, Holiday], holds: the boats stayed in, fails: the boats went out}
    - {name: Weed, parents: [Gale], holds: there is weed on the quay, fails: the quay is clean}
    - {name: Visitors, parents: [Holiday], holds: the town is full, fails: the town is quiet}
    - {name: Dear, parents: [Moored, Visitors], holds: fish is dear, fails: fish is cheap}
    - {name: Queue, parents: [Visitors], holds: the ferry has a queue, fails: the ferry has no queue}
- name: At the vet's
  story: A dog is brought to the vet after a weekend on a farm.
  events:
    - {name: Woods, holds: it ran in the woods, fails: it kept out of the woods}
    - {name: Scraps, holds: it ate scraps, fails: it ate no scraps}
    - {name: Tick, parents: [Woods], holds: a tick bit it, fails: no tick bit it}
    - {name: Gut, parents: [Scraps], holds: its gut is upset, fails: its gut is fine}
    - {name: Fever, parents: [Tick, Gut], holds: it has a fever, fails: it has no fever}
    - {name: Limp, parents: [Woods, Tick], holds: it limps, fails: it walks well}
    - {name: Drowsy, parents: [Fever], holds: it is drowsy, fails: it is lively}
