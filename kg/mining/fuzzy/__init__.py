"""The Fuzzy Miner of Günther and van der Aalst (BPM 2007), as ProM 5 computes it. `miner` joins its steps."""
