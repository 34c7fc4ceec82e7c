# Nine farms of doubly-fed turbines on the New England 39-bus system, with two series capacitors.
# The layout follows "The Emergency Control Method for Multi-Scenario Sub-Synchronous Oscillation in Wind Power Grid
# Integration Systems Based on Transfer Learning".
# The turbine and machine parameters are illustrative. docs/oscillation.md explains every key.
#
#   headroom sso screen study.yaml --out results
#   headroom sso modes study.yaml --scenario scenario.yaml
kind: sso
name: 39-bus system with nine wind farms

# Headroom's own YAML, or a MATPOWER, PSS/E or pandapower file. Add `frequencyHz` if that file does not state it.
network: network.yaml

# Each series capacitor's reactance, as a fraction of its line's.
compensation: { 4-5: 0.6, 17-27: 0.5 }

# Scenarios list turbines and winds in this order. A farm may set its own `turbine` parameters, or name a vendor's
# table as `admittance: FILE.csv`.
farms:
  - { bus: 4, turbines: 400 }
  - { bus: 5, turbines: 300 }
  - { bus: 7, turbines: 300 }
  - { bus: 8, turbines: 300 }
  - { bus: 16, turbines: 250 }
  - { bus: 17, turbines: 300 }
  - { bus: 18, turbines: 250 }
  - { bus: 26, turbines: 300 }
  - { bus: 27, turbines: 300 }
windMs: 9

turbine:
  ratedMw: 1.5
  # The rotor current loop. Its gain acts as a negative resistance below the rotor's frequency, and matters most.
  Kpr: 0.2
  Kir: 4

machines:
  # Reactances are those of the network's file, or else 0.25 p.u. `reactance` sets one for all machines.
  # Ratings are the network's greatest MW over 0.85. Generator 39 stands for the grid outside.
  ratingsMva: { 39: 5000 }

# Stray capacitance at every bus, in p.u. on 100 MVA.
straySusceptance: 0.01

# 11 outages × 3 compensations × 3 patterns are the 99 conditions from which `headroom sso scenarios` draws.
catalogue:
  outages:
    - [25-26]
    - [26-27]
    - [2-25]
    - [6-11]
    - [10-11]
    - [13-14]
    - [4-14]
    - [5-6, 7-8]
    - [5-6, 6-7]
    - [2-3, 16-17]
    - [3-4, 13-14]
  compensation:
    - { 4-5: 0.60, 17-27: 0.50 }
    - { 4-5: 0.65, 17-27: 0.45 }
    - { 4-5: 0.70, 17-27: 0.40 }
  turbines:
    - [400, 300, 300, 300, 250, 300, 250, 300, 300]
    - [350, 400, 350, 250, 300, 250, 200, 380, 220]
    - [450, 250, 250, 350, 200, 280, 300, 220, 340]
  windMs: [7, 11]
  windSpreadMs: 1

# docs/emergency-shedding.md explains these keys.
shedding:
  # The largest loss of infeed that the grid can ride through. No order sheds more.
  maxLossMw: 1000
  # To train another: headroom sso train study.yaml --out trained
  model: agent.safetensors
  # Training starts on one condition. It never sees condition 96 or these outages, the last four of which are not in
  # the catalogue; `headroom sso compare` tests on them.
  pretrainCondition: 64
  heldOutConditions: [96]
  heldOutOutages: [[2-25], [4-14], [10-13], [2-3], [3-18], [5-6]]
