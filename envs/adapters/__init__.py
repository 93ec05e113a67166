"""The games under the APIs of PettingZoo and Gymnasium, and as `BatchEnv`."""
